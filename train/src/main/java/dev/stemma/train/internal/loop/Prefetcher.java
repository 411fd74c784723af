package dev.stemma.train.internal.loop;

import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Makes batches on a thread of its own, a little ahead of their use. */
final class Prefetcher<B> implements AutoCloseable {
  private final BlockingQueue<Supplier<B>> ready = new LinkedBlockingQueue<>();
  private final Semaphore room = new Semaphore(1);
  private final ExecutorService thread =
      Executors.newSingleThreadExecutor(
          Thread.ofPlatform().name("stemma-batches").daemon().factory());
  private volatile boolean closed;

  /** The source gives each batch to its argument. What it throws comes out of {@link #next}. */
  Prefetcher(Consumer<Consumer<B>> source) {
    thread.execute(() -> produce(source));
  }

  B next() {
    try {
      B batch = ready.take().get();
      room.release();
      return batch;
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      throw new CancellationException("The training was interrupted");
    }
  }

  @Override
  public void close() {
    closed = true;
    room.release();
    thread.shutdownNow();
    thread.close();
  }

  private void produce(Consumer<Consumer<B>> source) {
    try {
      source.accept(
          batch -> {
            if (closed) {
              throw new CancellationException();
            }
            room.acquireUninterruptibly();
            ready.add(() -> batch);
          });
    } catch (RuntimeException | Error failure) {
      ready.add(
          () -> {
            throw failure;
          });
    }
  }
}
