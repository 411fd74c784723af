package dev.stemma.parser;

import dev.stemma.parser.internal.model.Decoding;
import java.util.Set;

/** What a {@link Parser} predicts, and what it adds. Each setter returns a copy. */
public final class ParseOptions {
  private static final ParseOptions DEFAULTS = new ParseOptions(Decoding.DEFAULT, true, false);

  final Decoding decoding;
  final boolean offsets;
  final boolean keepsRejected;

  private ParseOptions(Decoding decoding, boolean offsets, boolean keepsRejected) {
    this.decoding = decoding;
    this.offsets = offsets;
    this.keepsRejected = keepsRejected;
  }

  /** All the model's tasks, by its own algorithm, with offsets and without scores. */
  public static ParseOptions defaults() {
    return DEFAULTS;
  }

  /** Fills only the columns of these tasks. Raw text is split in any case. */
  public ParseOptions withTasks(Set<Task> tasks) {
    return new ParseOptions(decoding.only(tasks), offsets, keepsRejected);
  }

  /** Finds trees in this way. */
  public ParseOptions withAlgorithm(TreeAlgorithm algorithm) {
    Decoding other = new Decoding(algorithm, decoding.withScores()).only(decoding.tasks());
    return new ParseOptions(other, offsets, keepsRejected);
  }

  /** Whether MISC gets the probabilities {@code HeadProb} and {@code LabelProb}. */
  public ParseOptions withScores(boolean scores) {
    Decoding other = new Decoding(decoding.algorithm(), scores).only(decoding.tasks());
    return new ParseOptions(other, offsets, keepsRejected);
  }

  /** Whether each token of raw text gets its place in MISC, for {@link Sentence#span} and JSON. */
  public ParseOptions withOffsets(boolean offsets) {
    return new ParseOptions(decoding, offsets, keepsRejected);
  }

  /**
   * Whether {@link Parser#parse(List, SentenceWriter)} passes a bad sentence through as {@link
   * Rejected}. By default that ends the work, once the sentences before it are written.
   */
  public ParseOptions withRejectedKept(boolean keepsRejected) {
    return new ParseOptions(decoding, offsets, keepsRejected);
  }
}
