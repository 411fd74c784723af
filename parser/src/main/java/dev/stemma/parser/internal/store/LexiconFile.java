package dev.stemma.parser.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.stemma.parser.internal.tags.Lexicon;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.internal.files.Disk;
import dev.stemma.tensor.internal.files.Manifest;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/** The file of a model's lexicon. A model that knows no words has none. */
public final class LexiconFile {
  private static final String NAME = "lexicon.tsv.gz";
  private static final int MOST_BYTES = 256 << 20;

  private LexiconFile() {}

  static void write(Lexicon lexicon, Path folder) {
    if (lexicon.lines().isEmpty()) {
      return;
    }
    Path file = folder.resolve(NAME);
    try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(file))) {
      out.write(String.join("\n", lexicon.lines()).getBytes(UTF_8));
    } catch (IOException e) {
      throw Disk.cannotWrite(file, e);
    }
  }

  /** Reads from files that have been checked. */
  public static Lexicon read(Path files) {
    if (!Manifest.read(files).sha256().containsKey(NAME)) {
      return Lexicon.EMPTY;
    }
    Path file = files.resolve(NAME);
    try (InputStream in = new GZIPInputStream(Files.newInputStream(file), 1 << 16)) {
      byte[] text = in.readNBytes(MOST_BYTES);
      if (in.read() >= 0) {
        throw new InvalidInputException(file + ": a lexicon is limited to 256 MiB of text.");
      }
      return new Lexicon(new String(text, UTF_8).lines().toList());
    } catch (IOException e) {
      throw new InvalidInputException(file + ": it cannot be read. Restore it from a copy.", e);
    }
  }
}
