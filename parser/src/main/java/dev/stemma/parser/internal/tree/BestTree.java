package dev.stemma.parser.internal.tree;

import dev.stemma.parser.TreeAlgorithm;

/** Finds the tree with the highest sum of arc scores and exactly one root. */
public final class BestTree {
  private BestTree() {}

  /**
   * Decodes one sentence. The result is a tree whatever the scores; NaN counts as minus infinity.
   *
   * @param scores head {@code h} for dependent {@code d} is at {@code offset + d * rowStride + h}
   * @param length the number of words plus one, for the root at position 0
   * @return the head of each position, with -1 for the root's
   */
  public static int[] decode(
      TreeAlgorithm algorithm, float[] scores, int offset, int rowStride, int length) {
    if (length < 1 || rowStride < length) {
      throw new IllegalArgumentException("length " + length + " with row stride " + rowStride);
    }
    if (length == 1) {
      return new int[] {-1};
    }
    double[][] arcs = ArcScores.finite(scores, offset, rowStride, length);
    return switch (algorithm) {
      case MST -> {
        int[] heads = BestHeads.of(arcs);
        yield BestHeads.isTree(heads) ? heads : new ChuLiuEdmonds(arcs).decode();
      }
      case EISNER -> new Eisner(arcs).decode();
    };
  }
}
