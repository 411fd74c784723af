package dev.stemma.bench.race;

import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;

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
    Clocks start = Clocks.now();
    int passes = 0;
    do {
      pass.run();
      passes++;
    } while (System.nanoTime() - start.wall < atLeast.toNanos());
    Clocks end = Clocks.now();
    double process = (double) Math.max(1, end.process - start.process);
    return new Turn(
        passes * 1e9 / (double) (cpuTime ? end.caller - start.caller : end.wall - start.wall),
        (double) (end.caller - start.caller) / process,
        (double) (end.paused - start.paused) / process);
  }

  /** In nanoseconds. */
  private record Clocks(long paused, long caller, long process, long wall) {
    static Clocks now() {
      long pausedMillis =
          ManagementFactory.getGarbageCollectorMXBeans().stream()
              .mapToLong(GarbageCollectorMXBean::getCollectionTime)
              .sum();
      return new Clocks(
          pausedMillis * 1_000_000,
          ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime(),
          ProcessHandle.current().info().totalCpuDuration().orElseThrow().toNanos(),
          System.nanoTime());
    }
  }
}
