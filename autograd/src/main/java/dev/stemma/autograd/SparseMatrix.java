package dev.stemma.autograd;

import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.RowSegments;
import java.util.Arrays;
import java.util.Objects;

/**
 * A sparse matrix on the heap: entry e has {@code weights[e]} at ({@code rows[e]}, {@code
 * columns[e]}).
 */
final class SparseMatrix {
  private final int[] rows;
  private final int[] columns;
  private final float[] weights;

  private SparseMatrix(int[] rows, int[] columns, float[] weights) {
    this.rows = rows;
    this.columns = columns;
    this.weights = weights;
  }

  /** The matrix whose row r averages the columns listed in {@code groups[r]}. */
  static SparseMatrix averaging(int[][] groups, int columnCount) {
    int entries = Arrays.stream(groups).mapToInt(group -> group.length).sum();
    SparseMatrix matrix = new SparseMatrix(new int[entries], new int[entries], new float[entries]);
    int entry = 0;
    for (int row = 0; row < groups.length; row++) {
      for (int column : groups[row]) {
        matrix.rows[entry] = row;
        matrix.columns[entry] = Objects.checkIndex(column, columnCount);
        matrix.weights[entry++] = 1f / groups[row].length;
      }
    }
    return matrix;
  }

  SparseMatrix transposed() {
    return new SparseMatrix(columns, rows, weights);
  }

  /** Writes or adds this matrix times source to the rows of target for which it has entries. */
  void multiply(Step step, Tensor source, Tensor target, boolean add) {
    if (rows.length > 0) {
      step.backend().segmentSum(source, upload(step.scope()), target, add);
    }
  }

  private RowSegments upload(Scope scope) {
    int entries = rows.length;
    long[] byRow = new long[entries];
    Arrays.setAll(byRow, entry -> (long) rows[entry] << 32 | entry);
    Arrays.sort(byRow);
    int[] targets = new int[entries];
    int[] starts = new int[entries + 1];
    int[] sources = new int[entries];
    float[] sortedWeights = new float[entries];
    int groups = 0;
    for (int i = 0; i < entries; i++) {
      int entry = (int) byRow[i];
      if (groups == 0 || targets[groups - 1] != rows[entry]) {
        targets[groups++] = rows[entry];
      }
      starts[groups] = i + 1;
      sources[i] = columns[entry];
      sortedWeights[i] = weights[entry];
    }
    return new RowSegments(
        scope.ofInts(Arrays.copyOf(targets, groups)),
        scope.ofInts(Arrays.copyOf(starts, groups + 1)),
        scope.ofInts(sources),
        scope.of(sortedWeights, entries));
  }
}
