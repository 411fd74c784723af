package dev.stemma.parser.internal.graph;

import dev.stemma.parser.Sentence;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** Between a sentence's DEPS and what a model sees: at most one closed-class label for a pair. */
public final class GraphCodec {
  private GraphCodec() {}

  /** Edges between words, with paths for empty nodes and placeholders for lexical parts. */
  public static List<Edge> encode(Sentence gold) {
    Set<List<Integer>> pairs = new HashSet<>();
    return EmptyNodes.collapse(Placeholders.strip(Graph.of(gold))).edges().stream()
        .filter(edge -> edge.head() != edge.dependent())
        .sorted(Comparator.comparing(GraphCodec::isPath))
        .filter(edge -> pairs.add(List.of(edge.head(), edge.dependent())))
        .toList();
  }

  /**
   * Replaces a sentence's DEPS, and those of its empty nodes that carry no annotation.
   *
   * @param tagged the same words, with the lemmas and features that fill the placeholders
   */
  public static Sentence decode(Sentence sentence, Sentence tagged, List<Edge> edges) {
    Graph predicted = Placeholders.fill(EmptyNodes.restore(tagged, edges));
    boolean hasNodes =
        !sentence.emptyNodes().isEmpty() || !predicted.sentence().emptyNodes().isEmpty();
    return (hasNodes ? KeptNodes.join(sentence, predicted) : new Graph(sentence, predicted.edges()))
        .written();
  }

  public static boolean isPath(Edge edge) {
    return edge.label().contains(EmptyNodes.STEP);
  }

  /** The label itself if it is known, or else the longest known one that it is a subtype of. */
  public static Optional<String> backOff(String label, Predicate<String> known) {
    String shorter = label;
    while (!known.test(shorter)) {
      int colon = shorter.lastIndexOf(':');
      if (colon <= shorter.lastIndexOf(EmptyNodes.STEP)) {
        return Optional.empty();
      }
      shorter = shorter.substring(0, colon);
    }
    return Optional.of(shorter);
  }
}
