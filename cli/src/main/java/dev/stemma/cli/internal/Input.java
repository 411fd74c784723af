package dev.stemma.cli.internal;

import dev.stemma.parser.internal.io.Reading;
import dev.stemma.parser.internal.io.SentenceReader;
import dev.stemma.parser.internal.io.TextLines;
import dev.stemma.parser.internal.segment.Segmenter;
import dev.stemma.tensor.InvalidInputException;
import java.io.ByteArrayInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A file, standard input or {@code --text}. */
final class Input {
  private static final long UNKNOWN_SIZE = -1;

  private final String name;
  private final long size;
  private final Supplier<InputStream> opener;
  private @Nullable String text;
  private long bytesRead;

  private Input(String name, long size, Supplier<InputStream> opener) {
    this.name = name;
    this.size = size;
    this.opener = opener;
  }

  static Input of(String text) {
    byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
    Input input = new Input("--text", bytes.length, () -> new ByteArrayInputStream(bytes));
    input.text = text;
    return input;
  }

  /** No file, or {@code -}, is standard input. A missing file is refused before any work. */
  static List<Input> of(List<Path> files, Streams streams) {
    Input standard = new Input("standard input", UNKNOWN_SIZE, () -> leftOpen(streams.in()));
    return files.isEmpty()
        ? List.of(standard)
        : files.stream().map(file -> file.toString().equals("-") ? standard : of(file)).toList();
  }

  private static Input of(Path file) {
    if (!Files.exists(file)) {
      throw new InvalidInputException(
          file
              + (Files.notExists(file)
                  ? ": there is no such file. Check the path."
                  : ": it cannot be reached. Check the path and its folders' permissions."));
    }
    long size = Files.isRegularFile(file) ? file.toFile().length() : UNKNOWN_SIZE;
    return new Input(file.toString(), size, () -> TextLines.open(file));
  }

  /** NaN if the size of one is unknown. */
  static double shareRead(List<Input> inputs) {
    if (inputs.stream().anyMatch(input -> input.size == UNKNOWN_SIZE)) {
      return Double.NaN;
    }
    double read = inputs.stream().mapToLong(input -> input.bytesRead).sum();
    return read / inputs.stream().mapToLong(input -> input.size).sum();
  }

  String name() {
    return name;
  }

  /** As {@link #open}, to read sentences. */
  SentenceReader sentences(Reading reading, @Nullable Segmenter segmenter, Runnable beforeWaiting) {
    return text == null
        ? SentenceReader.open(open(beforeWaiting), name, reading, segmenter)
        : SentenceReader.of(text, name, reading, segmenter);
  }

  /**
   * Opens the input.
   *
   * @param beforeWaiting runs when a pipe has nothing more for now, so that a program which sends
   *     one sentence and waits gets its answer
   */
  InputStream open(Runnable beforeWaiting) {
    return new FilterInputStream(opener.get()) {
      @Override
      public int read(byte[] buffer, int offset, int length) throws IOException {
        if (size == UNKNOWN_SIZE && available() == 0) {
          beforeWaiting.run();
        }
        int count = super.read(buffer, offset, length);
        bytesRead += Math.max(0, count);
        return count;
      }

      @Override
      public int available() {
        try {
          return super.available();
        } catch (IOException _) {
          return 0; // A named pipe cannot tell.
        }
      }
    };
  }

  private static InputStream leftOpen(InputStream in) {
    return new FilterInputStream(in) {
      @Override
      public void close() {}
    };
  }
}
