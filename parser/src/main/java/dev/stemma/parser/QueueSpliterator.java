package dev.stemma.parser;

import java.util.Queue;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/** An ordered stream of what a producer puts in a queue. It runs only while the queue is empty. */
final class QueueSpliterator<T> extends Spliterators.AbstractSpliterator<T> {
  private final Queue<T> ready;
  private final BooleanSupplier producer;
  private boolean more = true;

  private QueueSpliterator(Queue<T> ready, BooleanSupplier producer) {
    super(Long.MAX_VALUE, ORDERED | NONNULL);
    this.ready = ready;
    this.producer = producer;
  }

  /** The producer takes one step, and tells whether there is another. */
  static <T> Stream<T> stream(Queue<T> ready, BooleanSupplier producer) {
    return StreamSupport.stream(new QueueSpliterator<>(ready, producer), false);
  }

  @Override
  public boolean tryAdvance(Consumer<? super T> action) {
    while (ready.isEmpty() && more) {
      more = producer.getAsBoolean();
    }
    if (ready.isEmpty()) {
      return false;
    }
    action.accept(ready.remove());
    return true;
  }

  @Override
  public @Nullable Spliterator<T> trySplit() {
    return null;
  }
}
