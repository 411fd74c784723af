package dev.stemma.tensor.spi;

import dev.stemma.tensor.Tensor;

/**
 * A sparse matrix by rows, on the device. Group g stands for the sum of {@code weights[e] *
 * source[sources[e]]} over e from {@code starts[g]} up to {@code starts[g + 1]}, and belongs in row
 * {@code targets[g]}. A group may be empty. No two have the same target, so none needs a lock.
 *
 * @param targets I32 [groups]
 * @param starts I32 [groups + 1]
 * @param sources I32 [entries]
 * @param weights F32 [entries]
 */
public record RowSegments(Tensor targets, Tensor starts, Tensor sources, Tensor weights) {
  /** The number of target rows. */
  public int groups() {
    return targets.columns();
  }
}
