package dev.stemma.parser.internal.graph;

import dev.stemma.parser.Word;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Takes the words out of enhanced labels, so that {@code obl:in} becomes {@code obl:[case]}, and
 * puts them back (after Grünewald and Friedrich, 2020).
 */
public final class Placeholders {
  private static final String LETTERS = "[\\p{Ll}\\p{Lm}\\p{Lo}\\p{M}]+";
  private static final Pattern VALID_WORD = Pattern.compile(LETTERS + "(?:_" + LETTERS + "){0,9}");
  private static final Pattern CASE_FEATURE = Pattern.compile("(?:^|\\|)Case=([A-Za-z]+)(?:\\||$)");

  /** Where a part of a label comes from. */
  private enum Source {
    /** The dependent's morphological case. */
    MORPH,
    /** The lemma of its last dependent of that name, with that one's {@code fixed} words. */
    CC,
    CASE,
    MARK,
    /** The preposition of the relative pronoun that refers to it: "the house in which". */
    REF;

    final String relation = name().toLowerCase(Locale.ROOT);
    final String placeholder = "[" + relation + "]";
  }

  private final Graph graph;
  private final List<List<Edge>> below = new ArrayList<>();
  private final List<List<Edge>> above = new ArrayList<>();

  private Placeholders(Graph graph) {
    this.graph = graph;
    for (int node = 0; node <= graph.words() + graph.sentence().emptyNodes().size(); node++) {
      below.add(new ArrayList<>());
      above.add(new ArrayList<>());
    }
    List<Edge> inOrder = new ArrayList<>(graph.edges());
    inOrder.sort(Comparator.comparingLong(edge -> graph.order(edge.dependent())));
    for (Edge edge : inOrder) {
      below.get(edge.head()).add(edge);
      above.get(edge.dependent()).add(edge);
    }
  }

  /** A part that no placeholder would bring back stays as it is. */
  public static Graph strip(Graph graph) {
    return new Placeholders(graph).rewritten(Placeholders::stripped);
  }

  /** A placeholder with nothing valid to fill it is dropped. */
  public static Graph fill(Graph graph) {
    return new Placeholders(graph).rewritten(Placeholders::filled);
  }

  private interface Rewrite {
    Optional<String> of(Placeholders context, Edge edge, String part);
  }

  private Graph rewritten(Rewrite rewrite) {
    List<Edge> edges = new ArrayList<>();
    for (Edge edge : graph.edges()) {
      if (edge.label().indexOf(':') < 0) {
        edges.add(edge);
        continue;
      }
      String[] parts = edge.label().split(":", -1);
      StringBuilder label = new StringBuilder(parts[0]);
      for (int i = 1; i < parts.length; i++) {
        rewrite.of(this, edge, parts[i]).ifPresent(part -> label.append(':').append(part));
      }
      edges.add(edge.withLabel(label.toString()));
    }
    return new Graph(graph.sentence(), edges);
  }

  private Optional<String> stripped(Edge edge, String part) {
    return Stream.of(Source.values())
        .filter(source -> value(source, edge).filter(part::equals).isPresent())
        .findFirst()
        .map(source -> source.placeholder)
        .or(() -> Optional.of(part));
  }

  private Optional<String> filled(Edge edge, String part) {
    for (Source source : Source.values()) {
      if (source.placeholder.equals(part)) {
        return value(source, edge);
      }
    }
    return Optional.of(part);
  }

  private Optional<String> value(Source source, Edge edge) {
    int node = edge.dependent();
    return switch (source) {
      case MORPH -> morphologicalCase(node);
      case CC -> conjunction(edge).flatMap(this::spelling);
      case CASE, MARK -> marker(node, source.relation).flatMap(this::spelling);
      case REF ->
          last(node, "ref").flatMap(pronoun -> last(pronoun, "case")).flatMap(this::spelling);
    };
  }

  private Optional<String> morphologicalCase(int node) {
    Matcher feature = CASE_FEATURE.matcher(word(node).map(Word::features).orElse(""));
    return feature.find()
        ? Optional.of(feature.group(1).toLowerCase(Locale.ROOT))
        : Optional.empty();
  }

  /** A conjunct without a marker has that of the first one: "in Rome and Paris". */
  private Optional<Integer> marker(int node, String relation) {
    return last(node, relation)
        .or(
            () ->
                edges(above, node, "conj")
                    .flatMap(conj -> last(conj.head(), relation).stream())
                    .findFirst());
  }

  /**
   * A conjunct without a conjunction has the next one's, or else an earlier one's: "A, B and C".
   */
  private Optional<Integer> conjunction(Edge edge) {
    long place = graph.order(edge.dependent());
    return last(edge.dependent(), "cc")
        .or(
            () ->
                edges(below, edge.head(), "conj")
                    .map(Edge::dependent)
                    .sorted(Comparator.comparing(sister -> graph.order(sister) < place))
                    .flatMap(sister -> last(sister, "cc").stream())
                    .findFirst());
  }

  private Optional<Integer> last(int head, String relation) {
    return edges(below, head, relation).map(Edge::dependent).reduce((_, later) -> later);
  }

  private Optional<String> spelling(int marker) {
    String joined =
        Stream.concat(Stream.of(marker), edges(below, marker, "fixed").map(Edge::dependent))
            .flatMap(node -> word(node).stream())
            .map(word -> word.lemma().equals("_") ? word.form() : word.lemma())
            .collect(Collectors.joining("_"))
            .toLowerCase(Locale.ROOT);
    return Optional.of(joined).filter(VALID_WORD.asMatchPredicate());
  }

  private Optional<Word> word(int node) {
    return node > graph.words()
        ? Optional.empty()
        : Optional.of(graph.sentence().words().get(node - 1));
  }

  private static Stream<Edge> edges(List<List<Edge>> index, int node, String relation) {
    return index.get(node).stream().filter(edge -> edge.is(relation));
  }
}
