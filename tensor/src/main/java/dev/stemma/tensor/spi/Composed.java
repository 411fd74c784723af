package dev.stemma.tensor.spi;

import static dev.stemma.tensor.spi.Binary.ADD;
import static dev.stemma.tensor.spi.Binary.DIVIDE;
import static dev.stemma.tensor.spi.Binary.MASK;
import static dev.stemma.tensor.spi.Binary.MULTIPLY;
import static dev.stemma.tensor.spi.Binary.SUBTRACT;
import static dev.stemma.tensor.spi.Strided.columnsOf;

import dev.stemma.tensor.ElementType;
import dev.stemma.tensor.Offsets;
import dev.stemma.tensor.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The fused operations of {@link Backend}, spelt in its general ones. */
final class Composed {
  private Composed() {}

  static void activationBackward(
      Backend device,
      Unary f,
      Tensor x,
      @Nullable Tensor bias,
      Tensor dY,
      Tensor dX,
      @Nullable Tensor dBias) {
    try (Temporaries t = new Temporaries(device)) {
      Tensor exact =
          f == Unary.IDENTITY ? dY : dX.type() == ElementType.F32 ? dX : t.scope.empty(dX.shape());
      if (f != Unary.IDENTITY) {
        device.map(
            f.gradient(), View.matrix(exact), View.matrix(dY), View.matrix(t.biased(x, bias)));
      }
      if (dBias != null) {
        device.addColumnSums(exact, dBias);
      }
      if (!exact.equals(dX)) {
        device.unary(Unary.IDENTITY, exact, dX);
      }
    }
  }

  static void addNorm(
      Backend device,
      Tensor x,
      @Nullable Tensor xBias,
      Dropout dropout,
      @Nullable Tensor residual,
      Tensor gain,
      Tensor bias,
      float epsilon,
      @Nullable Normalized kept,
      Tensor y) {
    try (Temporaries t = new Temporaries(device)) {
      device.binary(ADD, x, xBias == null ? t.number(0) : xBias, y);
      device.dropout(y, dropout, y);
      Tensor sum = residual == null ? y : t.of(ADD, y, residual);
      Tensor centred = t.of(SUBTRACT, sum, t.of(DIVIDE, t.of(Reduction.SUM, sum), x.columns()));
      Tensor variances = t.of(DIVIDE, t.rowDots(centred, centred), x.columns());
      Tensor inverses = t.of(DIVIDE, t.number(1), t.of(Unary.SQRT, t.of(ADD, variances, epsilon)));
      Tensor normalized = t.of(MULTIPLY, centred, inverses);
      device.binary(ADD, t.of(MULTIPLY, normalized, gain), bias, y);
      if (kept != null) {
        device.unary(Unary.IDENTITY, normalized, kept.rows());
        device.unary(Unary.IDENTITY, inverses, kept.inverseDeviations());
      }
    }
  }

  static void addNormBackward(
      Backend device,
      Tensor dY,
      Normalized kept,
      Tensor gain,
      Dropout dropout,
      Tensor dX,
      @Nullable Tensor dXBias,
      @Nullable Tensor dResidual,
      @Nullable Tensor dGain,
      @Nullable Tensor dBias) {
    try (Temporaries t = new Temporaries(device)) {
      if (dGain != null && dBias != null) {
        device.addColumnSums(t.of(MULTIPLY, dY, kept.rows()), dGain);
        device.addColumnSums(dY, dBias);
      }
      // Moving along the mean, or along the row itself, changes nothing: take both out.
      Tensor dRows = t.of(MULTIPLY, dY, gain);
      Tensor along = t.of(MULTIPLY, kept.rows(), t.rowDots(dRows, kept.rows()));
      Tensor idle = t.of(DIVIDE, t.of(ADD, along, t.of(Reduction.SUM, dRows)), dY.columns());
      Tensor dSum = dResidual == null ? dRows : dResidual;
      device.binary(MULTIPLY, t.of(SUBTRACT, dRows, idle), column(kept.inverseDeviations()), dSum);
      device.dropout(dSum, dropout, dRows);
      activationBackward(device, Unary.IDENTITY, dRows, null, dRows, dX, dXBias);
    }
  }

  static void pairwiseDots(
      Backend device, Tensor left, Tensor right, Offsets sequences, Tensor scores) {
    device.fill(scores, Backend.MASKED);
    try (Temporaries t = new Temporaries(device)) {
      for (int s = 0; s < sequences.count(); s++) {
        Tensor square =
            t.product(rowsOf(left, sequences, s), false, rowsOf(right, sequences, s), true);
        t.write(square, columnsOf(rowsOf(scores, sequences, s), 0));
      }
    }
  }

  static void pairwiseDotsBackward(
      Backend device,
      Tensor left,
      Tensor right,
      Offsets sequences,
      Tensor dScores,
      Tensor dLeft,
      Tensor dRight) {
    try (Temporaries t = new Temporaries(device)) {
      for (int s = 0; s < sequences.count(); s++) {
        int length = sequences.length(s);
        Tensor square = t.read(columnsOf(rowsOf(dScores, sequences, s), 0), length, length);
        device.matmul(
            square, false, rowsOf(right, sequences, s), false, rowsOf(dLeft, sequences, s), false);
        device.matmul(
            square, true, rowsOf(left, sequences, s), false, rowsOf(dRight, sequences, s), false);
      }
    }
  }

  static void groupedDots(Backend device, Tensor left, Tensor right, Tensor scores) {
    for (int i = 0; i < right.rows(); i++) {
      device.matmul(
          row(right, i), false, groups(left, i, right.columns()), true, row(scores, i), false);
    }
  }

