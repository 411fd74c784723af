package dev.stemma.train.internal;

import dev.stemma.train.TrainingListener;
import java.util.concurrent.CancellationException;

/** Ends a run between two steps, if its listener or an interrupt asks for that. */
final class Cancellation {
  private Cancellation() {}

  /** Runs {@code save} first, unless an interrupt would close the files that it writes. */
  static void check(TrainingListener listener, Runnable save) {
    if (Thread.currentThread().isInterrupted()) {
      throw new CancellationException("The training was interrupted");
    }
    if (listener.isCancelled()) {
      save.run();
      throw new CancellationException("The training was cancelled");
    }
  }
}
