package dev.stemma.autograd;

import dev.stemma.tensor.ElementType;
import dev.stemma.tensor.Offsets;
import dev.stemma.tensor.Tensor;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Operations that pick and average whole rows. */
public final class Rows {
  private Rows() {}

  /** Row i of the result is row {@code rows[i]} of x. */
  public static Tensor gather(Step step, Tensor x, int... rows) {
    if (x.type() == ElementType.I8 || (x.type() == ElementType.BF16 && !step.tape().tracks(x))) {
      return gatherStored(step, x, rows);
    }
    Check check = step.check("gather", x).require(rows.length > 0, "needs a row of %s", x);
    int count = x.rows();
    IntStream.of(rows).forEach(row -> check.index(row, count, x));
    return pick(step, x, rows, rows.length, x.columns());
  }

  /** Row i of the result is the mean of the rows {@code groups[i]} of x, or zero if none. */
  public static Tensor pool(Step step, Tensor x, int[][] groups) {
    Check check = step.check("pool", x).require(groups.length > 0, "needs a group of %s", x);
    int count = x.rows();
    Stream.of(groups).flatMapToInt(IntStream::of).forEach(row -> check.index(row, count, x));
    return RowMeans.means(step, step.widened(x), groups);
  }

  /**
   * Each row with its neighbours in its sequence, side by side, and zeros past the ends: [n, width]
   * to [n, (2 * radius + 1) * width]. A linear layer on this is a convolution.
   */
  public static Tensor windows(Step step, Tensor x, Offsets sequences, int radius) {
    step.check("windows", x)
        .packed(x, sequences)
        .require(radius >= 0, "takes no radius %s", radius);
    IntStream.Builder neighbours = IntStream.builder();
    for (int s = 0; s < sequences.count(); s++) {
      for (int i = 0; i < sequences.length(s); i++) {
        for (int j = i - radius; j <= i + radius; j++) {
          neighbours.add(
              j >= 0 && j < sequences.length(s) ? sequences.start(s) + j : Indexing.NOTHING);
        }
      }
    }
    return pick(step, x, neighbours.build().toArray(), x.rows(), (2 * radius + 1) * x.columns());
  }

  private static Tensor pick(Step step, Tensor x, int[] rows, int... shape) {
    return Indexing.select(step, x, new int[] {x.rows(), x.columns()}, 0, rows, shape);
  }

  /** A narrow table is a constant, and only the rows that are read become floats. */
  private static Tensor gatherStored(Step step, Tensor x, int[] rows) {
    Check check =
        step.check("gather").typed(x, x.type()).require(rows.length > 0, "needs a row of %s", x);
    int count = x.rows();
    IntStream.of(rows).forEach(row -> check.index(row, count, x));
    Tensor y = step.scope().empty(rows.length, x.columns());
    step.backend().dequantize(x, step.scope().ofInts(rows), y);
    return y;
  }
}
