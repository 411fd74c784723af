package dev.stemma.train;

/** A run's loss or gradient is no longer a number. What it saved before is good. */
public final class DivergedException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** Names the update that failed, counted from 1. */
  public DivergedException(long step) {
    super(
        ("The loss or its gradient is not finite at step %d. What was saved before is unharmed."
                + " Train again at lower learning rates, such as `lr` and `headLr`.")
            .formatted(step));
  }
}
