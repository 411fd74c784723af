package dev.stemma.kernels.internal.cpu;

import dev.stemma.tensor.spi.MemoryPool;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The device's threads. The caller takes tasks like any other, and waits only for tasks that have
 * begun, so a thread that gets no core holds nothing up.
 *
 * <p>A thread begins with the same share of every job, whose rows may still be in its cache from
 * the last. Then it helps with the others' shares.
 *
 * <p>Several passes may call at once. The threads help one of them at a time, and only on cores
 * that the others leave free. So in bulk work they sleep, and each pass has its core to itself.
 */
final class WorkerPool implements AutoCloseable {
  /** A waiting thread spins this long, for the next operation is usually that near. */
  private static final long SPIN_NANOS = 30_000;

  /** Then it offers its core to others, and after this long it sleeps. */
  private static final long WATCH_NANOS = 1_000_000;

  /** Work on fewer elements than this is not worth handing to another thread. */
  static final long GRAIN = 8_192;

  private static final int RANGES_PER_THREAD = 8;

  /** One of several independent tasks. */
  interface Task {
    void run(Worker worker, int index);
  }

  /** Work on the items from {@code from} up to {@code to}. */
  interface Range {
    void run(Worker worker, int from, int to);
  }

  /** What the caller of an operation works with. */
  private record Lane(Worker tools, Scratch shared) {}

  private final Kernels kernels;
  private final MemoryPool pool;
  private final Map<Integer, Lane> lanes = new ConcurrentHashMap<>();
  private final List<Thread> threads = new ArrayList<>();
  private final AtomicBoolean areTaken = new AtomicBoolean();
  private volatile @Nullable Job current;
  private volatile boolean closed;

  WorkerPool(int size, Kernels kernels, MemoryPool pool) {
    this.kernels = kernels;
    this.pool = pool;
    lane(0);
    for (int i = 1; i < size; i++) {
      Worker worker = new Worker(kernels, pool);
      int home = i;
      threads.add(
          Thread.ofPlatform()
              .daemon()
              .name("stemma-cpu-" + i)
              .unstarted(() -> serve(worker, home)));
    }
    threads.forEach(Thread::start);
  }

  /** All that may compute at once, a caller among them. */
  int cores() {
    return threads.size() + 1;
  }

  /** The threads that a job would get now, the caller among them. It changes at any time. */
  int size() {
    return areTaken.get() ? 1 : Math.max(1, cores() - pool.lock().othersComputing());
  }

  /** Working memory for all tasks of the caller's operation. */
  Scratch shared() {
    return lane().shared;
  }

  /** Runs tasks 0 to count - 1, and returns when all are done. */
  void run(int count, Task task) {
    requireOpen();
    Worker tools = lane().tools;
    int shares = count == 1 ? 1 : Math.min(count, size());
    if (shares <= 1 || !areTaken.compareAndSet(false, true)) {
      for (int index = 0; index < count; index++) {
        task.run(tools, index);
      }
      return;
    }
    try {
      Job job = new Job(count, shares, task);
      current = job;
      for (int i = 0; i < shares - 1; i++) {
        LockSupport.unpark(threads.get(i));
      }
      job.work(tools, 0);
      job.await();
    } finally {
      areTaken.set(false);
    }
  }

  /** Shares out items that each cost about as much as a pass over {@code cellsEach} elements. */
  void split(int items, long cellsEach, Range range) {
    int size = size();
    int most = size == 1 ? 1 : Math.min(items, size * RANGES_PER_THREAD);
    int parts = Math.clamp(items * cellsEach / GRAIN, 1, Math.max(1, most));
    run(
        parts,
        (worker, part) ->
            range.run(worker, share(items, part, parts), share(items, part + 1, parts)));
  }

  private Lane lane() {
    return lane(pool.lock().lane());
  }

  private Lane lane(int number) {
    Lane known = lanes.get(number);
    return known != null
        ? known
        : lanes.computeIfAbsent(
            number, _ -> new Lane(new Worker(kernels, pool), new Scratch(pool)));
  }

  /** Where a part begins, when items are cut into nearly equal parts. */
  static int share(int items, int part, int parts) {
    return (int) ((long) items * part / parts);
  }

  private void requireOpen() {
    if (closed) {
      throw new IllegalStateException("This device is closed");
    }
  }

  /** The caller holds the device's lock, so no job is under way. */
  @Override
  public void close() {
    closed = true;
    threads.forEach(LockSupport::unpark);
    boolean interrupted = false;
    for (Thread thread : threads) {
      while (thread.isAlive()) {
        try {
          thread.join();
        } catch (InterruptedException e) {
          interrupted = true;
        }
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private void serve(Worker worker, int home) {
    Job last = null;
    long idleSince = System.nanoTime();
    while (!closed) {
      Job job = current;
      if (job != null && !job.equals(last) && home < job.taken.length()) {
        job.work(worker, home);
        last = job;
        idleSince = System.nanoTime();
      } else {
        pause(idleSince);
      }
    }
  }

  @SuppressWarnings("ThreadPriorityCheck") // Only speed depends on the yield.
  private static void pause(long since) {
    long waited = System.nanoTime() - since;
    if (waited < SPIN_NANOS) {
      Thread.onSpinWait();
    } else if (waited < WATCH_NANOS) {
      Thread.yield();
    } else {
      LockSupport.park();
    }
  }

  private static final class Job {
    private final Thread caller = Thread.currentThread();
    private final AtomicIntegerArray taken;
    private final AtomicInteger unfinished;
    private final int count;
    private final Task task;
    private volatile @Nullable Throwable failure;

    Job(int count, int shares, Task task) {
      this.taken = new AtomicIntegerArray(shares);
      this.count = count;
      this.task = task;
      this.unfinished = new AtomicInteger(count);
    }

    void work(Worker worker, int home) {
      int shares = taken.length();
      for (int i = 0; i < shares; i++) {
        int part = (home + i) % shares;
        int first = share(count, part, shares);
        int size = share(count, part + 1, shares) - first;
        while (taken.get(part) < size) {
          int next = taken.getAndIncrement(part);
          if (next < size) {
            finish(worker, first + next);
          }
        }
      }
    }

    private void finish(Worker worker, int index) {
      try {
        task.run(worker, index);
      } catch (RuntimeException | Error e) {
        failure = e;
      }
      if (unfinished.decrementAndGet() == 0 && !caller.equals(Thread.currentThread())) {
        LockSupport.unpark(caller);
      }
    }

    /** Waits even if interrupted: the tasks write to memory that the caller may free next. */
    void await() {
      long since = System.nanoTime();
      while (unfinished.get() > 0) {
        pause(since);
      }
      switch (failure) {
        case RuntimeException e -> throw e;
        case Error e -> throw e;
        case null, default -> {}
      }
    }
  }
}
