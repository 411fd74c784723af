package dev.stemma.bench.race;

import java.time.Duration;
import java.util.function.Function;

/**
 * One side of a race, warm and ready.
 *
 * @param turn repeats its pass for at least the time given
 */
public record Contender(String name, Function<Duration, Turn> turn) {
  /** For a pass that waits for another process, so that only the clock can time it. */
  public static Contender waiting(String name, Runnable pass) {
    return new Contender(name, atLeast -> Turn.of(pass, atLeast, false));
  }
}
