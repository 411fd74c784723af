package dev.stemma.tensor.internal.reference;

import dev.stemma.tensor.Offsets;
import dev.stemma.tensor.spi.AttentionInputs;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Attention one query at a time. */
final class ReferenceAttention {
  private final AttentionInputs inputs;
  private final Cells qkv;
  private final int size;

  ReferenceAttention(AttentionInputs inputs) {
    this.inputs = inputs;
    this.qkv = Cells.of(inputs.qkv());
    this.size = inputs.headSize();
  }

  /** One row under one head, and the rows that it attends to. */
  private record Query(int row, int head, int firstKey, int keys) {}

  void forward(Cells y, Cells logSums) {
    y.zeroed();
    for (Query query : queries()) {
      double[] scores = scores(query);
      double logSum = ScalarFunctions.logSumExp(scores);
      logSums.set(query.row, query.head, logSum);
      for (int j = 0; j < query.keys; j++) {
        double weight = Math.exp(scores[j] - logSum) * dropoutFactor(query, j);
        y.addScaled(query.row, q(query), weight, qkv, query.firstKey + j, v(query), size);
      }
    }
  }

  void backward(
      Cells y,
      Cells logSums,
      Cells dY,
      Cells dQkv,
      AttentionInputs.@Nullable RelativeGradients dRelative) {
    dQkv.zeroed();
    if (dRelative != null) {
      Cells.of(dRelative.queries()).zeroed();
      Cells.of(dRelative.keys()).zeroed();
      Cells.of(dRelative.segmentScores()).zeroed();
    }
    for (Query query : queries()) {
      int row = query.row;
      double[] scores = scores(query);
      // Softmax's backward subtracts Σ probability · dProbability, which equals dY · y.
      double expected = dY.dot(row, q(query), y, row, q(query), size);
      for (int j = 0; j < query.keys; j++) {
        int key = query.firstKey + j;
        double probability = Math.exp(scores[j] - logSums.get(row, query.head));
        double factor = dropoutFactor(query, j);
        double dProbability = factor * dY.dot(row, q(query), qkv, key, v(query), size);
        double dProduct = inputs.scale() * probability * (dProbability - expected);
        dQkv.addScaled(key, v(query), probability * factor, dY, row, q(query), size);
        dQkv.addScaled(row, q(query), dProduct, qkv, key, k(query), size);
        dQkv.addScaled(key, k(query), dProduct, qkv, row, q(query), size);
        if (dRelative != null) {
          relativeBackward(query, key, dProduct, dRelative);
        }
      }
    }
  }

  private double[] scores(Query query) {
    double[] scores = new double[query.keys];
    for (int j = 0; j < query.keys; j++) {
      int key = query.firstKey + j;
      double content = qkv.dot(query.row, q(query), qkv, key, k(query), size);
      scores[j] = inputs.scale() * (content + relativeTerms(query, key));
    }
    return scores;
  }

  private double relativeTerms(Query query, int key) {
    AttentionInputs.Relative relative = inputs.relative();
    if (relative == null) {
      return 0;
    }
    int distance = relative.reach() + key - query.row;
    double position =
        Cells.of(relative.queries())
            .dot(query.row, q(query), Cells.of(relative.keys()), distance, q(query), size);
    return differInSegment(relative, query.row, key)
        ? position + Cells.of(relative.segmentScores()).get(query.row, query.head)
        : position;
  }

  private void relativeBackward(
      Query query, int key, double dProduct, AttentionInputs.RelativeGradients gradients) {
    AttentionInputs.Relative relative = Objects.requireNonNull(inputs.relative());
    int distance = relative.reach() + key - query.row;
    int head = q(query);
    Cells.of(gradients.queries())
        .addScaled(query.row, head, dProduct, Cells.of(relative.keys()), distance, head, size);
    Cells.of(gradients.keys())
        .addScaled(distance, head, dProduct, Cells.of(relative.queries()), query.row, head, size);
    if (differInSegment(relative, query.row, key)) {
      Cells.of(gradients.segmentScores()).add(query.row, query.head, dProduct);
    }
  }

  private static boolean differInSegment(AttentionInputs.Relative relative, int row, int key) {
    Cells segments = Cells.of(relative.segments());
    return segments.index(row) != segments.index(key);
  }

  private double dropoutFactor(Query query, int j) {
    return inputs.dropout().factor(inputs.firstDropoutIndex(query.row, query.head) + j);
  }

  // The first column of a head's query, key and value.

  private int q(Query query) {
    return query.head * size;
  }

  private int k(Query query) {
    return inputs.width() + q(query);
  }

  private int v(Query query) {
    return 2 * inputs.width() + q(query);
  }

  private List<Query> queries() {
    Offsets sequences = inputs.sequences();
    List<Query> queries = new ArrayList<>();
    for (int s = 0; s < sequences.count(); s++) {
      for (int i = 0; i < sequences.length(s); i++) {
        for (int head = 0; head < inputs.heads(); head++) {
          queries.add(
              new Query(sequences.start(s) + i, head, sequences.start(s), sequences.length(s)));
        }
      }
    }
    return queries;
  }
}
