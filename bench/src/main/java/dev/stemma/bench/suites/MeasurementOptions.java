package dev.stemma.bench.suites;

import dev.stemma.bench.limits.Limit;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;

/**
 * How long to measure.
 *
 * @param round the least time of one
 * @param warmUp the most time that code gets to be compiled
 */
public record MeasurementOptions(int rounds, Duration round, Duration warmUp) {
  /** With rounds and a warm-up that are so many times shorter. */
  public MeasurementOptions shortened(int times) {
    return new MeasurementOptions(rounds, round.dividedBy(times), warmUp.dividedBy(times));
  }

  /**
   * Repeats a call until the JIT compiler has been idle for a while. Until it has compiled them,
   * vector kernels are hundreds of times slower.
   */
  public void warm(Runnable call) {
    CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
    // By default longer than one compilation, whose time is counted only when it ends.
    long quiet = warmUp.toNanos() / 13;
    long start = System.nanoTime();
    long quietSince = start;
    long compiledMillis = compiler.getTotalCompilationTime();
    long now;
    do {
      call.run();
      now = System.nanoTime();
      if (compiler.getTotalCompilationTime() > compiledMillis + 10) {
        compiledMillis = compiler.getTotalCompilationTime();
        quietSince = now;
      }
    } while (now - quietSince < quiet && now - start < warmUp.toNanos());
  }

  /** A limit that was still being compiled would flatter whatever is set against it. */
  public void warmLimit(Limit limit) {
    warm(() -> limit.measure(warmUp.dividedBy(10)));
  }

  /** One round's measure of a limit. */
  public double measure(Limit limit) {
    return limit.measure(round.dividedBy(2));
  }
}
