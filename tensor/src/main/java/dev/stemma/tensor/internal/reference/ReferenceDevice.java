package dev.stemma.tensor.internal.reference;

import dev.stemma.tensor.Offsets;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.AdamStep;
import dev.stemma.tensor.spi.AttentionInputs;
import dev.stemma.tensor.spi.Binary;
import dev.stemma.tensor.spi.Dropout;
import dev.stemma.tensor.spi.HostBackend;
import dev.stemma.tensor.spi.Normalized;
import dev.stemma.tensor.spi.Reduction;
import dev.stemma.tensor.spi.RowSegments;
import dev.stemma.tensor.spi.Strided;
import dev.stemma.tensor.spi.Unary;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The device that the fast ones are tested against, and the last resort when none of them works.
 */
public final class ReferenceDevice extends HostBackend {
  public static final String NAME = "reference";

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public String description() {
    return "scalar Java on one thread";
  }

  @Override
  public void fill(Tensor x, float value) {
    Cells cells = Cells.of(x);
    for (long i = 0; i < cells.size(); i++) {
      cells.set(i, value);
    }
  }

  @Override
  public void copy(Strided from, Strided to, int rows, int columns) {
    Cells source = Cells.of(from.tensor());
    Cells target = Cells.of(to.tensor());
    for (long r = 0; r < rows; r++) {
      for (long c = 0; c < columns; c++) {
        double value = source.get(from.first() + r * from.rowStride() + c * from.columnStride());
        target.set(to.first() + r * to.rowStride() + c * to.columnStride(), value);
      }
    }
  }

  @Override
  public void unary(Unary f, Tensor x, Tensor y) {
    Cells in = Cells.of(x);
    Cells out = Cells.of(y);
    for (long i = 0; i < in.size(); i++) {
      out.set(i, ScalarFunctions.apply(f, in.get(i)));
    }
  }

  @Override
  public void unaryBackward(Unary f, Tensor x, Tensor dY, Tensor dX) {
    Cells in = Cells.of(x);
    Cells dOut = Cells.of(dY);
    Cells dIn = Cells.of(dX);
    for (long i = 0; i < in.size(); i++) {
      dIn.set(i, dOut.get(i) * ScalarFunctions.derivative(f, in.get(i)));
    }
  }

  @Override
  public void binary(Binary f, Tensor a, Tensor b, Tensor y) {
    Cells left = Cells.of(a);
    Cells right = Cells.of(b);
    Cells out = Cells.of(y);
    for (int r = 0; r < out.rows(); r++) {
      for (int c = 0; c < out.columns(); c++) {
        out.set(r, c, ScalarFunctions.apply(f, left.broadcast(r, c), right.broadcast(r, c)));
      }
    }
  }

  @Override
  public void reduceRows(Reduction f, Tensor x, Tensor y) {
    Cells in = Cells.of(x);
    Cells out = Cells.of(y);
    for (int r = 0; r < in.rows(); r++) {
      double result = in.get(r, 0);
      for (int c = 1; c < in.columns(); c++) {
        result = f == Reduction.SUM ? result + in.get(r, c) : Math.max(result, in.get(r, c));
      }
      out.set(r, result);
    }
  }

  @Override
  public void addColumnSums(Tensor x, Tensor y) {
    Cells in = Cells.of(x);
    Cells out = Cells.of(y);
    for (int c = 0; c < in.columns(); c++) {
      double sum = 0;
      for (int r = 0; r < in.rows(); r++) {
        sum += in.get(r, c);
      }
      out.add(c, sum);
    }
  }

  @Override
  public void dropout(Tensor x, Dropout dropout, Tensor y) {
    Cells in = Cells.of(x);
    Cells out = Cells.of(y);
    for (long i = 0; i < in.size(); i++) {
      out.set(i, in.get(i) * dropout.factor((int) i));
    }
  }

  @Override
  public void segmentSum(Tensor source, RowSegments mix, Tensor target, boolean add) {
    Cells in = Cells.of(source);
    Cells out = Cells.of(target);
    Cells starts = Cells.of(mix.starts());
    Cells sources = Cells.of(mix.sources());
    Cells weights = Cells.of(mix.weights());
    for (int group = 0; group < mix.groups(); group++) {
      int row = Cells.of(mix.targets()).index(group);
      for (int c = 0; c < out.columns(); c++) {
        double sum = add ? out.get(row, c) : 0;
        for (int entry = starts.index(group); entry < starts.index(group + 1L); entry++) {
          sum += weights.get(entry) * in.get(sources.index(entry), c);
        }
        out.set(row, c, sum);
      }
    }
  }

