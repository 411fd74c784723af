package dev.stemma.tensor.internal;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Short work on a thread of its own, such as reading one of a model's files. */
public final class Background<T extends @Nullable Object> implements Supplier<T>, AutoCloseable {
  private final CompletableFuture<T> result;

  /** Starts the work. */
  public Background(Supplier<T> work) {
    result =
        CompletableFuture.supplyAsync(
            work, Thread.ofPlatform().daemon().name("stemma-load")::start);
  }

  /** Waits for the result, or throws what the work did. */
  @Override
  public T get() {
    try {
      return result.join();
    } catch (CompletionException e) {
      switch (e.getCause()) {
        case RuntimeException cause -> throw cause;
        case Error cause -> throw cause;
        case null, default -> throw e;
      }
    }
  }

  /** Waits for the work, and disposes of its result if it has one. */
  public void drop(Consumer<T> disposal) {
    result.thenAccept(disposal).handle((_, _) -> true).join();
  }

  /** Waits for the work to end in any way. */
  @Override
  public void close() {
    result.handle((_, _) -> true).join();
  }
}
