package dev.stemma.transformer.task;

import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** A label, or a piece for a gap. A regression's "probability" is its raw output. */
public record Prediction(String label, double probability) {
  /** The most probable first. */
  static List<Prediction> ranked(List<String> labels, double[] probabilities) {
    return IntStream.range(0, probabilities.length)
        .mapToObj(i -> new Prediction(labels.get(i), probabilities[i]))
        .sorted(Comparator.comparingDouble(Prediction::probability).reversed())
        .toList();
  }
}
