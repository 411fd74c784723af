package dev.stemma.train.internal.experiment;

import dev.stemma.parser.score.Metric;
import dev.stemma.parser.score.Scores;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One run's F1 on one set of sentences, in percent, by the official names of the metrics. */
record Score(Map<String, Double> f1) {
  static Score of(Scores scores) {
    return new Score(
        Stream.of(Metric.values()).collect(Collectors.toMap(Metric::officialName, scores::f1)));
  }

  double of(Metric metric) {
    return f1.getOrDefault(metric.officialName(), Double.NaN);
  }

  Score minus(Score other) {
    Map<String, Double> differences = new HashMap<>(f1);
    differences.replaceAll((metric, value) -> value - other.f1.getOrDefault(metric, Double.NaN));
    return new Score(differences);
  }
}
