package dev.stemma.transformer.internal.task;

import dev.stemma.transformer.internal.model.Config;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.IntStream;

/** From logits to probabilities, chosen as transformers' text-classification pipeline chooses. */
public enum Scoring {
  SOFTMAX,
  SIGMOID,
  NONE;

  static Scoring of(Config config, int labels) {
    String single = "single_label_classification";
    return config.choice(
        "problem_type",
        single,
        Map.of(single, usual(labels), "multi_label_classification", SIGMOID, "regression", NONE));
  }

  static Scoring usual(int labels) {
    return labels == 1 ? SIGMOID : SOFTMAX;
  }

  public double[] apply(float[] logits) {
    double[] x = IntStream.range(0, logits.length).mapToDouble(i -> logits[i]).toArray();
    return switch (this) {
      case NONE -> x;
      case SIGMOID -> Arrays.stream(x).map(logit -> 1 / (1 + Math.exp(-logit))).toArray();
      case SOFTMAX -> {
        double highest = Arrays.stream(x).max().orElseThrow();
        double[] powers = Arrays.stream(x).map(logit -> Math.exp(logit - highest)).toArray();
        double sum = Arrays.stream(powers).sum();
        yield Arrays.stream(powers).map(power -> power / sum).toArray();
      }
    };
  }
}
