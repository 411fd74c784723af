package dev.stemma.parser.internal.graph;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Joins predicted edges with a tree, which leads from the root to every word. */
public final class TreeMerge {
  private TreeMerge() {}

  /**
   * In Enhanced UD a relative pronoun has a {@code ref} edge in place of its arc in the tree. So
   * that arc goes, unless the root would no longer reach the pronoun.
   *
   * @param union labelled edges, with all the tree's arcs among them
   * @param unchosen those that only the tree asked for
   */
  public static List<Edge> withoutReplacedArcs(List<Edge> union, Set<Edge> unchosen) {
    List<Edge> kept = new ArrayList<>(union);
    for (Edge ref : union) {
      if (!ref.is("ref") || unchosen.contains(ref)) {
        continue;
      }
      List<Edge> without =
          kept.stream()
              .filter(
                  edge ->
                      edge.dependent() != ref.dependent()
                          || edge.head() == 0
                          || !unchosen.contains(edge))
              .toList();
      if (without.size() < kept.size() && reachable(without).get(ref.dependent())) {
        kept = without;
      }
    }
    return kept;
  }

  /** The nodes to which some path leads from the root. */
  public static BitSet reachable(List<Edge> edges) {
    Map<Integer, List<Edge>> below = edges.stream().collect(Collectors.groupingBy(Edge::head));
    BitSet reached = new BitSet();
    Deque<Integer> waiting = new ArrayDeque<>(List.of(0));
    while (!waiting.isEmpty()) {
      int node = waiting.pop();
      if (!reached.get(node)) {
        reached.set(node);
        below.getOrDefault(node, List.of()).forEach(edge -> waiting.push(edge.dependent()));
      }
    }
    return reached;
  }
}
