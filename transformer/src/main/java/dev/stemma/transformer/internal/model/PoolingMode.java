package dev.stemma.transformer.internal.model;

import dev.stemma.autograd.Var;
import dev.stemma.tensor.Offsets;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The ways to make one vector of a sequence's. Special pieces count like any other. */
public enum PoolingMode {
  CLS,
  MAX,
  MEAN,
  /** The sum, over the root of the length. */
  MEAN_SQRT_LENGTH,
  /** A mean in which the n-th piece weighs n. */
  WEIGHTED_MEAN,
  LAST;

  /** From [all pieces, width] to [sequences, width], over these rows of each sequence. */
  public Var apply(LastStates states, Offsets sequences, int[][] rows) {
    return switch (this) {
      case CLS -> states.rows(Stream.of(rows).mapToInt(r -> r[0]).toArray());
      case LAST -> states.rows(Stream.of(rows).mapToInt(r -> r[r.length - 1]).toArray());
      case MAX -> Var.stack(0, Stream.of(rows).map(r -> states.all().rows(r).amax(0)).toList());
      case MEAN -> states.all().poolRows(rows);
      case MEAN_SQRT_LENGTH ->
          scaleRows(states.all().poolRows(rows), s -> Math.sqrt(rows[s].length));
      case WEIGHTED_MEAN -> {
        int[] positions = sequences.positions();
        IntToDoubleFunction weight = row -> positions[row] + 1;
        yield scaleRows(
            scaleRows(states.all(), weight).poolRows(rows),
            s -> rows[s].length / IntStream.of(rows[s]).mapToDouble(weight).sum());
      }
    };
  }

  private static Var scaleRows(Var x, IntToDoubleFunction factorOfRow) {
    float[] factors = new float[x.size(0)];
    for (int row = 0; row < factors.length; row++) {
      factors[row] = (float) factorOfRow.applyAsDouble(row);
    }
    return x.mul(Var.of(x.step(), factors, factors.length, 1));
  }
}
