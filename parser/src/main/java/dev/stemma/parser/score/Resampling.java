package dev.stemma.parser.score;

import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

/** The paired bootstrap and the paired permutation test of one F1, with sentences as the units. */
final class Resampling {
  /** Differences this near are a tie that rounding has broken. */
  private static final double TIE = 1e-9;

  /** F1 is {@code 200 * correct / items}, each summed over sentences. */
  private static final class Side {
    private final int[] correct;
    private final int[] items;

    Side(List<Counts> sentences) {
      correct = sentences.stream().mapToInt(Counts::correct).toArray();
      items = sentences.stream().mapToInt(counts -> counts.gold() + counts.system()).toArray();
    }

    /** With each sentence taken so many times. */
    Total total(int[] times) {
      int correctSum = 0;
      int itemSum = 0;
      for (int i = 0; i < times.length; i++) {
        correctSum += times[i] * correct[i];
        itemSum += times[i] * items[i];
      }
      return new Total(correctSum, itemSum);
    }
  }

  private record Total(int correct, int items) {
    Total exchange(Total out, Total in) {
      return new Total(correct - out.correct + in.correct, items - out.items + in.items);
    }

    double f1() {
      return items == 0 ? 0 : 100 * (2.0 * correct / items);
    }
  }

  private final Side a;
  private final Side b;
  private final Total wholeA;
  private final Total wholeB;
  private final double[] resampledA;
  private final double[] resampledB;
  private int asExtreme;

  Resampling(List<Counts> a, List<Counts> b, int samples) {
    int[] once = new int[a.size()];
    Arrays.fill(once, 1);
    this.a = new Side(a);
    this.b = new Side(b);
    this.wholeA = this.a.total(once);
    this.wholeB = this.b.total(once);
    this.resampledA = new double[samples];
    this.resampledB = new double[samples];
  }

  /** Gives all metrics the same random draws, which cost more than the sums do. */
  static void run(Iterable<Resampling> metrics, int sentences, int samples, long seed) {
    SplittableRandom random = new SplittableRandom(seed);
    int[] drawn = new int[sentences];
    int[] swapped = new int[sentences];
    for (int sample = 0; sample < samples; sample++) {
      Arrays.fill(drawn, 0);
      for (int i = 0; i < sentences; i++) {
        drawn[random.nextInt(sentences)]++;
        swapped[i] = random.nextInt(2);
      }
      for (Resampling metric : metrics) {
        metric.bootstrap(sample, drawn);
        metric.permute(swapped);
      }
    }
  }

  Comparison.Row result() {
    double[] differences = new double[resampledA.length];
    Arrays.setAll(differences, i -> resampledB[i] - resampledA[i]);
    return new Comparison.Row(
        estimate(wholeA.f1(), resampledA),
        estimate(wholeB.f1(), resampledB),
        estimate(wholeB.f1() - wholeA.f1(), differences),
        // The observed assignment is one of the permutations, so p is never 0.
        (asExtreme + 1.0) / (differences.length + 1));
  }

  private void bootstrap(int sample, int[] drawn) {
    resampledA[sample] = a.total(drawn).f1();
    resampledB[sample] = b.total(drawn).f1();
  }

  private void permute(int[] swapped) {
    Total fromA = a.total(swapped);
    Total fromB = b.total(swapped);
    double difference = wholeB.exchange(fromB, fromA).f1() - wholeA.exchange(fromA, fromB).f1();
    if (Math.abs(difference) >= Math.abs(wholeB.f1() - wholeA.f1()) - TIE) {
      asExtreme++;
    }
  }

  private static Comparison.Estimate estimate(double value, double[] resampled) {
    double[] sorted = Arrays.stream(resampled).sorted().toArray();
    return new Comparison.Estimate(value, quantile(sorted, 0.025), quantile(sorted, 0.975));
  }

  /** Interpolates between the two nearest values. */
  private static double quantile(double[] sorted, double share) {
    double place = share * (sorted.length - 1);
    int below = (int) place;
    return sorted[below] + (place - below) * (sorted[below + 1] - sorted[below]);
  }
}
