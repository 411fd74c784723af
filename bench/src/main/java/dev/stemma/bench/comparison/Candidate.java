package dev.stemma.bench.comparison;

import dev.stemma.bench.suites.MeasurementOptions;
import dev.stemma.kernels.internal.EventTimer;
import java.util.function.DoubleSupplier;

/**
 * One side of a comparison, warm and ready.
 *
 * @param turn does a round's work, and says how much of it was done in a second
 */
public record Candidate(String name, DoubleSupplier turn) {
  private static final int QUEUED_CALLS = 20;

  /**
   * Warms a call in this JVM up. A turn repeats it for a round's time.
   *
   * @param call returns how much it did
   */
  public static Candidate local(String name, MeasurementOptions measurement, DoubleSupplier call) {
    System.err.println("  warming up " + name);
    measurement.warm(() -> repeat(call, 1));
    return new Candidate(
        name,
        () -> {
          long start = System.nanoTime();
          double amount = 0;
          long nanos;
          do {
            amount += call.getAsDouble();
            nanos = System.nanoTime() - start;
          } while (nanos < measurement.round().toNanos());
          return amount * 1e9 / nanos;
        });
  }

  /** As {@link #local}, but by a GPU's own clock, with its queue kept full. */
  public static Candidate onDevice(
      String name, MeasurementOptions measurement, EventTimer clock, DoubleSupplier call) {
    double amount = QUEUED_CALLS * call.getAsDouble();
    Runnable calls = () -> repeat(call, QUEUED_CALLS);
    measurement.warm(() -> clock.elapsedMillis(calls));
    return new Candidate(
        name,
        () -> {
          double millis = 0;
          int repeats = 0;
          do {
            millis += clock.elapsedMillis(calls);
            repeats++;
          } while (millis < (double) measurement.round().toMillis());
          return amount * repeats * 1000 / millis;
        });
  }

  private static void repeat(DoubleSupplier call, int times) {
    for (int i = 0; i < times; i++) {
      var _ = call.getAsDouble();
    }
  }
}
