package dev.stemma.cli.internal.serve;

import io.javalin.http.HttpStatus;

/** Bounds the requests that are being read, waiting or being answered, and so their memory. */
final class Admission {
  private final int places;
  private int taken;
  private boolean draining;

  Admission(int places) {
    this.places = places;
  }

  /** A request's places, until its answer is sent. */
  final class Ticket implements AutoCloseable {
    private int held = 1;

    /** Takes one more place, unless it has them all: any request fits in an idle server. */
    void grow() {
      if (held < places) {
        take();
        held++;
      }
    }

    @Override
    public void close() {
      release(held);
    }
  }

  synchronized Ticket enter() {
    requireOpen();
    take();
    return new Ticket();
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
    while (taken > 0) {
      wait();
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
    notifyAll();
  }
}
