package dev.stemma.tensor.spi;

import dev.stemma.tensor.spi.Turns.Pass;
import java.util.concurrent.CancellationException;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A device's one lock. Each operation holds it, as does whatever frees memory, so no kernel loses
 * its operands.
 *
 * <p>The passes of runners queue here, and only the most urgent compute. Where several fit side by
 * side, their operations share the lock. Any other holds it alone, and a thread that is in no pass
 * never waits for more than the operations ahead of it.
 */
public final class DeviceLock {
  private final ReentrantReadWriteLock lock = new ReentrantReadWriteLock(true);
  private final Turns turns = new Turns();

  @SuppressWarnings("ThreadLocalUsage") // A thread's pass is on one device.
  private final ThreadLocal<@Nullable Pass> current = new ThreadLocal<>();

  DeviceLock() {}

  /**
   * Does work as one operation. It may call the device, and should not wait for other threads.
   *
   * @throws CancellationException if this thread is in a pass, and has been interrupted
   */
  public <T extends @Nullable Object> T call(Supplier<T> work) {
    Lock taken = enter();
    try {
      return work.get();
    } finally {
      exit(taken);
    }
  }

  /** Begins an operation. Gives null inside another, and otherwise what {@link #exit} takes. */
  @Nullable Lock enter() {
    if (isHeld()) {
      return null;
    }
    awaitTurn();
    Lock taken = usual();
    taken.lock();
    return taken;
  }

  static void exit(@Nullable Lock taken) {
    if (taken != null) {
      taken.unlock();
    }
  }

  /**
   * Does work while no operation is under way, with no place in the queue and whatever the
   * interrupts. Called inside an operation, it lets other such work go first.
   */
  public void atOnce(Runnable work) {
    boolean wasSharing = lock.getReadHoldCount() > 0;
    if (wasSharing) {
      lock.readLock().unlock();
    }
    lock.writeLock().lock();
    try {
      work.run();
    } finally {
      if (wasSharing) {
        lock.readLock().lock();
      }
      lock.writeLock().unlock();
    }
  }

  /** As {@link #atOnce}, for work on what is this thread's own, so that other passes go on. */
  public void privately(Runnable work) {
    if (isHeld()) {
      work.run();
      return;
    }
    Lock taken = usual();
    taken.lock();
    try {
      work.run();
    } finally {
      taken.unlock();
    }
  }

  /**
   * Makes the operations of some work one pass. Lower ranks go first, and then older passes.
   *
   * @param concurrency how many such passes may compute at once
   */
  public <T> T inPass(int rank, int concurrency, Supplier<T> work) {
    if (isInPass()) {
      return work.get();
    }
    Pass pass = turns.begin(rank, concurrency);
    current.set(pass);
    try {
      return work.get();
    } finally {
      current.remove();
      turns.end(pass);
    }
  }

  /** Whether this thread is in a pass. */
  public boolean isInPass() {
    return current.get() != null;
  }

  /**
   * Waits until this thread's pass, if it is in one, may compute.
   *
   * @throws CancellationException if it is, and has been interrupted
   */
  public void awaitTurn() {
    Pass pass = current.get();
    if (pass != null && !isHeld()) {
      turns.await(pass);
    }
  }

  /** Leaves the device to other passes until this thread's next operation. */
  public void stepAside() {
    Pass pass = current.get();
    if (pass != null && !isHeld()) {
      turns.leave(pass);
    }
  }

  /** A small number that no other operation under way has, by which to find working memory. */
  public int lane() {
    Pass pass = current.get();
    return pass == null || pass.concurrency == 1 ? 0 : pass.lane;
  }

  /** How many passes compute beside this thread's operation. Each keeps a core busy. */
  public int othersComputing() {
    return lock.isWriteLockedByCurrentThread() ? 0 : Math.max(0, turns.computing() - 1);
  }

  private Lock usual() {
    Pass pass = current.get();
    return pass == null || pass.concurrency == 1 ? lock.writeLock() : lock.readLock();
  }

  private boolean isHeld() {
    return lock.isWriteLockedByCurrentThread() || lock.getReadHoldCount() > 0;
  }
}
