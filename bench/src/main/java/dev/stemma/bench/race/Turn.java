package dev.stemma.bench.race;

import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.util.function.LongSupplier;

/**
 * What one side did in one round.
 *
 * @param callerShare the calling thread's part of the process's CPU time
 * @param pauseShare the garbage collector's pauses, over the same
 */
public record Turn(double passesPerSecond, double callerShare, double pauseShare) {
  /**
   * Repeats a pass for at least so long.
   *
   * @param cpuTime whether seconds are the calling thread's, which other programs hardly disturb
   */
  public static Turn of(Runnable pass, Duration atLeast, boolean cpuTime) {
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    LongSupplier clock = cpuTime ? threads::getCurrentThreadCpuTime : System::nanoTime;
    long paused = pausedMillis();
    long process = processNanos();
    long caller = threads.getCurrentThreadCpuTime();
    long start = clock.getAsLong();
    int passes = 0;
    long nanos;
    do {
      pass.run();
      passes++;
      nanos = clock.getAsLong() - start;
    } while (nanos < atLeast.toNanos());
    double all = (double) Math.max(1, processNanos() - process);
    return new Turn(
        passes * 1e9 / (double) nanos,
        (double) (threads.getCurrentThreadCpuTime() - caller) / all,
        (double) (pausedMillis() - paused) * 1e6 / all);
  }

  private static long processNanos() {
    return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toNanos();
  }

  private static long pausedMillis() {
    return ManagementFactory.getGarbageCollectorMXBeans().stream()
        .mapToLong(GarbageCollectorMXBean::getCollectionTime)
        .sum();
  }
}
