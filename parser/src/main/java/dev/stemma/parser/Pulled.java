package dev.stemma.parser;

import java.util.Optional;
import java.util.Spliterator;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/** An ordered stream of what a source gives until it runs dry. It is never read ahead. */
final class Pulled<T> implements Spliterator<T> {
  private final Supplier<Optional<T>> source;

  private Pulled(Supplier<Optional<T>> source) {
    this.source = source;
  }

  static <T> Stream<T> stream(Supplier<Optional<T>> source) {
    return StreamSupport.stream(new Pulled<>(source), false);
  }

  @Override
  public boolean tryAdvance(Consumer<? super T> action) {
    Optional<T> next = source.get();
    next.ifPresent(action);
    return next.isPresent();
  }

  @Override
  public @Nullable Spliterator<T> trySplit() {
    return null;
  }

  @Override
  public long estimateSize() {
    return Long.MAX_VALUE;
  }

  @Override
  public int characteristics() {
    return ORDERED | NONNULL;
  }
}
