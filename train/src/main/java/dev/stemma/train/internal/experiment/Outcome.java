package dev.stemma.train.internal.experiment;

import dev.stemma.parser.score.Metric;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.math3.stat.StatUtils;
import org.apache.commons.math3.stat.inference.TTest;

/**
 * One variant's scores on one set of trees.
 *
 * @param scores one for each seed, as are the models
 */
record Outcome(
    String treebank, Variant variant, String set, List<Score> scores, List<List<Path>> models) {
  private static final double ROUNDING = 1e-9;

  double mean(Metric metric) {
    return StatUtils.mean(values(metric));
  }

  /** The sample standard deviation, or NaN with one seed. */
  double deviation(Metric metric) {
    return scores.size() < 2 ? Double.NaN : Math.sqrt(StatUtils.variance(values(metric)));
  }

  /** The gain over another, seed by seed. */
  Outcome minus(Outcome other) {
    List<Score> gains =
        IntStream.range(0, scores.size())
            .mapToObj(i -> scores.get(i).minus(other.scores.get(i)))
            .toList();
    return new Outcome(treebank, variant, set, gains, models);
  }

  /** The two-sided p of a t-test paired by seed, or NaN if the differences do not vary. */
  double significance(Outcome other, Metric metric) {
    boolean vary = minus(other).deviation(metric) > ROUNDING;
    return vary ? new TTest().pairedTTest(values(metric), other.values(metric)) : Double.NaN;
  }

  /** Its variant without stage one, where the grid has that. */
  Optional<Outcome> baselineAmong(List<Outcome> all) {
    return peers(all).filter(other -> other.variant.isBaselineOf(variant)).findFirst();
  }

  /** What it is compared with: its baseline, or in a grid that has none, the first row. */
  Optional<Outcome> referenceAmong(List<Outcome> all) {
    return peers(all).anyMatch(other -> other.baselineAmong(all).isPresent())
        ? baselineAmong(all)
        : peers(all).findFirst().filter(first -> !first.equals(this));
  }

  private Stream<Outcome> peers(List<Outcome> all) {
    return all.stream().filter(other -> other.treebank.equals(treebank) && other.set.equals(set));
  }

  private double[] values(Metric metric) {
    return scores.stream().mapToDouble(score -> score.of(metric)).toArray();
  }
}
