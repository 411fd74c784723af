package dev.stemma.parser.internal.graph;

import dev.stemma.parser.EmptyNode;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.Word;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * A sentence's DEPS column as a list of edges. Node 0 is the root, words have their ids, and the
 * empty nodes follow the last word.
 */
public record Graph(Sentence sentence, List<Edge> edges) {
  private static final Pattern ARC = Pattern.compile("(\\d+(?:\\.\\d+)?):(.+)");
  private static final String ABSENT = "_";

  /** Leaves out what {@link #fault} would name. */
  public static Graph of(Sentence sentence) {
    List<String> ids = ids(sentence);
    Map<String, Integer> nodes = new HashMap<>();
    ids.forEach(id -> nodes.put(id, nodes.size()));
    List<Edge> edges = new ArrayList<>();
    for (int node = 1; node < ids.size(); node++) {
      for (String item : column(sentence, node).split("\\|", -1)) {
        Matcher arc = ARC.matcher(item);
        Integer head = arc.matches() ? nodes.get(arc.group(1)) : null;
        if (head != null) {
          edges.add(new Edge(head, node, arc.group(2)));
        }
      }
    }
    return new Graph(sentence, edges);
  }

  /** CoNLL-X has a bare number in this column, which is no graph. */
  public static boolean isIn(Sentence sentence) {
    return sentence.words().stream().anyMatch(word -> word.dependencies().contains(":"));
  }

  /** The first word with an item in DEPS that is not an arc from a node of the sentence. */
  public static Optional<Word> fault(Sentence sentence) {
    int[] arcs = new int[1 + sentence.words().size() + sentence.emptyNodes().size()];
    of(sentence).edges.forEach(edge -> arcs[edge.dependent()]++);
    return sentence.words().stream()
        .filter(word -> word.dependencies().contains(":"))
        .filter(word -> arcs[word.id()] < word.dependencies().split("\\|", -1).length)
        .findFirst();
  }

  public int words() {
    return sentence.words().size();
  }

  /** A node's ID in CoNLL-U, such as {@code 3} or {@code 3.1}. */
  public String id(int node) {
    return id(sentence, node);
  }

  /** The sentence, with these edges in its DEPS column. */
  public Sentence written() {
    List<Edge> inOrder = new ArrayList<>(edges);
    inOrder.sort(
        Comparator.comparingInt(Edge::dependent)
            .thenComparingLong(edge -> order(edge.head()))
            .thenComparing(Edge::label));
    String[] columns = new String[1 + words() + sentence.emptyNodes().size()];
    Arrays.fill(columns, ABSENT);
    Edge last = new Edge(0, 0, ABSENT);
    for (Edge edge : inOrder) {
      if (!edge.equals(last)) {
        String before = last.dependent() == edge.dependent() ? columns[edge.dependent()] + "|" : "";
        columns[edge.dependent()] = before + id(edge.head()) + ":" + edge.label();
      }
      last = edge;
    }
    List<Word> words = new ArrayList<>();
    for (Word w : sentence.words()) {
      String arcs = columns[w.id()];
      words.add(
          new Word(
              w.id(),
              w.form(),
              w.lemma(),
              w.upos(),
              w.xpos(),
              w.features(),
              w.head(),
              w.relation(),
              arcs,
              w.misc()));
    }
    List<EmptyNode> nodes = new ArrayList<>();
    for (EmptyNode n : sentence.emptyNodes()) {
      String arcs = columns[words() + 1 + nodes.size()];
      nodes.add(
          new EmptyNode(
              n.after(),
              n.index(),
              n.form(),
              n.lemma(),
              n.upos(),
              n.xpos(),
              n.features(),
              arcs,
              n.misc()));
    }
    return new Sentence(sentence.comments(), words, sentence.multiwordTokens(), nodes);
  }

  /** Rises along the sentence, through words and empty nodes alike. */
  public long order(int node) {
    if (node <= words()) {
      return (long) node << Integer.SIZE;
    }
    EmptyNode empty = sentence.emptyNodes().get(node - words() - 1);
    return order(empty.after()) + empty.index();
  }

  private static List<String> ids(Sentence sentence) {
    return IntStream.rangeClosed(0, sentence.words().size() + sentence.emptyNodes().size())
        .mapToObj(node -> id(sentence, node))
        .toList();
  }

  private static String id(Sentence sentence, int node) {
    if (node <= sentence.words().size()) {
      return Integer.toString(node);
    }
    EmptyNode empty = sentence.emptyNodes().get(node - sentence.words().size() - 1);
    return empty.after() + "." + empty.index();
  }

  private static String column(Sentence sentence, int node) {
    int words = sentence.words().size();
    return node <= words
        ? sentence.words().get(node - 1).dependencies()
        : sentence.emptyNodes().get(node - words - 1).dependencies();
  }
}
