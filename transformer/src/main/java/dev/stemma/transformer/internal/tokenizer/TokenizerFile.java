package dev.stemma.transformer.internal.tokenizer;

import dev.stemma.tensor.internal.storage.GitLfs;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Reads one of a tokenizer's files within limits on its size, and puts its name on any fault. */
final class TokenizerFile {
  private static final int MAX_MEBIBYTES = 64;
  private static final int MAX_CHARACTERS = 12_000_000;

  private TokenizerFile() {}

  interface Reading<T> {
    T run() throws IOException;
  }

  static <T> T read(Path file, Reading<T> reading) {
    try {
      if (!Files.isRegularFile(file)) {
        throw FileFault.damaged("the file is missing");
      }
      if (Files.size(file) > MAX_MEBIBYTES << 20) {
        throw FileFault.tooLarge("the file", MAX_MEBIBYTES, "MiB");
      }
      GitLfs.refusePointer(file);
      return reading.run();
    } catch (FileFault fault) {
      throw fault.in(file);
    } catch (CharacterCodingException e) {
      throw FileFault.damaged("the file is not UTF-8 text").in(file);
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot read " + file + ": " + e, e);
    }
  }

  /** The file's UTF-8 text, without the byte order mark that an editor may have put first. */
  static Reader text(Path file) throws IOException {
    BufferedReader in = Files.newBufferedReader(file);
    try {
      in.mark(1);
      if (in.read() != '\uFEFF') {
        in.reset();
      }
      return in;
    } catch (IOException e) {
      in.close();
      throw e;
    }
  }

  /** Each reader calls this as it counts, before it keeps anything. */
  static void checkTable(int entries, long characters) {
    if (entries > Vocabulary.MAX_PIECES) {
      throw FileFault.tooLarge("a table", Vocabulary.MAX_PIECES, "entries");
    }
    if (characters > MAX_CHARACTERS) {
      throw FileFault.tooLarge("the text in the file", MAX_CHARACTERS, "characters");
    }
  }
}
