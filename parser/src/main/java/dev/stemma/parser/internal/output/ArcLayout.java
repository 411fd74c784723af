package dev.stemma.parser.internal.output;

import dev.stemma.parser.internal.output.Diagram.Arc;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * Stacks the arcs on one side of a row of words. An arc passes over all the shorter ones under it,
 * and the arcs that meet at a word stand side by side there, so that only crossing arcs cross.
 */
final class ArcLayout {
  /**
   * An arc in its place. One from the root has only the dependent's end.
   *
   * @param level from 1, next to the words
   * @param headSlot the place of that end among all at its word, from their middle, in half steps
   */
  record Placed(Arc arc, int level, int headSlot, int dependentSlot) {}

  /** The end of an arc at a word, and its rank from the left there. */
  private record End(int arc, boolean isHead, int rank) {}

  private final List<Placed> arcs = new ArrayList<>();
  private final int[] endCounts;
  private int levels;

  ArcLayout(List<Arc> unordered, int nodes) {
    List<Arc> sorted =
        unordered.stream().sorted(Comparator.comparingInt(ArcLayout::length)).toList();
    int[] level = stack(sorted, nodes);
    List<List<End>> ends = Stream.<List<End>>generate(ArrayList::new).limit(nodes).toList();
    for (int i = 0; i < sorted.size(); i++) {
      Arc arc = sorted.get(i);
      if (arc.head() == Diagram.ROOT) {
        ends.get(arc.dependent()).add(new End(i, false, 0));
      } else {
        int outwards = (arc.head() < arc.dependent() ? 1 : -1) * (levels + 1 - level[i]);
        ends.get(arc.head()).add(new End(i, true, outwards));
        ends.get(arc.dependent()).add(new End(i, false, -outwards));
      }
    }
    int[] headSlots = new int[sorted.size()];
    int[] dependentSlots = new int[sorted.size()];
    for (List<End> atWord : ends) {
      atWord.sort(Comparator.comparingInt(End::rank));
      int slot = 1 - atWord.size();
      for (End end : atWord) {
        (end.isHead ? headSlots : dependentSlots)[end.arc] = slot;
        slot += 2;
      }
    }
    endCounts = ends.stream().mapToInt(List::size).toArray();
    for (int i = 0; i < sorted.size(); i++) {
      arcs.add(new Placed(sorted.get(i), level[i], headSlots[i], dependentSlots[i]));
    }
  }

  /** Shortest first. */
  List<Placed> arcs() {
    return arcs;
  }

  int levels() {
    return levels;
  }

  int endsAt(int node) {
    return endCounts[node];
  }

  private int[] stack(List<Arc> sorted, int nodes) {
    int[] level = new int[sorted.size()];
    int[] overGap = new int[nodes]; // The highest arc between a node and the next.
    for (int i = 0; i < sorted.size(); i++) {
      Arc arc = sorted.get(i);
      if (arc.head() == Diagram.ROOT) {
        level[i] = levels + 1;
      } else {
        int left = Math.min(arc.head(), arc.dependent());
        int right = left + length(arc);
        level[i] = 1 + Arrays.stream(overGap, left, right).max().orElse(0);
        Arrays.fill(overGap, left, right, level[i]);
      }
      levels = Math.max(levels, level[i]);
    }
    return level;
  }

  private static int length(Arc arc) {
    return arc.head() == Diagram.ROOT ? Integer.MAX_VALUE : Math.abs(arc.head() - arc.dependent());
  }
}
