package dev.stemma.train.internal.data;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.random.RandomGenerator;

/** Shuffles a stream in bounded memory: once it is full, what comes in pushes out a random one. */
public final class ShuffleBuffer<T> {
  private final int capacity;
  private final ToIntFunction<T> size;
  private final RandomGenerator random;
  private final Predicate<T> taker;
  private final List<T> held = new ArrayList<>();
  private int heldSize;
  private boolean wanted = true;

  public ShuffleBuffer(int capacity, ToIntFunction<T> size, long seed, Predicate<T> taker) {
    this.capacity = capacity;
    this.size = size;
    this.random = new SplittableRandom(seed);
    this.taker = taker;
  }

  /** Tells whether the taker wants more. */
  public boolean add(T item) {
    held.add(item);
    heldSize += size.applyAsInt(item);
    shrinkTo(capacity);
    return wanted;
  }

  public void drain() {
    shrinkTo(0);
  }

  private void shrinkTo(int most) {
    while (wanted && heldSize > most) {
      Collections.swap(held, random.nextInt(held.size()), held.size() - 1);
      T chosen = held.removeLast();
      heldSize -= size.applyAsInt(chosen);
      wanted = taker.test(chosen);
    }
  }
}
