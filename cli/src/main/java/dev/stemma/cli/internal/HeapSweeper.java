package dev.stemma.cli.internal;

import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;

/**
 * Asks for a full collection whenever the old generation has doubled. Left alone, the JVM lets old
 * garbage, such as the sentences that have left a shuffle buffer, pile up to the heap's limit.
 */
public final class HeapSweeper {
  static final long SLACK_BYTES = 64 << 20;

  private static final Duration INTERVAL = Duration.ofMillis(200);

  /** The pools take time to find, which a short command is spared. */
  private static final Duration FIRST_INTERVAL = Duration.ofSeconds(1);

  private final LongSupplier usedBytes;
  private final Runnable collect;
  private long liveBytes;

  HeapSweeper(LongSupplier usedBytes, Runnable collect) {
    this.usedBytes = usedBytes;
    this.collect = collect;
  }

  /** Watches this JVM's heap until it exits. Only a program that owns the JVM should. */
  public static void start() {
    HeapSweeper sweeper = new HeapSweeper(HeapSweeper::oldBytes, Runtime.getRuntime()::gc);
    Thread.ofPlatform().daemon().name("stemma-sweeper").start(sweeper::watch);
  }

  /** Only the pools of old objects have a threshold. */
  private static long oldBytes() {
    return ManagementFactory.getMemoryPoolMXBeans().stream()
        .filter(pool -> pool.getType() == MemoryType.HEAP && pool.isUsageThresholdSupported())
        .mapToLong(pool -> pool.getUsage().getUsed())
        .sum();
  }

  void sweepIfGrown() {
    if (usedBytes.getAsLong() > liveBytes + Math.max(liveBytes, SLACK_BYTES)) {
      collect.run();
      liveBytes = usedBytes.getAsLong();
    }
  }

  private void watch() {
    LockSupport.parkNanos(FIRST_INTERVAL.toNanos());
    while (!Thread.currentThread().isInterrupted()) {
      LockSupport.parkNanos(INTERVAL.toNanos());
      sweepIfGrown();
    }
  }
}
