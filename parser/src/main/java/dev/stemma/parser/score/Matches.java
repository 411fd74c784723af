package dev.stemma.parser.score;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.Function;

/**
 * The items behind one metric's counts. A word stands for each: for its own tag or arc, or for the
 * token or sentence that it starts.
 *
 * @param correct those of the gold items that the system has too
 */
record Matches(List<Node> correct, List<Node> gold, List<Node> system, OptionalInt aligned) {
  Counts counts() {
    return new Counts(correct.size(), gold.size(), system.size(), aligned);
  }

  /** A correct item must have the same key on both sides. */
  <K> Map<K, Counts> groupBy(Function<Node, K> goldKey, Function<Node, K> systemKey) {
    Map<K, Counts> groups = new HashMap<>();
    correct.forEach(item -> groups.merge(goldKey.apply(item), new Counts(1, 0, 0), Counts::plus));
    gold.forEach(item -> groups.merge(goldKey.apply(item), new Counts(0, 1, 0), Counts::plus));
    system.forEach(item -> groups.merge(systemKey.apply(item), new Counts(0, 0, 1), Counts::plus));
    return groups;
  }
}
