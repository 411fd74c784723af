package dev.stemma.parser;

import dev.stemma.tensor.InvalidInputException;
import java.io.OutputStream;
import java.nio.file.Path;

/**
 * Where sentences go.
 *
 * {@snippet :
 * try (SentenceWriter out = SentenceWriter.open(Path.of("out.conllu.gz"), OutputFormat.CONLLU)) {
 *   sentences.forEach(out::write);
 *   out.finish();
 * }
 * }
 */
public interface SentenceWriter extends AutoCloseable {
  /**
   * Writes a file, which is compressed if its name ends in {@code .gz}, {@code .xz} or {@code
   * .bz2}. It is replaced only by {@link #finish}, so a failure leaves it as it was, and it may be
   * an input.
   *
   * @throws InvalidInputException if it cannot be written there
   */
  static SentenceWriter open(Path file, OutputFormat format) {
    return new StreamWriter(TextOutput.open(file), format);
  }

  /** Writes to a stream, which stays open. Messages call it {@code name}. */
  static SentenceWriter of(OutputStream out, String name, OutputFormat format) {
    return new StreamWriter(TextOutput.of(out, name), format);
  }

  /** Writes a sentence, or passes a rejected one through with its reason. */
  void write(Entry entry);

  /**
   * Does the part of {@link #write} that needs no order, such as formatting, and returns the rest.
   * A parser calls this on many threads at once, and runs the results in order on its caller's. It
   * must change nothing, since a result may be dropped.
   */
  default Runnable prepare(Entry entry) {
    return () -> write(entry);
  }

  /** Hands on what has been written so far. */
  default void flush() {}

  /** Declares the output complete. */
  default void finish() {}

  /** Before {@link #finish}, this drops a file, and ends a stream after what has been written. */
  @Override
  default void close() {}
}
