package dev.stemma.tensor.internal;

import java.util.ArrayList;
import java.util.List;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;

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

  /** As {@link #of}, but with runs of about one cost, so that no small one is left at the end. */
  public static <T> List<List<T>> evenly(List<T> items, ToIntFunction<? super T> cost, int limit) {
    int[] costs = items.stream().mapToInt(cost).toArray();
    long left = IntStream.of(costs).asLongStream().sum();
    List<List<T>> runs = new ArrayList<>();
    for (int first = 0, end = 0; first < costs.length; first = end) {
      long share = Math.ceilDiv(left, Math.max(1, Math.ceilDiv(left, limit)));
      long spent = costs[end++];
      while (end < costs.length && spent < share && spent + costs[end] <= limit) {
        spent += costs[end++];
      }
      runs.add(items.subList(first, end));
      left -= spent;
    }
    return runs;
  }
}
