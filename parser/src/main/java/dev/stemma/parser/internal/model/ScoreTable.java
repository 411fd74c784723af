package dev.stemma.parser.internal.model;

import dev.stemma.tensor.Tensor;

/** A matrix of scores that has been copied from the device, with a row for each word. */
public final class ScoreTable {
  private final float[] cells;
  private final int columns;

  private ScoreTable(float[] cells, int columns) {
    this.cells = cells;
    this.columns = columns;
  }

  public static ScoreTable of(Tensor scores) {
    return new ScoreTable(scores.toArray(), scores.columns());
  }

  /** The candidate column with the highest score. */
  int best(int row, int[] candidates) {
    int best = candidates[0];
    float most = score(row, best);
    for (int column : candidates) {
      float score = score(row, column);
      if (score > most) {
        best = column;
        most = score;
      }
    }
    return best;
  }

  public float score(int row, int column) {
    return cells[row * columns + column];
  }

  void copy(int row, float[] to, int first, int count) {
    System.arraycopy(cells, row * columns, to, first, count);
  }
}
