package dev.stemma.parser.score;

import dev.stemma.parser.Word;
import dev.stemma.parser.internal.output.TreePair;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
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

  SentenceErrors(Scorer scorer, int sentence) {
    Matches las = scorer.matches(Metric.LAS);
    Set<Integer> correct = indices(las.correct());
    Set<Integer> counted = indices(las.gold());
    Set<Integer> countedInSystem = indices(las.system());
    Map<Integer, Node> partners = new HashMap<>();
    for (Node node : scorer.system().words()) {
      Node gold = scorer.goldWordAt(node);
      if (gold.home().sentence() != sentence) {
        continue;
      }
      if (scorer.partner(node).isPresent()) {
        partners.put(gold.index(), node);
      } else {
        rows.add(new Row(node, null, node, countedInSystem.contains(node.index())));
      }
    }
    for (Node gold : scorer.gold().words()) {
      if (gold.home().sentence() == sentence) {
        boolean isWrong = counted.contains(gold.index()) && !correct.contains(gold.index());
        rows.add(new Row(gold, gold, partners.get(gold.index()), isWrong));
      }
    }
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

  String svg(String name) {
    TreePair pair = new TreePair();
    for (int place = 0; place < rows.size(); place++) {
      Row row = rows.get(place);
      Word word = row.word.word();
      if (row.gold == null) {
        pair.addSystemWord(word.form());
      } else {
        pair.addGoldWord(word);
        Integer head = rowOfGold.get(row.gold.head());
        if (head != null) {
          pair.addGoldArc(head, place, word.relation(), row.isWrong);
        }
      }
      if (row.system != null && row.system.head() != Node.NOWHERE) {
        Integer head = rowOfSystem.get(row.system.head());
        String label = row.system.word().relation() + (head == null ? " from outside" : "");
        pair.addSystemArc(head == null ? TreePair.ROOT : head, place, label, row.isWrong);
      }
    }
    return pair.svg(name);
  }

  private static Set<Integer> indices(List<Node> nodes) {
    return nodes.stream().map(Node::index).collect(Collectors.toSet());
  }
}
