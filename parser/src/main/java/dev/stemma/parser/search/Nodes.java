package dev.stemma.parser.search;

import dev.stemma.parser.EmptyNode;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.Word;
import dev.stemma.parser.internal.graph.Edge;
import dev.stemma.parser.internal.graph.Graph;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;

/** A sentence's tree or graph, by node. As in {@link Graph}, node 0 is the root. */
final class Nodes {
  final Sentence sentence;

  /** The number of the last node. */
  final int last;

  private final List<List<Edge>> down;
  private final List<List<Edge>> up;
  private final BitSet roots = new BitSet();

  private Nodes(Sentence sentence, int last, List<Edge> edges) {
    this.sentence = sentence;
    this.last = last;
    down = new ArrayList<>(Collections.nCopies(last + 1, List.of()));
    up = new ArrayList<>(down);
    for (Edge edge : edges) {
      if (edge.head() == 0) {
        roots.set(edge.dependent());
      } else {
        add(down, edge.head(), edge);
        add(up, edge.dependent(), edge);
      }
    }
  }

  private static void add(List<List<Edge>> arcs, int node, Edge edge) {
    if (arcs.get(node).isEmpty()) {
      arcs.set(node, new ArrayList<>(4));
    }
    arcs.get(node).add(edge);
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
    return down.get(node);
  }

  /** The arcs from a node's heads, but for the root. */
  List<Edge> up(int node) {
    return up.get(node);
  }

  boolean isRoot(int node) {
    return roots.get(node);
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

  private EmptyNode empty(int node) {
    return sentence.emptyNodes().get(node - sentence.words().size() - 1);
  }
}
