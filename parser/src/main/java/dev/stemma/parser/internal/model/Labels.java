package dev.stemma.parser.internal.model;

import dev.stemma.parser.internal.tags.Cells;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The relations that a model knows.
 *
 * @param names in the order of the model's outputs
 * @param roots those that stand on the arc from the root, and on no other
 */
public record Labels(List<String> names, List<String> roots) {

  public Labels {
    names = List.copyOf(names);
    roots = List.copyOf(roots);
    names.forEach(Cells::check);
    Set<String> distinct = new HashSet<>(names);
    if (distinct.size() < names.size()
        || roots.isEmpty()
        || !roots.stream().allMatch(distinct::remove)) {
      throw new IllegalArgumentException("labels must differ, and include a root label");
    }
  }

  public int size() {
    return names.size();
  }

  /** These and an older model's. Where both have a label, these say whether it is a root's. */
  Labels union(Labels old) {
    return new Labels(
        Stream.concat(old.names.stream(), names.stream()).distinct().toList(),
        Stream.concat(roots.stream(), old.roots.stream().filter(root -> !names.contains(root)))
            .toList());
  }

  /** The outputs among which an arc chooses. Data with no label but the root's uses it for all. */
  int[] candidates(boolean fromRoot) {
    Set<String> onRoot = new HashSet<>(roots);
    return IntStream.range(0, size())
        .filter(label -> roots.size() == size() || onRoot.contains(names.get(label)) == fromRoot)
        .toArray();
  }
}
