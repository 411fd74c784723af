package dev.stemma.tensor.spi;

import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Which passes may compute on a device: the most urgent, as many as fit side by side. A newcomer
 * among them starts at once, and the pass that it displaces stops before its next operation.
 */
final class Turns {
  /** However many urgent passes come, the oldest gets a slice whenever it has waited so long. */
  private static final long PATIENCE = Duration.ofMillis(40).toNanos();

  private static final long SLICE = Duration.ofMillis(10).toNanos();

  /** A pass whose thread waits, so long after its last operation, may be waiting for another. */
  private static final long ABSENCE = Duration.ofMillis(250).toNanos();

  /** So may one whose thread seems to run, since it does while it reads from a socket. */
  private static final long LONG_ABSENCE = Duration.ofSeconds(10).toNanos();

  private static final Comparator<Pass> BY_AGE = Comparator.comparingLong(pass -> pass.number);
  private static final Comparator<Pass> BY_URGENCY =
      Comparator.<Pass>comparingInt(pass -> pass.rank).thenComparing(BY_AGE);

  /** The operations of one batch, on one thread. */
  static final class Pass {
    private final Thread thread = Thread.currentThread();
    private final long number;
    private final int rank;

    /** How many such passes fit side by side. */
    final int concurrency;

    /** From 1, once it has had a turn. No other pass under way has the same. */
    int lane;

    private volatile boolean hasTurn;
    private volatile long lastRan;
    private boolean isWaiting;

    private Pass(long number, int rank, int concurrency) {
      this.number = number;
      this.rank = rank;
      this.concurrency = concurrency;
    }

    private boolean isAbsent(long now) {
      long idle = now - lastRan;
      return !isWaiting
          && idle >= ABSENCE
          && (idle >= LONG_ABSENCE || thread.getState() != Thread.State.RUNNABLE);
    }
  }

  private final List<Pass> queue = new ArrayList<>();
  private final BitSet lanes = new BitSet();
  private long passes;
  private volatile int computing;
  private volatile @Nullable Pass favoured;
  private volatile long sliceEnd;

  synchronized Pass begin(int rank, int concurrency) {
    return new Pass(passes++, rank, concurrency);
  }

  /** The passes that have their turn. */
  int computing() {
    return computing;
  }

  /** Returns when the pass may do an operation. While it keeps its turn, this takes no lock. */
  void await(Pass pass) {
    long now = System.nanoTime();
    if (pass.hasTurn && pass.lane > 0 && !(pass.equals(favoured) && now - sliceEnd >= 0)) {
      pass.lastRan = now;
    } else {
      while (!ask(pass) && !pass.thread.isInterrupted()) {
        LockSupport.parkNanos(this, ABSENCE);
      }
    }
    if (pass.thread.isInterrupted()) {
      throw new CancellationException("The thread was interrupted");
    }
  }

  /** Gives up the turn until the next {@link #await}. */
  synchronized void leave(Pass pass) {
    if (queue.remove(pass)) {
      pass.hasTurn = false;
      arrange();
    }
  }

  synchronized void end(Pass pass) {
    leave(pass);
    lanes.clear(pass.lane);
  }

  private synchronized boolean ask(Pass pass) {
    if (!queue.contains(pass)) {
      pass.lastRan = System.nanoTime();
      queue.add(pass);
    }
    pass.isWaiting = true;
    arrange();
    if (pass.hasTurn) {
      pass.isWaiting = false;
      pass.lastRan = System.nanoTime();
      pass.lane = pass.lane > 0 ? pass.lane : lanes.nextClearBit(1);
      lanes.set(pass.lane);
    }
    return pass.hasTurn;
  }

  private void arrange() {
    long now = System.nanoTime();
    for (int i = queue.size() - 1; i >= 0; i--) {
      if (queue.get(i).isAbsent(now)) {
        queue.remove(i).hasTurn = false;
      }
    }
    queue.sort(BY_URGENCY);
    Pass oldest = queue.isEmpty() ? null : Collections.min(queue, BY_AGE);
    if (oldest != null && !oldest.hasTurn && now - oldest.lastRan >= PATIENCE) {
      sliceEnd = now + SLICE;
      favoured = oldest;
    }
    if (oldest != null && oldest.equals(favoured) && now - sliceEnd < 0) {
      queue.remove(oldest);
      queue.addFirst(oldest);
    } else {
      favoured = null;
    }
    int given = 0;
    for (Pass pass : queue) {
      boolean had = pass.hasTurn;
      pass.hasTurn = given < pass.concurrency;
      given += pass.hasTurn ? 1 : 0;
      if (pass.hasTurn && !had) {
        LockSupport.unpark(pass.thread);
      }
    }
    computing = given;
  }
}
