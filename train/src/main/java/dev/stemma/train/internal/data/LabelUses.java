package dev.stemma.train.internal.data;

import dev.stemma.parser.internal.model.Labels;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiPredicate;

/** Counts how often each label stands on an arc from the root, and how often elsewhere. */
final class LabelUses {
  private final Map<String, Uses> uses = new TreeMap<>();

  private record Uses(long onRoot, long elsewhere) {
    Uses plus(Uses other) {
      return new Uses(onRoot + other.onRoot, elsewhere + other.elsewhere);
    }
  }

  void add(String label, boolean onRoot) {
    uses.merge(label, onRoot ? new Uses(1, 0) : new Uses(0, 1), Uses::plus);
  }

  void addAll(LabelUses other) {
    other.uses.forEach((label, counts) -> uses.merge(label, counts, Uses::plus));
  }

  int size() {
    return uses.size();
  }

  boolean hasRoot() {
    return uses.values().stream().anyMatch(counts -> counts.onRoot > 0);
  }

  /** A root label is one that stands mostly on the root's arc, or else the commonest there. */
  Labels labels(BiPredicate<String, Long> isKept) {
    Comparator<Uses> byRootUse = Comparator.comparingLong(Uses::onRoot);
    String commonest =
        Collections.max(uses.entrySet(), Map.Entry.comparingByValue(byRootUse)).getKey();
    List<String> names = new ArrayList<>();
    List<String> roots = new ArrayList<>();
    uses.forEach(
        (label, counts) -> {
          if (label.equals(commonest) || isKept.test(label, counts.onRoot + counts.elsewhere)) {
            names.add(label);
            if (counts.onRoot > counts.elsewhere) {
              roots.add(label);
            }
          }
        });
    return new Labels(names, roots.isEmpty() ? List.of(commonest) : roots);
  }
}
