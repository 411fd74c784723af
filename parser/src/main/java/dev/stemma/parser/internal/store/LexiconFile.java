package dev.stemma.parser.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.stemma.parser.internal.tags.Lexicon;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.internal.files.Disk;
import dev.stemma.tensor.internal.files.Manifest;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.AbstractList;
import java.util.RandomAccess;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;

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

  /** The lines of some UTF-8. A search reads few of them, so each is decoded on first use. */
  private static final class Lines extends AbstractList<String> implements RandomAccess {
    private final byte[] text;
    private final IntArrayList ends = new IntArrayList();

    /** Threads need no lock, since a lost write only costs a second decoding. */
    private final @Nullable String[] decoded;

    Lines(byte[] text) {
      this.text = text;
      for (int start = 0; start < text.length; start = ends.topInt() + 1) {
        ends.add(lineEnd(text, start));
      }
      decoded = new String[ends.size()];
    }

    private static int lineEnd(byte[] text, int start) {
      int end = start;
      while (end < text.length && text[end] != '\n') {
        end++;
      }
      return end;
    }

    @Override
    public String get(int index) {
      String line = decoded[index];
      if (line == null) {
        int start = index == 0 ? 0 : ends.getInt(index - 1) + 1;
        line = new String(text, start, ends.getInt(index) - start, UTF_8);
        decoded[index] = line;
      }
      return line;
    }

    @Override
    public int size() {
      return decoded.length;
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
      return new Lexicon(new Lines(text));
    } catch (IOException e) {
      throw new InvalidInputException(file + ": it cannot be read. Restore it from a copy.", e);
    }
  }
}
