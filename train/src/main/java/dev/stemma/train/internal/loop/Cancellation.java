package dev.stemma.train.internal.loop;

import java.util.concurrent.CancellationException;

/** An interrupt closes whichever file is in use, and would show as that file's failure. */
public final class Cancellation {
  private Cancellation() {}

  public static void whenInterrupted(Runnable run) {
    try {
      run.run();
    } catch (RuntimeException e) {
      if (e instanceof CancellationException || !Thread.currentThread().isInterrupted()) {
        throw e;
      }
      CancellationException cancelled = new CancellationException("The training was interrupted");
      cancelled.initCause(e);
      throw cancelled;
    }
  }
}
