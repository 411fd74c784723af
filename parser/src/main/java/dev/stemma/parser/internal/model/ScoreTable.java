package dev.stemma.parser.internal.model;

import dev.stemma.parser.TreeAlgorithm;
import dev.stemma.parser.internal.tree.BestTree;
import dev.stemma.tensor.Tensor;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** A matrix of scores that has been copied from the device, with a row for each word. */
public final class ScoreTable {
  private final float[] cells;
  private final int columns;

  public ScoreTable(Tensor scores) {
    this.cells = scores.toArray();
    this.columns = scores.columns();
  }

  /** The head of each position in the best tree over some rows. */
  int[] bestTree(TreeAlgorithm algorithm, int firstRow, int length) {
    return BestTree.decode(algorithm, cells, firstRow * columns, columns, length);
  }

  /** The candidate column with the highest score. */
  int best(int row, int[] candidates) {
    int best = candidates[0];
    for (int column : candidates) {
      best = score(row, column) > score(row, best) ? column : best;
    }
    return best;
  }

  /** As above. The test is put only to columns that would win, and one must pass it. */
  public int best(int row, IntPredicate isCandidate) {
    int best = -1;
    for (int column = 0; column < columns; column++) {
      if ((best < 0 || score(row, column) > score(row, best)) && isCandidate.test(column)) {
        best = column;
      }
    }
    return best;
  }

  /** One column's share of the softmax over the candidates. */
  double probability(int row, int chosen, IntStream candidates) {
    return 1 / candidates.mapToDouble(c -> Math.exp(score(row, c) - score(row, chosen))).sum();
  }

  public float score(int row, int column) {
    return cells[row * columns + column];
  }

  void replaceRows(int[] rows, ScoreTable others) {
    for (int i = 0; i < rows.length; i++) {
      System.arraycopy(others.cells, i * columns, cells, rows[i] * columns, columns);
    }
  }
}
