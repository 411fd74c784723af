package dev.stemma.autograd;

import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.RowSegments;
import java.util.Arrays;
import java.util.stream.IntStream;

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
  static SparseMatrix averaging(int[][] groups) {
    int entries = Arrays.stream(groups).mapToInt(group -> group.length).sum();
    SparseMatrix matrix = new SparseMatrix(new int[entries], new int[entries], new float[entries]);
    int entry = 0;
    for (int row = 0; row < groups.length; row++) {
      for (int column : groups[row]) {
        matrix.rows[entry] = row;
        matrix.columns[entry] = column;
        matrix.weights[entry++] = 1f / groups[row].length;
      }
    }
    return matrix;
  }

  /** The matrix whose row r picks the column {@code picks[r]}, or none if that is negative. */
  static SparseMatrix picking(int[] picks) {
    int[] rows = IntStream.range(0, picks.length).filter(row -> picks[row] >= 0).toArray();
    float[] ones = new float[rows.length];
    Arrays.fill(ones, 1);
    return new SparseMatrix(rows, IntStream.of(rows).map(row -> picks[row]).toArray(), ones);
  }

  /**
   * This matrix times x, on the tape. Both x and the result are read as rows of this width.
   *
   * @param fillsAll whether every row of the result has an entry
   */
  Tensor times(Step step, Tensor x, int width, boolean fillsAll, int... shape) {
    Tensor y = step.empty(shape);
    if (!fillsAll) {
      step.backend().fill(y, 0);
    }
    multiply(step, asRows(x, width), asRows(y, width), false);
    return step.tape()
        .record(
            y,
            dY ->
                transposed()
                    .multiply(
                        step, asRows(dY, width), asRows(step.tape().gradient(x), width), true),
            x);
  }

  private static Tensor asRows(Tensor x, int width) {
    return x.region(0, Math.toIntExact(x.size() / width), width);
  }

  SparseMatrix transposed() {
    return new SparseMatrix(columns, rows, weights);
  }

  /** Writes or adds this matrix times source to the rows of target for which it has entries. */
  private void multiply(Step step, Tensor source, Tensor target, boolean add) {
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
