package dev.stemma.transformer.internal.task;

import dev.stemma.transformer.Tokenizer.Encoding;
import java.util.stream.IntStream;

/** A sequence for the encoder, and the places in it that the top reads: at least one. */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
public record TaskInput(Encoding encoding, int[] rows) {
  /** With every piece read. */
  public TaskInput(Encoding encoding) {
    this(encoding, IntStream.range(0, encoding.ids().length).toArray());
  }

  public int length() {
    return encoding.ids().length;
  }
}
