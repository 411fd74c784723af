package dev.stemma.tensor.spi;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A device's one lock. Each operation holds it, as does whatever frees memory, so threads take
 * turns an operation at a time and no kernel loses its operands.
 *
 * <p>The passes of runners also queue here. Only the most urgent one computes, and any other waits
 * before its next operation. A thread that is in no pass never waits for more than the operations
 * ahead of it.
 */
public final class DeviceLock {
  /**
   * However many urgent passes there are, the oldest gets a slice whenever it has waited so long.
   */
  private static final long PATIENCE = Duration.ofMillis(40).toNanos();

  private static final long SLICE = Duration.ofMillis(10).toNanos();

  /**
   * A pass that leaves its turn unused for so long may be waiting for a lock that another holds.
   */
  private static final long ABSENCE = Duration.ofMillis(250).toNanos();

  private static final Comparator<Pass> BY_AGE = Comparator.comparingLong(pass -> pass.number);
  private static final Comparator<Pass> BY_URGENCY =
      Comparator.<Pass>comparingInt(pass -> pass.rank).thenComparing(BY_AGE);

  private final ReentrantLock lock = new ReentrantLock(true);

  @SuppressWarnings("ThreadLocalUsage") // A thread's pass is on one device.
  private final ThreadLocal<@Nullable Pass> current = new ThreadLocal<>();

  private final List<Pass> queue = new ArrayList<>();
  private long passes;
  private long sliceEnd = System.nanoTime();

  DeviceLock() {}

  private final class Pass {
    final Condition isNext = lock.newCondition();
    final long number = passes++;
    final int rank;
    long lastRan;
    boolean isWaiting;

    Pass(int rank) {
      this.rank = rank;
    }
  }

  /**
   * Does work as one operation. It may call the device, and should not wait for other threads.
   *
   * @throws CancellationException if this thread is in a pass, and has been interrupted
   */
  public <T extends @Nullable Object> T call(Supplier<T> work) {
    lock.lock();
    try {
      Pass pass = lock.getHoldCount() == 1 ? current.get() : null;
      if (pass == null) {
        return work.get();
      }
      awaitTurn(pass);
      T result = work.get();
      pass.lastRan = System.nanoTime();
      return result;
    } finally {
      lock.unlock();
    }
  }

  /** Does work between two operations, with no place in the queue and whatever the interrupts. */
  public void atOnce(Runnable work) {
    lock.lock();
    try {
      work.run();
    } finally {
      lock.unlock();
    }
  }

  /** Makes the operations of some work one pass. Lower ranks go first, and then older passes. */
  public <T> T inPass(int rank, Supplier<T> work) {
    if (current.get() != null) {
      return work.get();
    }
    atOnce(() -> current.set(new Pass(rank)));
    try {
      return work.get();
    } finally {
      stepAside();
      current.remove();
    }
  }

  /** Leaves the device to other passes until this thread's next operation. */
  public void stepAside() {
    Pass pass = current.get();
    if (pass != null && !lock.isHeldByCurrentThread()) {
      atOnce(
          () -> {
            if (queue.remove(pass) && !queue.isEmpty()) {
              next().isNext.signal();
            }
          });
    }
  }

  private void awaitTurn(Pass pass) {
    if (!queue.contains(pass)) {
      pass.lastRan = System.nanoTime();
      queue.add(pass);
    }
    pass.isWaiting = true;
    try {
      for (Pass next = next(); !next.equals(pass); next = next()) {
        next.isNext.signal();
        if (pass.isNext.awaitNanos(ABSENCE) <= 0) {
          long now = System.nanoTime();
          queue.removeIf(other -> !other.isWaiting && now - other.lastRan >= ABSENCE);
        }
      }
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
    pass.isWaiting = false;
    if (Thread.currentThread().isInterrupted()) {
      throw new CancellationException("The thread was interrupted");
    }
  }

  private Pass next() {
    if (queue.size() == 1) {
      return queue.getFirst();
    }
    Pass oldest = Collections.min(queue, BY_AGE);
    Pass urgent = Collections.min(queue, BY_URGENCY);
    long now = System.nanoTime();
    if (!oldest.equals(urgent) && now - oldest.lastRan > PATIENCE) {
      sliceEnd = now + SLICE;
    }
    return now - sliceEnd < 0 ? oldest : urgent;
  }
}
