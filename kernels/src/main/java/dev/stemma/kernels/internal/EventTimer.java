package dev.stemma.kernels.internal;

/** A device that times work with its own clock, which leaves out the host's wait for the result. */
public interface EventTimer {
  /**
   * Partition {@code work}, waits for the operations that it queued, and says how long they took.
   */
  double elapsedMillis(Runnable work);
}
