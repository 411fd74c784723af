package dev.stemma.parser.search;

import dev.stemma.parser.EmptyNode;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.Word;
import dev.stemma.parser.internal.graph.Edge;
import dev.stemma.parser.internal.graph.Graph;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A sentence's tree or graph, by node. As in {@link Graph}, node 0 is the root. */
final class Nodes {
  final Sentence sentence;

  /** The number of the last node. */
  final int last;

  private final List<Edge> edges;

  // Many patterns go one way only, and many sentences fail at the first node.
  private @Nullable List<List<Edge>> down;
  private @Nullable List<List<Edge>> up;

  private Nodes(Sentence sentence, int last, List<Edge> edges) {
    this.sentence = sentence;
    this.last = last;
    this.edges = edges;
  }

  static Nodes tree(Sentence sentence) {
    int words = sentence.words().size();
    List<Edge> edges = new ArrayList<>(words);
    for (Word word : sentence.words()) {
      if (word.head() != Word.NO_HEAD && word.head() <= words) {
        edges.add(new Edge(word.head(), word.id(), word.relation()));
      }
    }
    return new Nodes(sentence, words, edges);
  }

  /** The enhanced graph, or the tree of a sentence that has none. */
  static Nodes graph(Sentence sentence) {
    int last = sentence.words().size() + sentence.emptyNodes().size();
    return Graph.isIn(sentence)
        ? new Nodes(sentence, last, Graph.of(sentence).edges())
        : tree(sentence);
  }

  /** The arcs to a node's dependents, from left to right. */
  List<Edge> down(int node) {
    down = down == null ? byNode(true) : down;
    return down.get(node);
  }

  /** The arcs from a node's heads, but for the root. */
  List<Edge> up(int node) {
    up = up == null ? byNode(false) : up;
    return up.get(node);
  }

  boolean isRoot(int node) {
    return down(0).stream().anyMatch(arc -> arc.dependent() == node);
  }

  boolean isWord(int node) {
    return node <= sentence.words().size();
  }

  /** An empty node passes for a word, with the id of the one that it follows, or 1. */
  Word word(int node) {
    if (isWord(node)) {
      return sentence.words().get(node - 1);
    }
    EmptyNode n = empty(node);
    return new Word(
        Math.max(1, n.after()),
        n.form(),
        n.lemma(),
        n.upos(),
        n.xpos(),
        n.features(),
        Word.NO_HEAD,
        "_",
        n.dependencies(),
        n.misc());
  }

  /** An empty node has that of the word before it. */
  int position(int node) {
    return isWord(node) ? node : empty(node).after();
  }

  String id(int node) {
    return isWord(node) ? Integer.toString(node) : empty(node).after() + "." + empty(node).index();
  }

  private List<List<Edge>> byNode(boolean byHead) {
    List<List<Edge>> arcs = new ArrayList<>(Collections.nCopies(last + 1, List.of()));
    for (Edge edge : edges) {
      int node = byHead ? edge.head() : edge.dependent();
      if (byHead || edge.head() > 0) {
        if (arcs.get(node).isEmpty()) {
          arcs.set(node, new ArrayList<>(4));
        }
        arcs.get(node).add(edge);
      }
    }
    return arcs;
  }

  private EmptyNode empty(int node) {
    return sentence.emptyNodes().get(node - sentence.words().size() - 1);
  }
}
