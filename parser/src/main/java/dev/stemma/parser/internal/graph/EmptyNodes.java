package dev.stemma.parser.internal.graph;

import dev.stemma.parser.EmptyNode;
import dev.stemma.parser.Sentence;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Trades empty nodes for path labels, such as {@code conj>nsubj}, and back. */
public final class EmptyNodes {
  static final String STEP = ">";
  private static final Pattern INNER_STEP = Pattern.compile("(?<=.)" + STEP + "(?=.)");

  /** An empty node is known by the word above it and the labels that lead down to it. */
  private record Route(int word, List<String> labels) {}

  private EmptyNodes() {}

  /** Replaces each path through empty nodes with one edge, as the IWPT shared tasks did. */
  public static Graph collapse(Graph graph) {
    if (graph.sentence().emptyNodes().isEmpty()) {
      return graph;
    }
    Map<Integer, List<Edge>> into =
        graph.edges().stream().collect(Collectors.groupingBy(Edge::dependent));
    Set<Edge> edges = new LinkedHashSet<>();
    for (Edge edge : graph.edges()) {
      if (edge.dependent() <= graph.words()) {
        climb(edge, into, graph.words(), edges);
      }
    }
    return new Graph(withNodes(graph.sentence(), List.of()), List.copyOf(edges));
  }

  /** Gives each route a node, which stands after its first dependent. Old empty nodes go. */
  public static Graph restore(Sentence sentence, List<Edge> collapsed) {
    List<Edge> inOrder =
        collapsed.stream().sorted(Comparator.comparingInt(Edge::dependent)).toList();
    Map<Route, Integer> numbers = new HashMap<>();
    List<EmptyNode> nodes = new ArrayList<>();
    List<Edge> edges = new ArrayList<>();
    for (Edge edge : inOrder) {
      List<String> labels =
          edge.label().contains(STEP)
              ? List.of(INNER_STEP.split(edge.label(), -1))
              : List.of(edge.label());
      int head = edge.head();
      for (int depth = 1; depth < labels.size(); depth++) {
        Route route = new Route(edge.head(), labels.subList(0, depth));
        Integer node = numbers.get(route);
        if (node == null) {
          nodes.add(nodeAfter(edge.dependent(), nodes));
          node = sentence.words().size() + nodes.size();
          numbers.put(route, node);
          edges.add(new Edge(head, node, labels.get(depth - 1)));
        }
        head = node;
      }
      edges.add(new Edge(head, edge.dependent(), labels.getLast()));
    }
    return new Graph(withNodes(sentence, nodes), edges);
  }

  /** Each empty node is passed once, so neither a cycle nor a mesh of them takes long. */
  private static void climb(Edge last, Map<Integer, List<Edge>> into, int words, Set<Edge> found) {
    Set<Integer> passed = new HashSet<>();
    Queue<Edge> paths = new ArrayDeque<>(List.of(last));
    while (!paths.isEmpty()) {
      Edge path = paths.remove();
      if (path.head() <= words) {
        found.add(path);
      } else if (passed.add(path.head())) {
        for (Edge above : into.getOrDefault(path.head(), List.of())) {
          paths.add(new Edge(above.head(), path.dependent(), above.label() + STEP + path.label()));
        }
      }
    }
  }

  private static EmptyNode nodeAfter(int word, List<EmptyNode> earlier) {
    int index =
        earlier.isEmpty() || earlier.getLast().after() < word ? 1 : earlier.getLast().index() + 1;
    return new EmptyNode(word, index, "_", "_", "_", "_", "_", "_", "_");
  }

  static Sentence withNodes(Sentence sentence, List<EmptyNode> nodes) {
    return new Sentence(sentence.comments(), sentence.words(), sentence.multiwordTokens(), nodes);
  }
}
