package dev.stemma.kernels.internal.cuda;

import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.AttentionInputs;
import dev.stemma.tensor.spi.Dropout;
import dev.stemma.tensor.spi.Strided;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** Attention element by element, with each operand of a product rounded as attention.ptx has it. */
final class RoundedAttention {
  private static final int TILE = 16;

  private final AttentionInputs in;
  private final AttentionInputs.Relative relative;
  private final int size;
  private final Map<Tensor, float[]> operands = new HashMap<>();
  private final Map<Tensor, float[]> results = new HashMap<>();
  private final float[] bias;
  private final float[] segmentScores;
  private final int[] segments;
  private final int[] rowIndices;

  /** Query i of a sequence, in one head. Its keys are counted within that sequence too. */
  private record Query(int sequence, int i, int head, int row, int pair, int firstKey, int keys) {}

  RoundedAttention(AttentionInputs in) {
    this.in = in;
    relative = in.relative();
    size = in.headSize();
    bias = in.bias() == null ? null : in.bias().toArray();
    segmentScores = relative == null ? null : relative.segmentScores().toArray();
    segments = relative == null ? null : relative.segments().toIntArray();
    rowIndices = in.dropout().rowIndices() == null ? null : in.dropout().rowIndices().toIntArray();
  }

  /** The weights are rounded before they are normalised, under the maximum of the tiles so far. */
  void forward(Tensor y, Tensor logSums) {
    for (Query q : queries()) {
      double max = -Float.MAX_VALUE;
      double sum = 0;
      double[] mixed = new double[size];
      int first = Math.max(0, in.position(q.sequence, q.i / TILE * TILE) - in.before());
      for (; first < q.keys; first += TILE) {
        double[] scores =
            IntStream.range(first, Math.min(first + TILE, q.keys))
                .mapToDouble(j -> score(q, j))
                .toArray();
        double newMax = DoubleStream.of(scores).reduce(max, Math::max);
        double rescale = Math.exp(max - newMax);
        max = newMax;
        sum *= rescale;
        Arrays.setAll(mixed, c -> mixed[c] * rescale);
        for (int j = first; j < first + scores.length; j++) {
          double weight = Math.exp(scores[j - first] - max);
          sum += weight;
          for (int c = 0; c < size; c++) {
            mixed[c] +=
                RoundingReference.rounded(weight * factor(q, j))
                    * element(in.v(), q.firstKey + j, q, c);
          }
        }
      }
      for (int c = 0; c < size; c++) {
        result(y)[q.pair * size + c] = (float) (mixed[c] / sum);
      }
      result(logSums)[q.pair] = (float) (max + Math.log(sum));
    }
    results.forEach(Tensor::set);
  }

  void backward(Tensor y, Tensor logSums, Tensor dY, AttentionInputs.Gradients to) {
    float[] logs = logSums.toArray();
    for (Query q : queries()) {
      double expected = dot(q, whole(dY), q.row, whole(y), q.row);
      for (int j = 0; j < q.keys; j++) {
        int key = q.firstKey + j;
        double p = Math.exp(score(q, j) - logs[q.pair]);
        double dScore = p * (dot(q, whole(dY), q.row, in.v(), key) * factor(q, j) - expected);
        double dProduct = dScore * in.scale();
        add(q, to.q(), q.row, dProduct, in.k(), key);
        add(q, to.k(), key, dProduct, in.q(), q.row);
        add(q, to.v(), key, p * factor(q, j), whole(dY), q.row);
        if (to.bias() != null) {
          result(to.bias())[q.pair * in.keys().longest() + j] = (float) dScore;
        }
        if (relative != null) {
          int distance = relative.reach() + j - q.i;
          add(q, whole(to.relative().queries()), q.row, dProduct, whole(relative.keys()), distance);
          add(q, whole(to.relative().keys()), distance, dProduct, whole(relative.queries()), q.row);
          result(to.relative().segmentScores())[q.pair] +=
              (float) (segments[q.row] == segments[key] ? 0 : dProduct);
        }
      }
    }
    results.forEach(Tensor::set);
  }

  private List<Query> queries() {
    List<Query> all = new ArrayList<>();
    for (int s = 0; s < in.queries().count(); s++) {
      for (int i = 0; i < in.queries().length(s); i++) {
        for (int head = 0; head < in.heads(); head++) {
          int row = in.queries().start(s) + i;
          all.add(new Query(s, i, head, row, all.size(), in.keys().start(s), in.keys().length(s)));
        }
      }
    }
    return all;
  }

  private double score(Query q, int j) {
    if (!in.sees(q.sequence, q.i, j)) {
      return Double.NEGATIVE_INFINITY;
    }
    double product = dot(q, in.q(), q.row, in.k(), q.firstKey + j);
    if (relative != null) {
      product +=
          dot(
              q,
              whole(relative.queries()),
              q.row,
              whole(relative.keys()),
              relative.reach() + j - q.i);
      product += segments[q.row] == segments[q.firstKey + j] ? 0 : segmentScores[q.pair];
    }
    return in.scale() * product + (bias == null ? 0 : bias[q.pair * in.keys().longest() + j]);
  }

  private float factor(Query q, int j) {
    int ofRow = rowIndices == null ? q.row * Dropout.POSITION_STEP : rowIndices[q.row];
    return in.dropout().factor(ofRow + q.head * Dropout.HEAD_STEP + j);
  }

  private double dot(Query q, Strided a, int aRow, Strided b, int bRow) {
    double sum = 0;
    for (int c = 0; c < size; c++) {
      sum += element(a, aRow, q, c) * element(b, bRow, q, c);
    }
    return sum;
  }

  private void add(Query q, Strided to, int toRow, double weight, Strided from, int fromRow) {
    for (int c = 0; c < size; c++) {
      result(to.tensor())[at(to, toRow, q, c)] +=
          (float) (RoundingReference.rounded(weight) * element(from, fromRow, q, c));
    }
  }

  private double element(Strided x, int row, Query q, int c) {
    return operands.computeIfAbsent(x.tensor(), RoundingReference::rounded)[at(x, row, q, c)];
  }

  private int at(Strided x, int row, Query q, int c) {
    return (int) x.offset(row, q.head * size + c);
  }

  private float[] result(Tensor x) {
    return results.computeIfAbsent(x, _ -> new float[(int) x.size()]);
  }

  private static Strided whole(Tensor x) {
    return Strided.columnsOf(x, 0);
  }
}
