package dev.stemma.cli.internal.serve;

import io.javalin.http.HttpStatus;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/** Bounds the requests that are being read, waiting or being answered, and so their memory. */
final class Admission {
  private static final Duration TICK = Duration.ofMillis(50);

  private final Set<Ticket> tickets = ConcurrentHashMap.newKeySet();
  private final int places;
  private int taken;
  private boolean draining;

  Admission(int places) {
    this.places = places;
  }

  /** A request's places, until its answer is sent. */
  final class Ticket implements AutoCloseable {
    private final Thread thread = Thread.currentThread();
    private final Runnable disconnect;
    private Duration waitedFor = Duration.ZERO;
    private int held = 1;

    private Ticket(Runnable disconnect) {
      this.disconnect = disconnect;
      tickets.add(this);
    }

    /** Takes one more place, unless it has them all: any request fits in an idle server. */
    void grow() {
      if (held < places) {
        take();
        held++;
      }
    }

    @Override
    public void close() {
      tickets.remove(this);
      release(held);
    }
  }

  synchronized Ticket enter(Runnable disconnect) {
    requireOpen();
    take();
    return new Ticket(disconnect);
  }

  synchronized void requireOpen() {
    if (draining) {
      throw new Refusal(HttpStatus.SERVICE_UNAVAILABLE, "The server is shutting down.");
    }
  }

  synchronized int taken() {
    return taken;
  }

  /**
   * Lets no more requests in, and waits for those that are. Time that is not spent parsing a
   * request is its client's, which is cut off once that adds up to the patience.
   */
  void drain(Duration patience, Predicate<Thread> isParsingFor) throws InterruptedException {
    synchronized (this) {
      draining = true;
    }
    while (taken() > 0) {
      Thread.sleep(TICK);
      for (Ticket ticket : tickets) {
        if (!isParsingFor.test(ticket.thread)) {
          ticket.waitedFor = ticket.waitedFor.plus(TICK);
          if (ticket.waitedFor.compareTo(patience) >= 0) {
            ticket.disconnect.run();
          }
        }
      }
    }
  }

  private synchronized void take() {
    if (taken == places) {
      throw new Refusal(HttpStatus.SERVICE_UNAVAILABLE, "The queue is full. Try again shortly.");
    }
    taken++;
  }

  private synchronized void release(int held) {
    taken -= held;
  }
}
