package dev.stemma.cli.internal.serve;

import io.javalin.http.HttpStatus;
import java.io.IOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.commons.io.function.IORunnable;

/**
 * Bounds the requests that are being read, waiting or being answered, and so their memory. When it
 * is full, clients that have gone or that keep the server waiting lose their places.
 */
final class Admission {
  private static final Duration TICK = Duration.ofMillis(50);

  /** The other end of a request. */
  interface Client {
    /** Only asked while the server neither reads from it nor writes to it. */
    boolean hasGone();

    void disconnect();
  }

  private final Set<Ticket> tickets = new HashSet<>();
  private final int places;
  private final long patienceNanos;
  private long lookedAt = System.nanoTime() - TICK.toNanos();
  private int taken;
  private boolean draining;

  /** A client may keep a shutdown waiting for the patience, and a full queue for a fifth of it. */
  Admission(int places, Duration patience) {
    this.places = places;
    this.patienceNanos = patience.toNanos();
  }

  /** A request, with the places that it takes until its answer is sent. */
  final class Ticket implements AutoCloseable {
    private final Thread thread = Thread.currentThread();
    private final Client client;
    private int held;
    private boolean isCutOff;
    private boolean isWaiting;
    private long waitingSince;
    private long waitedNanos;

    private Ticket(Client client) {
      this.client = client;
    }

    /** Takes one more place, unless it has them all: any request fits in an idle server. */
    void grow() {
      synchronized (Admission.this) {
        if (taken == places && held < places) {
          makeRoom(this);
        }
        if (isCutOff || (taken == places && held < places)) {
          release();
          throw new Refusal(
              HttpStatus.SERVICE_UNAVAILABLE, "The queue is full. Try again shortly.");
        }
        if (held < places) {
          taken++;
          held++;
        }
      }
    }

    /** Reads or writes. That time is the client's. */
    void await(IORunnable transfer) throws IOException {
      setWaiting(true);
      try {
        transfer.run();
      } finally {
        setWaiting(false);
      }
    }

    @Override
    public void close() {
      synchronized (Admission.this) {
        tickets.remove(this);
        release();
        if (isCutOff) {
          Thread.interrupted();
        }
      }
    }

    private void setWaiting(boolean waiting) {
      synchronized (Admission.this) {
        waitedNanos = waited();
        waitingSince = System.nanoTime();
        isWaiting = waiting;
      }
    }

    private long waited() {
      return waitedNanos + (isWaiting ? System.nanoTime() - waitingSince : 0);
    }

    private void release() {
      taken -= held;
      held = 0;
    }

    private void cutOff() {
      isCutOff = true;
      release();
      client.disconnect();
      thread.interrupt(); // A parse stops at its next operation.
    }
  }

  /** The ticket has no place yet. */
  synchronized Ticket enter(Client client) {
    requireOpen();
    Ticket ticket = new Ticket(client);
    tickets.add(ticket);
    return ticket;
  }

  synchronized void requireOpen() {
    if (draining) {
      throw new Refusal(HttpStatus.SERVICE_UNAVAILABLE, "The server is shutting down.");
    }
  }

  synchronized int taken() {
    return taken;
  }

  /** Lets no more requests in, and waits for those that are. */
  synchronized void drain() throws InterruptedException {
    draining = true;
    for (Ticket ticket : tickets) {
      ticket.waitedNanos = 0;
      ticket.waitingSince = System.nanoTime();
    }
    while (!tickets.isEmpty()) {
      wait(TICK.toMillis());
      List.copyOf(tickets).stream()
          .filter(t -> t.waited() >= patienceNanos)
          .forEach(Ticket::cutOff);
    }
  }

  private void makeRoom(Ticket asking) {
    List<Ticket> holders = tickets.stream().filter(t -> t.held > 0 && !t.equals(asking)).toList();
    if (System.nanoTime() - lookedAt >= TICK.toNanos()) { // Each look is a few system calls.
      holders.stream().filter(t -> !t.isWaiting && t.client.hasGone()).forEach(Ticket::cutOff);
      lookedAt = System.nanoTime();
    }
    if (taken == places) {
      holders.stream()
          .max(Comparator.comparingLong(Ticket::waited))
          .filter(slowest -> slowest.waited() >= patienceNanos / 5)
          .ifPresent(Ticket::cutOff);
    }
  }
}
