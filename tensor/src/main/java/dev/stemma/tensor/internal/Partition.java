package dev.stemma.tensor.internal;

import java.util.ArrayList;
import java.util.List;
import java.util.function.ToIntFunction;

/** Cuts lists into runs of bounded cost. */
public final class Partition {
  private Partition() {}

  /** The longest runs that cost at most {@code limit}. An item over the limit is a run alone. */
  public static <T> List<List<T>> of(List<T> items, ToIntFunction<T> cost, int limit) {
    List<List<T>> runs = new ArrayList<>();
    long spent = 0;
    for (T item : items) {
      int next = cost.applyAsInt(item);
      if (runs.isEmpty() || spent + next > limit) {
        runs.add(new ArrayList<>());
        spent = 0;
      }
      runs.getLast().add(item);
      spent += next;
    }
    return runs;
  }
}
