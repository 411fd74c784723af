package dev.stemma.parser.internal.graph;

import dev.stemma.parser.EmptyNode;
import dev.stemma.parser.Sentence;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntUnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Joins the input's empty nodes that carry annotation to a predicted graph. A predicted node that
 * plays the part of one becomes that one; the others keep their old heads.
 */
final class KeptNodes {
  private static final Pattern ENTITY = Pattern.compile("(?:^|\\|)Entity=([^|]*)");

  private final Graph old;
  private final Graph predicted;
  private final int words;

  /** The old nodes that stay, by their numbers. */
  private final BitSet kept = new BitSet();

  /** The words after which a mention of an entity is open. */
  private final BitSet inMention = new BitSet();

  private KeptNodes(Sentence input, Graph predicted) {
    this.old = Graph.of(input);
    this.predicted = predicted;
    this.words = old.words();
  }

  /** The input, with the predicted edges and the empty nodes of both. */
  static Graph join(Sentence input, Graph predicted) {
    KeptNodes nodes = new KeptNodes(input, predicted);
    nodes.findAnnotated();
    return nodes.joined();
  }

  /** A mention names its head by counting nodes, so none may leave or enter its span. */
  private void findAnnotated() {
    List<EmptyNode> nodes = old.sentence().emptyNodes();
    int open = 0;
    int next = 0;
    for (int id = 0; id <= words; id++) {
      open += id == 0 ? 0 : opened(old.sentence().words().get(id - 1).misc());
      for (; next < nodes.size() && nodes.get(next).after() == id; next++) {
        kept.set(words + 1 + next, open > 0 || !nodes.get(next).misc().equals("_"));
        open += opened(nodes.get(next).misc());
      }
      inMention.set(id, open > 0 && id < words);
    }
  }

  private Graph joined() {
    Map<Integer, Integer> same = matches();
    List<EmptyNode> nodes = new ArrayList<>();
    Map<Integer, Integer> ofOld = new HashMap<>();
    Map<Integer, Integer> ofNew = new HashMap<>();
    Map<Integer, List<Integer>> oldAfter = byPlace(kept.stream(), n -> node(old, n).after());
    Map<Integer, List<Integer>> newAfter =
        byPlace(
            IntStream.rangeClosed(words + 1, words + predicted.sentence().emptyNodes().size())
                .filter(n -> !same.containsKey(n)),
            n -> inMention.nextClearBit(node(predicted, n).after()));
    for (int id = 0; id <= words; id++) {
      int index = 0;
      for (int n : oldAfter.getOrDefault(id, List.of())) {
        nodes.add(moved(node(old, n), id, ++index));
        ofOld.put(n, words + nodes.size());
      }
      for (int n : newAfter.getOrDefault(id, List.of())) {
        nodes.add(moved(node(predicted, n), id, ++index));
        ofNew.put(n, words + nodes.size());
      }
    }
    same.forEach((n, as) -> ofNew.put(n, ofOld.get(as)));

    List<Edge> edges = new ArrayList<>();
    predicted.edges().forEach(edge -> edges.add(renumbered(edge, ofNew)));
    Set<Integer> matched = Set.copyOf(same.values());
    old.edges().stream()
        .filter(edge -> kept.get(edge.dependent()) && !matched.contains(edge.dependent()))
        .filter(edge -> edge.head() != edge.dependent())
        .filter(edge -> edge.head() <= words || kept.get(edge.head()))
        .forEach(edge -> edges.add(renumbered(edge, ofOld)));
    BitSet reached = TreeMerge.reachable(edges);
    for (int n : ofOld.values()) {
      if (!reached.get(n)) {
        edges.add(new Edge(Math.max(1, nodes.get(n - words - 1).after()), n, "dep"));
      }
    }
    return new Graph(EmptyNodes.withNodes(old.sentence(), nodes), edges);
  }

  /** From predicted nodes to old ones that had one of their dependents, or else their arc. */
  private Map<Integer, Integer> matches() {
    Map<Integer, Integer> same = new HashMap<>();
    for (boolean byDependent : List.of(true, false)) {
      Map<List<?>, Integer> free = new HashMap<>();
      Set<Integer> taken = new HashSet<>(same.values());
      for (Edge edge : old.edges()) {
        int node = byDependent ? edge.head() : edge.dependent();
        if (kept.get(node) && isToWord(edge, byDependent) && !taken.contains(node)) {
          free.putIfAbsent(part(edge, byDependent), node);
        }
      }
      for (Edge edge : predicted.edges()) {
        int node = byDependent ? edge.head() : edge.dependent();
        Integer match = node > words ? free.get(part(edge, byDependent)) : null;
        if (match != null && !same.containsKey(node) && taken.add(match)) {
          same.put(node, match);
        }
      }
    }
    return same;
  }

  private boolean isToWord(Edge edge, boolean byDependent) {
    return (byDependent ? edge.dependent() : edge.head()) <= words;
  }

  private static List<?> part(Edge edge, boolean byDependent) {
    return byDependent
        ? List.of(edge.dependent())
        : List.of(edge.head(), edge.label().split(":", 2)[0]);
  }

  private static int opened(String misc) {
    Matcher entity = ENTITY.matcher(misc);
    return entity.find()
        ? entity.group(1).chars().map(c -> c == '(' ? 1 : c == ')' ? -1 : 0).sum()
        : 0;
  }

  private static Map<Integer, List<Integer>> byPlace(IntStream nodes, IntUnaryOperator place) {
    return nodes.boxed().collect(Collectors.groupingBy(place::applyAsInt));
  }

  private EmptyNode node(Graph graph, int number) {
    return graph.sentence().emptyNodes().get(number - words - 1);
  }

  private static EmptyNode moved(EmptyNode n, int after, int index) {
    return new EmptyNode(
        after, index, n.form(), n.lemma(), n.upos(), n.xpos(), n.features(), "_", n.misc());
  }

  private static Edge renumbered(Edge edge, Map<Integer, Integer> numbers) {
    return new Edge(
        numbers.getOrDefault(edge.head(), edge.head()),
        numbers.getOrDefault(edge.dependent(), edge.dependent()),
        edge.label());
  }
}
