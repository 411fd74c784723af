package dev.stemma.parser.score;

import java.util.OptionalDouble;
import java.util.OptionalInt;

/**
 * The counts behind one metric. Rates are in percent, and 0 where there is nothing to count.
 *
 * @param correct the items that both sides agree on
 * @param gold the gold side's items
 * @param system the system side's items
 * @param aligned the gold words that have a system word, for the metrics that compare such pairs
 */
public record Counts(int correct, int gold, int system, OptionalInt aligned) {
  Counts(int correct, int gold, int system) {
    this(correct, gold, system, OptionalInt.empty());
  }

  /** Returns the share of the system's items that are correct. */
  public double precision() {
    return percent(correct, system);
  }

  /** Returns the share of the gold items that were found. */
  public double recall() {
    return percent(correct, gold);
  }

  /** Returns the harmonic mean of precision and recall. */
  public double f1() {
    return percent(2.0 * correct, (double) gold + system);
  }

  /** Returns the accuracy on aligned words, which leaves out the errors of tokenization. */
  public OptionalDouble alignedAccuracy() {
    return aligned.stream().mapToDouble(words -> percent(correct, words)).findFirst();
  }

  Counts plus(Counts other) {
    return new Counts(correct + other.correct, gold + other.gold, system + other.system);
  }

  private static double percent(double part, double whole) {
    return whole == 0 ? 0 : 100 * (part / whole);
  }
}