  @Override
  public void matmul(
      Tensor a, boolean transposeA, Tensor b, boolean transposeB, Tensor c, boolean add) {
    Cells left = Cells.of(a);
    Cells right = Cells.of(b);
    Cells out = Cells.of(c);
    int depth = transposeA ? left.rows() : left.columns();
    for (int i = 0; i < out.rows(); i++) {
      for (int j = 0; j < out.columns(); j++) {
        double sum = add ? out.get(i, j) : 0;
        for (int k = 0; k < depth; k++) {
          sum +=
              (transposeA ? left.get(k, i) : left.get(i, k))
                  * (transposeB ? right.get(j, k) : right.get(k, j));
        }
        out.set(i, j, sum);
      }
    }
  }

  @Override
  public void linear(
      Tensor x,
      Tensor weight,
      @Nullable Tensor bias,
      Unary f,
      @Nullable Tensor preactivation,
      Tensor y) {
    Tensor sums = preactivation == null ? y : preactivation;
    matmul(x, false, weight, true, sums, false);
    if (bias != null) {
      binary(Binary.ADD, sums, bias, sums);
    }
    unary(f, sums, y);
  }

  @Override
  public void addNorm(
      Tensor x,
      Dropout dropout,
      @Nullable Tensor residual,
      Tensor gain,
      Tensor bias,
      float epsilon,
      @Nullable Normalized kept,
      Tensor y) {
    dropout(x, dropout, y);
    if (residual != null) {
      binary(Binary.ADD, y, residual, y);
    }
    Cells out = Cells.of(y);
    for (int r = 0; r < out.rows(); r++) {
      double[] row = out.row(r);
      double mean = Arrays.stream(row).sum() / row.length;
      double variance = Arrays.stream(row).map(v -> (v - mean) * (v - mean)).sum() / row.length;
      double inverseDeviation = 1 / Math.sqrt(variance + epsilon);
      for (int c = 0; c < row.length; c++) {
        out.set(r, c, (row[c] - mean) * inverseDeviation);
      }
      if (kept != null) {
        Cells.of(kept.inverseDeviations()).set(r, inverseDeviation);
      }
    }
    if (kept != null) {
      unary(Unary.IDENTITY, y, kept.rows());
    }
    binary(Binary.MULTIPLY, y, gain, y);
    binary(Binary.ADD, y, bias, y);
  }

  @Override
  public void addNormBackward(
      Tensor dY,
      Normalized kept,
      Tensor gain,
      Dropout dropout,
      Tensor dX,
      @Nullable Tensor dResidual,
      Tensor dGain,
      Tensor dBias) {
    addColumnSums(dY, dBias);
    binary(Binary.MULTIPLY, dY, kept.rows(), dX);
    addColumnSums(dX, dGain);
    binary(Binary.MULTIPLY, dY, gain, dX);
    Cells normalized = Cells.of(kept.rows());
    Cells gradient = Cells.of(dX);
    int width = gradient.columns();
    for (int r = 0; r < gradient.rows(); r++) {
      // Moving along the mean, or along the row itself, changes nothing: take both out.
      double mean = Arrays.stream(gradient.row(r)).sum() / width;
      double along = gradient.dot(r, 0, normalized, r, 0, width) / width;
      double inverseDeviation = Cells.of(kept.inverseDeviations()).get(r);
      for (int c = 0; c < width; c++) {
        double rest = gradient.get(r, c) - mean - along * normalized.get(r, c);
        gradient.set(r, c, rest * inverseDeviation);
      }
    }
    if (dResidual != null) {
      unary(Unary.IDENTITY, dX, dResidual);
    }
    dropout(dX, dropout, dX);
  }

  @Override
  public void attention(AttentionInputs inputs, Tensor y, Tensor logSums) {
    new ReferenceAttention(inputs).forward(Cells.of(y), Cells.of(logSums));
  }

  @Override
  public void attentionBackward(
      AttentionInputs inputs,
      Tensor y,
      Tensor logSums,
      Tensor dY,
      Tensor dQkv,
      AttentionInputs.@Nullable RelativeGradients dRelative) {
    new ReferenceAttention(inputs)
        .backward(Cells.of(y), Cells.of(logSums), Cells.of(dY), Cells.of(dQkv), dRelative);
  }

  @Override
  public void pairwiseDots(Tensor left, Tensor right, Offsets sentences, Tensor scores) {
    fill(scores, MASKED);
    for (int s = 0; s < sentences.count(); s++) {
      int start = sentences.start(s);
      for (int i = start; i < start + sentences.length(s); i++) {
        for (int j = 0; j < sentences.length(s); j++) {
          double score = Cells.of(left).dot(i, 0, Cells.of(right), start + j, 0, left.columns());
          Cells.of(scores).set(i, j, score);
        }
      }
    }
  }

