package dev.stemma.parser.internal.output;

import dev.stemma.parser.EmptyNode;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.Word;
import dev.stemma.parser.internal.graph.Graph;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What is drawn of a sentence, with all its text made {@linkplain Glyphs#visible visible}.
 *
 * @param nodes the words and the empty nodes, in their order
 * @param basic the tree's arcs, as far as there are any
 */
record Diagram(String caption, List<Node> nodes, List<Arc> basic, List<Arc> enhanced) {
  /** The head of an arc from the root. */
  static final int ROOT = -1;

  private static final Pattern MARK = Pattern.compile("(?:^|\\|)Match=([^|]+)");

  /** A tag with no value is empty, and so is the mark of a node that no search has found. */
  record Node(String id, String form, String tag, boolean isEmpty, String mark) {
    static Node of(Word word) {
      return new Node(
          Integer.toString(word.id()),
          Glyphs.visible(word.form()),
          shown(word.upos()),
          false,
          markIn(word.misc()));
    }
  }

  /** Its ends are places in {@link #nodes}. */
  record Arc(int head, int dependent, String label, @Nullable Confidence confidence) {
    boolean isDoubtful() {
      return confidence != null && confidence.isDoubtful();
    }

    /** This arc, whatever its probability. */
    Arc bare() {
      return new Arc(head, dependent, label, null);
    }
  }

  static Diagram of(Sentence sentence) {
    Graph graph = Graph.of(sentence);
    int[] places = new int[1 + graph.words() + sentence.emptyNodes().size()];
    places[0] = ROOT;
    List<Node> nodes = new ArrayList<>();
    IntStream.range(1, places.length)
        .boxed()
        .sorted(Comparator.comparingLong(graph::order))
        .forEachOrdered(
            number -> {
              places[number] = nodes.size();
              nodes.add(node(graph, number));
            });
    List<Arc> basic =
        sentence.words().stream()
            .filter(w -> w.head() != Word.NO_HEAD && w.head() <= graph.words())
            .map(
                w ->
                    new Arc(
                        places[w.head()], places[w.id()], shown(w.relation()), Confidence.of(w)))
            .toList();
    List<Arc> enhanced =
        graph.edges().stream()
            .distinct()
            .map(e -> new Arc(places[e.head()], places[e.dependent()], shown(e.label()), null))
            .toList();
    String id = sentence.comment("sent_id").map(value -> "[" + value + "] ").orElse("");
    return new Diagram(Glyphs.visible(id + sentence.text()), nodes, basic, enhanced);
  }

  /** The enhanced arcs that the tree lacks, or labels otherwise. */
  List<Arc> added() {
    Set<Arc> tree = basic.stream().map(Arc::bare).collect(Collectors.toSet());
    return enhanced.stream().filter(arc -> !tree.contains(arc)).toList();
  }

  private static Node node(Graph graph, int number) {
    if (number <= graph.words()) {
      return Node.of(graph.sentence().words().get(number - 1));
    }
    EmptyNode empty = graph.sentence().emptyNodes().get(number - graph.words() - 1);
    String form = empty.form().equals("_") ? "∅" : Glyphs.visible(empty.form());
    return new Node(graph.id(number), form, shown(empty.upos()), true, markIn(empty.misc()));
  }

  private static String markIn(String misc) {
    Matcher mark = MARK.matcher(misc);
    return mark.find() ? Glyphs.visible(mark.group(1)) : "";
  }

  private static String shown(String column) {
    return column.equals("_") ? "" : Glyphs.visible(column);
  }
}
