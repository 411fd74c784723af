package dev.stemma.parser.score;

import dev.stemma.parser.Sentence;
import dev.stemma.parser.SurfaceToken;
import dev.stemma.parser.Word;
import dev.stemma.parser.internal.output.TreePair;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One gold sentence with a system's arcs for the same stretch of text, word by word. */
final class SentenceErrors {
  /**
   * A word of either side, or of both.
   *
   * @param word the gold one, if there is one
   * @param isWrong whether it costs LAS anything
   */
  record Row(Node word, @Nullable Node gold, @Nullable Node system, boolean isWrong) {}

  private final List<Row> rows = new ArrayList<>();
  private final Map<Integer, Integer> rowOfGold = new HashMap<>(Map.of(Node.ROOT, TreePair.ROOT));
  private final Map<Integer, Integer> rowOfSystem = new HashMap<>(rowOfGold);

  private final Sentence source;
  private final int number;

  private SentenceErrors(Sentence source, int number) {
    this.source = source;
    this.number = number;
  }

  /** One for each gold sentence. */
  static List<SentenceErrors> of(Scorer scorer) {
    List<SentenceErrors> all = new ArrayList<>();
    scorer.gold().source().forEach(gold -> all.add(new SentenceErrors(gold, all.size() + 1)));
    Matches las = scorer.matches(Metric.LAS);
    Set<Integer> correct = indices(las.correct());
    Set<Integer> counted = indices(las.gold());
    Set<Integer> countedInSystem = indices(las.system());
    Map<Integer, Node> partners = new HashMap<>();
    for (Node node : scorer.system().words()) {
      Node gold = scorer.goldWordAt(node);
      if (scorer.partner(node).isPresent()) {
        partners.put(gold.index(), node);
      } else {
        Row row = new Row(node, null, node, countedInSystem.contains(node.index()));
        all.get(gold.home().sentence()).rows.add(row);
      }
    }
    for (Node gold : scorer.gold().words()) {
      boolean isWrong = counted.contains(gold.index()) && !correct.contains(gold.index());
      Row row = new Row(gold, gold, partners.get(gold.index()), isWrong);
      all.get(gold.home().sentence()).rows.add(row);
    }
    all.forEach(SentenceErrors::order);
    return all;
  }

  private void order() {
    rows.sort(
        Comparator.comparingInt((Row row) -> row.word.token().start())
            .thenComparing(row -> row.gold == null));
    for (int place = 0; place < rows.size(); place++) {
      Row row = rows.get(place);
      if (row.gold != null) {
        rowOfGold.put(row.gold.index(), place);
      }
      if (row.system != null) {
        rowOfSystem.put(row.system.index(), place);
      }
    }
  }

  List<Row> wrong() {
    return rows.stream().filter(Row::isWrong).toList();
  }

  String id() {
    return source.comment("sent_id").orElse("Sentence " + number);
  }

  String text() {
    return SurfaceToken.text(source).strip();
  }

  /** All the words, with every error marked. */
  String svg(String name) {
    return svg(name, _ -> true, Row::isWrong);
  }

  /** The words at and beside the ends of one wrong arc and of the right one. */
  String excerpt(Row error, String name) {
    List<Integer> ends = new ArrayList<>(List.of(rows.indexOf(error)));
    Stream.of(goldHead(error), systemHead(error)).filter(head -> head >= 0).forEach(ends::add);
    return svg(
        name, place -> ends.stream().anyMatch(end -> Math.abs(end - place) <= 1), error::equals);
  }

  /** An arc in words, with its head's distance. */
  static String describe(@Nullable Node node) {
    if (node == null) {
      return "no such word";
    }
    Word word = node.word();
    return switch (node.head()) {
      case Node.NOWHERE -> "no head";
      case Node.ROOT -> word.relation();
      default ->
          "%s of %s (%+d)"
              .formatted(
                  word.relation(),
                  node.home().words().get(word.head() - 1).form(),
                  word.head() - word.id());
    };
  }

  private String svg(String name, IntPredicate isShown, Predicate<Row> isMarked) {
    TreePair pair = new TreePair();
    Map<Integer, Integer> drawnAt = new HashMap<>(Map.of(TreePair.ROOT, TreePair.ROOT));
    for (int place = 0, drawn = 0; place < rows.size(); place++) {
      Row row = rows.get(place);
      if (isShown.test(place)) {
        drawnAt.put(place, drawn++);
        if (row.gold == null) {
          pair.addSystemWord(row.word.word().form());
        } else {
          pair.addGoldWord(row.word.word());
        }
      } else if (place == 0 || isShown.test(place - 1)) {
        drawn++;
        pair.addGap();
      }
    }
    for (int place = 0; place < rows.size(); place++) {
      Row row = rows.get(place);
      Integer dependent = drawnAt.get(place);
      Integer gold = drawnAt.get(goldHead(row));
      if (dependent != null && gold != null) {
        pair.addGoldArc(gold, dependent, row.word.word().relation(), isMarked.test(row));
      }
      if (dependent != null && row.system != null && row.system.head() != Node.NOWHERE) {
        boolean isOutside = systemHead(row) == Node.NOWHERE;
        Integer head = drawnAt.get(isOutside ? TreePair.ROOT : systemHead(row));
        String label = row.system.word().relation() + (isOutside ? " from outside" : "");
        if (head != null) {
          pair.addSystemArc(head, dependent, label, isMarked.test(row));
        }
      }
    }
    return pair.svg(name);
  }

  private int goldHead(Row row) {
    return row.gold == null ? Node.NOWHERE : rowOfGold.getOrDefault(row.gold.head(), Node.NOWHERE);
  }

  private int systemHead(Row row) {
    return row.system == null
        ? Node.NOWHERE
        : rowOfSystem.getOrDefault(row.system.head(), Node.NOWHERE);
  }

  private static Set<Integer> indices(List<Node> nodes) {
    return nodes.stream().map(Node::index).collect(Collectors.toSet());
  }
}
