package dev.stemma.transformer.internal.task;

import dev.stemma.transformer.internal.model.Config;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Map;
import java.util.PriorityQueue;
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

  /** The place of the highest, or of the first of several. */
  public static int best(float[] logits) {
    int best = 0;
    for (int i = 1; i < logits.length; i++) {
      best = logits[i] > logits[best] ? i : best;
    }
    return best;
  }

  /** The places of so many of the highest among the first {@code size}, the highest first. */
  public static int[] highest(float[] scores, int size, int count) {
    Comparator<Integer> rising =
        Comparator.<Integer>comparingDouble(i -> scores[i])
            .thenComparing(Comparator.reverseOrder());
    PriorityQueue<Integer> kept = new PriorityQueue<>(rising);
    float lowest = Float.NEGATIVE_INFINITY;
    for (int i = 0; i < size; i++) {
      if (scores[i] > lowest || kept.size() < count) {
        kept.add(i);
        if (kept.size() > count) {
          kept.remove();
        }
        lowest = scores[kept.element()];
      }
    }
    return kept.stream().sorted(rising.reversed()).mapToInt(i -> i).toArray();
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
