package dev.stemma.tensor;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/**
 * The threads that compute one call's batches. The calls that one thread has open on a device are
 * the stages of a pipeline, and share them. With threads of its own, each stage would hand the
 * cores to the next, and at such a change the system leaves a core idle for milliseconds.
 */
final class BatchThreads implements AutoCloseable {
  /** The threads of a call that is left open end after so long without work. */
  private static final long IDLE_MILLIS = 500;

  private static final ThreadLocal<WeakReference<Pool>> LAST = new ThreadLocal<>();

  private record Pool(Object device, ThreadPoolExecutor threads, AtomicInteger calls) {
    /** Unless its last call has ended. */
    boolean join() {
      return calls.getAndUpdate(count -> count == 0 ? 0 : count + 1) > 0;
    }
  }

  private final Pool pool;
  private final List<Future<?>> tasks = new ArrayList<>();

  /** Each task holds it for reading while it runs. */
  private final ReadWriteLock running = new ReentrantReadWriteLock();

  private volatile boolean isClosed;

  BatchThreads(Object device, int count) {
    WeakReference<Pool> last = LAST.get();
    Pool open = last == null ? null : last.get();
    if (open != null && open.device.equals(device) && open.join()) {
      pool = open;
      return;
    }
    var threads =
        new ThreadPoolExecutor(
            count,
            count,
            IDLE_MILLIS,
            TimeUnit.MILLISECONDS,
            new LinkedBlockingQueue<>(),
            Thread.ofPlatform().daemon().name("stemma-runner").factory());
    threads.allowCoreThreadTimeOut(true);
    pool = new Pool(device, threads, new AtomicInteger(1));
    LAST.set(new WeakReference<>(pool));
  }

  void execute(Runnable task) {
    tasks.removeIf(Future::isDone);
    tasks.add(
        pool.threads.submit(
            () -> {
              running.readLock().lock();
              try {
                if (!isClosed) {
                  task.run();
                }
              } finally {
                running.readLock().unlock();
              }
            }));
  }

  /** Drops or interrupts this call's tasks, and waits until none runs. */
  @Override
  public void close() {
    isClosed = true;
    tasks.reversed().forEach(task -> task.cancel(true));
    running.writeLock().lock();
    try {
      tasks.clear();
    } finally {
      running.writeLock().unlock();
    }
    if (pool.calls.decrementAndGet() == 0) {
      pool.threads.close();
    }
  }
}
