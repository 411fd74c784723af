package dev.stemma.nn;

/** How the learning rate changes over a run. */
@FunctionalInterface
public interface Schedule {
  /** What the rates are multiplied by in a step, counted from 0. */
  double factor(long step);

  /** Keeps every rate at its peak. */
  static Schedule constant() {
    return _ -> 1;
  }

  /** Rises in a line to 1 over the first share of the steps, then falls in a line towards 0. */
  static Schedule warmUpThenDecay(long steps, double warmUpShare) {
    long rising = Math.round(steps * warmUpShare);
    return step ->
        step < rising
            ? (step + 1.0) / rising
            : Math.max(0, steps - step) / (double) Math.max(1, steps - rising);
  }
}
