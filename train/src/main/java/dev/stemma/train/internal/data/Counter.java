package dev.stemma.train.internal.data;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Counts things, in the order in which they first came. */
public final class Counter<T> {
  private final Map<T, Long> counts = new LinkedHashMap<>();

  public void add(T thing) {
    counts.merge(thing, 1L, Long::sum);
  }

  void addAll(Counter<T> other) {
    other.counts.forEach((thing, count) -> counts.merge(thing, count, Long::sum));
  }

  public long count(T thing) {
    return counts.getOrDefault(thing, 0L);
  }

  public Set<T> things() {
    return counts.keySet();
  }

  public boolean isEmpty() {
    return counts.isEmpty();
  }

  /** At most so many, the commonest first. */
  public List<T> commonest(int most) {
    return counts.keySet().stream()
        .sorted(Comparator.comparingLong(thing -> -count(thing)))
        .limit(most)
        .toList();
  }
}
