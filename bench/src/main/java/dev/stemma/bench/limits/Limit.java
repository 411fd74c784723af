package dev.stemma.bench.limits;

import java.time.Duration;

/**
 * A yardstick for kernels of some kind. It moves on a shared host, so it is measured again after
 * every round.
 */
public interface Limit {
  /** Does the most favourable work for about so long, and returns GFLOP/s or GB/s. */
  double measure(Duration duration);
}