  @Override
  public void pairwiseDotsBackward(
      Tensor left, Tensor right, Offsets sentences, Tensor dScores, Tensor dLeft, Tensor dRight) {
    fill(dLeft, 0);
    fill(dRight, 0);
    for (int s = 0; s < sentences.count(); s++) {
      int start = sentences.start(s);
      for (int i = start; i < start + sentences.length(s); i++) {
        for (int j = 0; j < sentences.length(s); j++) {
          double dScore = Cells.of(dScores).get(i, j);
          Cells.of(dLeft).addScaled(i, 0, dScore, Cells.of(right), start + j, 0, left.columns());
          Cells.of(dRight).addScaled(start + j, 0, dScore, Cells.of(left), i, 0, left.columns());
        }
      }
    }
  }

  @Override
  public void groupedDots(Tensor left, Tensor right, Tensor scores) {
    int size = right.columns();
    for (int i = 0; i < scores.rows(); i++) {
      for (int label = 0; label < scores.columns(); label++) {
        double score = Cells.of(left).dot(i, label * size, Cells.of(right), i, 0, size);
        Cells.of(scores).set(i, label, score);
      }
    }
  }

  @Override
  public void groupedDotsBackward(
      Tensor left, Tensor right, Tensor dScores, Tensor dLeft, Tensor dRight) {
    fill(dLeft, 0);
    fill(dRight, 0);
    int size = right.columns();
    for (int i = 0; i < dScores.rows(); i++) {
      for (int label = 0; label < dScores.columns(); label++) {
        double dScore = Cells.of(dScores).get(i, label);
        Cells.of(dLeft).addScaled(i, label * size, dScore, Cells.of(right), i, 0, size);
        Cells.of(dRight).addScaled(i, 0, dScore, Cells.of(left), i, label * size, size);
      }
    }
  }

  @Override
  public void softmaxCrossEntropy(Tensor logits, Tensor targets, Tensor losses, Tensor dLogits) {
    Cells loss = Cells.of(losses).zeroed();
    Cells gradient = Cells.of(dLogits).zeroed();
    for (int r = 0; r < gradient.rows(); r++) {
      int target = Cells.of(targets).index(r);
      if (target >= 0) {
        double[] row = Cells.of(logits).row(r);
        double logSum = ScalarFunctions.logSumExp(row);
        loss.set(r, logSum - row[target]);
        for (int c = 0; c < row.length; c++) {
          gradient.set(r, c, Math.exp(row[c] - logSum) - (c == target ? 1 : 0));
        }
      }
    }
  }

  @Override
  public void sigmoidCrossEntropy(Tensor logits, Tensor targets, Tensor losses, Tensor dLogits) {
    Cells gradient = Cells.of(dLogits).zeroed();
    for (int r = 0; r < gradient.rows(); r++) {
      double[] row = Cells.of(logits).row(r);
      double[] wanted = Cells.of(targets).row(r);
      double loss = 0;
      for (int c = 0; c < row.length; c++) {
        if (wanted[c] >= 0) {
          double x = row[c];
          loss += Math.max(x, 0) - x * wanted[c] + Math.log1p(Math.exp(-Math.abs(x)));
          gradient.set(r, c, ScalarFunctions.apply(Unary.SIGMOID, x) - wanted[c]);
        }
      }
      Cells.of(losses).set(r, loss);
    }
  }

  @Override
  public void addSquares(Tensor x, @Nullable Tensor rows, Tensor total) {
    Cells cells = Cells.of(x);
    double sum =
        chosenRows(x, rows).mapToDouble(r -> cells.dot(r, 0, cells, r, 0, x.columns())).sum();
    Cells.of(total).add(0, sum);
  }

  @Override
  public void adamW(
      AdamStep step, AdamStep.State state, @Nullable Tensor rows, Tensor squaredNorm) {
    Cells weights = Cells.of(state.weights());
    Cells gradients = Cells.of(state.gradients());
    Cells first = Cells.of(state.firstMoments());
    Cells second = Cells.of(state.secondMoments());
    double clip = step.clipFactor(squaredNorm.item());
    double stepSize = step.stepSize();
    double correction = step.secondCorrection();
    for (int r : chosenRows(state.weights(), rows).toArray()) {
      for (int c = 0; c < weights.columns(); c++) {
        double g = gradients.get(r, c) * clip;
        double m = step.beta1() * first.get(r, c) + (1 - step.beta1()) * g;
        double v = step.beta2() * second.get(r, c) + (1 - step.beta2()) * g * g;
        double move = stepSize * m / (Math.sqrt(v) * correction + step.epsilon());
        weights.set(r, c, weights.get(r, c) * step.shrink() - move);
        first.set(r, c, m);
        second.set(r, c, v);
        gradients.set(r, c, 0);
      }
    }
  }

  private static IntStream chosenRows(Tensor x, @Nullable Tensor rows) {
    return rows == null
        ? IntStream.range(0, x.rows())
        : IntStream.range(0, rows.columns()).map(Cells.of(rows)::index);
  }
}
