package dev.stemma.parser;

import dev.stemma.parser.internal.Guard;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Supplier;

/** Lets threads use models until they are closed. */
final class OpenModels implements Guard {
  private final ReadWriteLock use = new ReentrantReadWriteLock();
  private final Runnable release;
  private boolean closed;

  OpenModels(Runnable release) {
    this.release = release;
  }

  @Override
  public <T> T run(Supplier<T> work) {
    use.readLock().lock();
    try {
      if (closed) {
        throw new IllegalStateException("This parser is closed");
      }
      return work.get();
    } finally {
      use.readLock().unlock();
    }
  }

  /** Waits for the work under way. */
  void close() {
    use.writeLock().lock();
    try {
      if (!closed) {
        closed = true;
        release.run();
      }
    } finally {
      use.writeLock().unlock();
    }
  }
}
