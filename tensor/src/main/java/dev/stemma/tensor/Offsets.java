package dev.stemma.tensor;

import java.util.stream.IntStream;

/** Where each sequence of a packed batch lies: they follow one another, with no padding. */
public final class Offsets {
  private final int[] starts;
  private final int longest;
  private final Tensor onDevice;

  private Offsets(int[] starts, int longest, Tensor onDevice) {
    this.starts = starts;
    this.longest = longest;
    this.onDevice = onDevice;
  }

  /** Sequences of these lengths, each at least 1. */
  public static Offsets of(Scope scope, int... lengths) {
    int[] starts = new int[lengths.length + 1];
    int longest = 0;
    for (int i = 0; i < lengths.length; i++) {
      if (lengths[i] < 1) {
        throw new IllegalArgumentException("Sequence " + i + " has length " + lengths[i]);
      }
      starts[i + 1] = Math.addExact(starts[i], lengths[i]);
      longest = Math.max(longest, lengths[i]);
    }
    return new Offsets(starts, longest, scope.ofInts(starts));
  }

  /** The number of sequences. */
  public int count() {
    return starts.length - 1;
  }

  /** The first row of a sequence. */
  public int start(int sequence) {
    return starts[sequence];
  }

  /** The number of rows in a sequence. */
  public int length(int sequence) {
    return starts[sequence + 1] - starts[sequence];
  }

  /** The greatest {@link #length}. */
  public int longest() {
    return longest;
  }

  /** The rows of all sequences together. */
  public int total() {
    return starts[starts.length - 1];
  }

  /** For each row, its position in its sequence, counted from 0. */
  public int[] positions() {
    return IntStream.range(0, count()).flatMap(s -> IntStream.range(0, length(s))).toArray();
  }

  /** Each sequence's first row and then {@link #total}, in the device's memory. */
  public Tensor starts() {
    return onDevice;
  }
}
