package dev.stemma.transformer.internal.model;

import dev.stemma.autograd.Elementwise;
import dev.stemma.autograd.Reductions;
import dev.stemma.autograd.Rows;
import dev.stemma.autograd.Shapes;
import dev.stemma.autograd.Step;
import dev.stemma.tensor.Offsets;
import dev.stemma.tensor.Tensor;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The ways to make one vector of a sequence's. Special pieces count like any other. */
public enum Pooling {
  CLS,
  MAX,
  MEAN,
  /** The sum, over the root of the length. */
  MEAN_SQRT_LENGTH,
  /** A mean in which the n-th piece weighs n. */
  WEIGHTED_MEAN,
  LAST;

  /** From [all pieces, width] to [sequences, width]. */
  public Tensor apply(Step step, Tensor states, Offsets sequences) {
    int[][] rows =
        IntStream.range(0, sequences.count())
            .mapToObj(s -> IntStream.range(sequences.start(s), sequences.start(s + 1)).toArray())
            .toArray(int[][]::new);
    return switch (this) {
      case CLS -> Rows.gather(step, states, Stream.of(rows).mapToInt(r -> r[0]).toArray());
      case LAST ->
          Rows.gather(step, states, Stream.of(rows).mapToInt(r -> r[r.length - 1]).toArray());
      case MAX ->
          Shapes.concatenate(
              step,
              Stream.of(rows)
                  .map(r -> Reductions.max(step, Rows.gather(step, states, r), 0))
                  .toList(),
              0);
      case MEAN -> Rows.pool(step, states, rows);
      case MEAN_SQRT_LENGTH ->
          scaleRows(step, Rows.pool(step, states, rows), s -> Math.sqrt(rows[s].length));
      case WEIGHTED_MEAN -> {
        int[] positions = sequences.positions();
        Tensor means = Rows.pool(step, scaleRows(step, states, i -> positions[i] + 1), rows);
        yield scaleRows(step, means, s -> 2.0 / (rows[s].length + 1));
      }
    };
  }

  private static Tensor scaleRows(Step step, Tensor x, IntToDoubleFunction factorOfRow) {
    float[] factors = new float[x.rows()];
    for (int row = 0; row < factors.length; row++) {
      factors[row] = (float) factorOfRow.applyAsDouble(row);
    }
    return Elementwise.multiply(step, x, step.scope().of(factors, factors.length, 1));
  }
}
