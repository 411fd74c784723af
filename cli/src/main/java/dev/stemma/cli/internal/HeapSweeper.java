package dev.stemma.cli.internal;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;

/**
 * Asks for a full collection whenever the heap has doubled. Left alone, the JVM lets old garbage,
 * such as the sentences that have left a shuffle buffer, pile up to the heap's limit.
 */
public final class HeapSweeper {
  /** More than a nursery, so that young garbage alone starts no sweep. */
  static final long SLACK_BYTES = 96 << 20;

  private static final Duration INTERVAL = Duration.ofMillis(200);

  private final LongSupplier usedBytes;
  private final Runnable collect;
  private long liveBytes;

  HeapSweeper(LongSupplier usedBytes, Runnable collect) {
    this.usedBytes = usedBytes;
    this.collect = collect;
  }

  /** Watches this JVM's heap until it exits. Only a program that owns the JVM should. */
  public static void start() {
    Runtime runtime = Runtime.getRuntime();
    HeapSweeper sweeper =
        new HeapSweeper(() -> runtime.totalMemory() - runtime.freeMemory(), runtime::gc);
    Thread.ofPlatform().daemon().name("stemma-sweeper").start(sweeper::watch);
  }

  void sweepIfGrown() {
    if (usedBytes.getAsLong() > liveBytes + Math.max(liveBytes, SLACK_BYTES)) {
      collect.run();
      liveBytes = usedBytes.getAsLong();
    }
  }

  private void watch() {
    while (!Thread.currentThread().isInterrupted()) {
      LockSupport.parkNanos(INTERVAL.toNanos());
      sweepIfGrown();
    }
  }
}