  static void groupedDotsBackward(
      Backend device, Tensor left, Tensor right, Tensor dScores, Tensor dLeft, Tensor dRight) {
    for (int i = 0; i < right.rows(); i++) {
      device.matmul(
          row(dScores, i), true, row(right, i), false, groups(dLeft, i, right.columns()), false);
      device.matmul(
          row(dScores, i), false, groups(left, i, right.columns()), false, row(dRight, i), false);
    }
  }

  static void softmaxCrossEntropy(
      Backend device, Tensor logits, Tensor targets, Tensor losses, Tensor dLogits) {
    try (Temporaries t = new Temporaries(device)) {
      int[] classes = targets.toIntArray();
      Tensor wanted = t.table(classes.length, logits.columns(), (i, j) -> classes[i] == j ? 1 : 0);
      Tensor counts = t.of(Reduction.SUM, wanted);
      Tensor shifted = t.of(SUBTRACT, logits, t.of(Reduction.MAX, logits));
      Tensor logSums = t.softmax(shifted, dLogits);
      Tensor chosen = t.of(Reduction.SUM, t.of(MASK, shifted, wanted));
      device.binary(MASK, t.of(SUBTRACT, logSums, chosen), counts, column(losses));
      device.binary(MASK, t.of(SUBTRACT, dLogits, wanted), counts, dLogits);
    }
  }

  /** On the host, by insertion into each row's short list. */
  static void topK(Tensor x, Tensor values, Tensor indices) {
    float[] elements = x.toArray();
    int width = x.columns();
    int k = values.columns();
    float[] best = new float[x.rows() * k];
    int[] columns = new int[best.length];
    for (int first = 0, from = 0; first < best.length; first += k, from += width) {
      for (int column = 0; column < width; column++) {
        float value = elements[from + column];
        int at = first + Math.min(column, k);
        for (; at > first && rank(value) > rank(best[at - 1]); at--) {
          if (at < first + k) {
            best[at] = best[at - 1];
            columns[at] = columns[at - 1];
          }
        }
        if (at < first + k) {
          best[at] = value;
          columns[at] = column;
        }
      }
    }
    values.set(best);
    indices.setInts(columns);
  }

  private static float rank(float value) {
    return Float.isNaN(value) ? Float.POSITIVE_INFINITY : value;
  }

  static void addSquares(Backend device, Tensor x, @Nullable Tensor rows, Tensor total) {
    try (Temporaries t = new Temporaries(device)) {
      for (Tensor part : chosen(x, rows)) {
        t.briefly(() -> device.addColumnSums(t.rowDots(part, part), total));
      }
    }
  }

  static void adamW(
      Backend device,
      AdamStep step,
      AdamStep.State state,
      @Nullable Tensor rows,
      Tensor squaredNorm) {
    float clip = step.clipFactor(squaredNorm.item());
    List<List<Tensor>> parts =
        Stream.of(state.weights(), state.gradients(), state.firstMoments(), state.secondMoments())
            .map(x -> chosen(x, rows))
            .toList();
    try (Temporaries t = new Temporaries(device)) {
      for (int i = 0; i < parts.getFirst().size(); i++) {
        Tensor w = parts.get(0).get(i);
        Tensor g = parts.get(1).get(i);
        Tensor m = parts.get(2).get(i);
        Tensor v = parts.get(3).get(i);
        t.briefly(
            () -> {
              Tensor clipped = t.of(MULTIPLY, g, clip);
              average(t, m, clipped, step.beta1());
              average(t, v, t.of(MULTIPLY, clipped, clipped), step.beta2());
              Tensor root = t.of(MULTIPLY, t.of(Unary.SQRT, v), step.secondCorrection());
              Tensor move =
                  t.of(DIVIDE, t.of(MULTIPLY, m, step.stepSize()), t.of(ADD, root, step.epsilon()));
              device.binary(SUBTRACT, t.of(MULTIPLY, w, step.shrink()), move, w);
              device.fill(g, 0);
            });
      }
    }
  }

  private static void average(Temporaries t, Tensor mean, Tensor latest, float beta) {
    t.device.binary(ADD, t.of(MULTIPLY, mean, beta), t.of(MULTIPLY, latest, 1 - beta), mean);
  }

  /** The rows that are listed, or else all of x in pieces that keep the temporaries small. */
  private static List<Tensor> chosen(Tensor x, @Nullable Tensor rows) {
    if (rows != null) {
      return Arrays.stream(rows.toIntArray()).mapToObj(i -> row(x, i)).toList();
    }
    int piece = 1 << 14;
    return Stream.iterate(0L, first -> first < x.size(), first -> first + piece)
        .map(first -> x.region(first, (int) Math.min(piece, x.size() - first)))
        .toList();
  }

  static Tensor matrix(Tensor x, long index) {
    return x.region(index * x.size(-2) * x.columns(), x.size(-2), x.columns());
  }

  private static Tensor row(Tensor x, int row) {
    return x.region((long) row * x.columns(), x.columns());
  }

  private static Tensor groups(Tensor x, int row, int size) {
    return row(x, row).region(0, x.columns() / size, size);
  }

  private static Tensor rowsOf(Tensor x, Offsets sequences, int s) {
    return x.region((long) sequences.start(s) * x.columns(), sequences.length(s), x.columns());
  }

  private static Tensor column(Tensor x) {
    return x.region(0, (int) x.size(), 1);
  }
}
