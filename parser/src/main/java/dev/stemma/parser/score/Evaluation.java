package dev.stemma.parser.score;

import dev.stemma.parser.Sentence;
import dev.stemma.parser.internal.io.Item;
import dev.stemma.parser.internal.io.Treebanks;
import dev.stemma.tensor.InvalidInputException;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A system's parse laid against the gold one, to see where it errs. It holds both in memory.
 *
 * {@snippet :
 * Evaluation run = Evaluation.of(Path.of("gold.conllu"), Path.of("parsed.conllu"));
 * run.by(Grouping.LABEL).table().forEach(System.out::println);
 * }
 */
public final class Evaluation {
  private final Scorer scorer;
  private final Scores scores;
  private final String goldName;
  private final String name;
  private @Nullable List<SentenceErrors> errors;

  private Evaluation(Scorer scorer, String goldName, String name) {
    this.scorer = scorer;
    this.scores = scorer.scores();
    this.goldName = goldName;
    this.name = name;
  }

  /**
   * Reads two files of trees in UTF-8, and scores them as the official scorer does.
   *
   * @throws InvalidInputException if a file is malformed or the texts differ
   */
  public static Evaluation of(Path gold, Path system) {
    return ofEach(gold, List.of(system), null, Scorer.Options.OFFICIAL).getFirst();
  }

  /** As {@link #of(Path, Path)}, for sentences in memory. */
  public static Evaluation of(List<Sentence> gold, List<Sentence> system, Scorer.Options options) {
    return new Evaluation(Scorer.of(gold, system, options), "gold", "system");
  }

  /** As {@link #of(Path, Path)} for each system. Without an encoding the files are UTF-8. */
  public static List<Evaluation> ofEach(
      Path gold, List<Path> systems, @Nullable Charset charset, Scorer.Options options) {
    List<Item.Found> golds = Treebanks.readTrees(gold, charset);
    List<Evaluation> each = new ArrayList<>();
    for (Path system : systems) {
      Scorer scorer = Scorer.ofFiles(golds, Treebanks.readTrees(system, charset), options);
      each.add(new Evaluation(scorer, gold.toString(), system.toString()));
    }
    return List.copyOf(each);
  }

  /** Returns the official metrics. */
  public Scores scores() {
    return scores;
  }

  /** Splits a metric into groups, each counted as the metric is, under the same options. */
  public Breakdown by(Grouping grouping) {
    Function<Node, String> ofGold =
        switch (grouping) {
          case LABEL -> node -> scorer.label(node.word());
          case TAG, UPOS -> node -> node.word().upos();
          case ARC_LENGTH -> node -> Lengths.ofArc(node.word());
          case SENTENCE_LENGTH -> node -> Lengths.ofSentence(node.home().words().size());
        };
    Function<Node, Node> standIn =
        switch (grouping) {
          case LABEL, UPOS -> node -> node;
          case TAG -> node -> scorer.partner(node).orElse(node);
          // Where the tokens differ, the same arc may span another number of words.
          case ARC_LENGTH ->
              node -> scorer.partner(node).filter(gold -> scorer.sameHead(gold, node)).orElse(node);
          case SENTENCE_LENGTH -> scorer::goldWordAt;
        };
    Metric metric = grouping.metric();
    return new Breakdown(
        grouping,
        scorer.matches(metric).groupBy(ofGold, standIn.andThen(ofGold)),
        scores.isCopied(metric));
  }

  /** Counts the wrong labels on the aligned words that LAS counts. */
  public Confusions confusions() {
    Map<List<String>, Confusions.Row> rows = new HashMap<>();
    for (Node system : scorer.matches(Metric.LAS).system()) {
      Node gold = scorer.partner(system).orElse(system);
      String right = scorer.label(gold.word());
      String given = scorer.label(system.word());
      if (!right.equals(given)) {
        rows.merge(
            List.of(right, given),
            new Confusions.Row(right, given, 1, scorer.sameHead(gold, system) ? 1 : 0),
            (a, b) ->
                new Confusions.Row(
                    right, given, a.count() + b.count(), a.withRightHead() + b.withRightHead()));
      }
    }
    return new Confusions(
        rows.values().stream()
            .sorted(
                Comparator.comparingInt((Confusions.Row row) -> -row.count())
                    .thenComparing(Confusions.Row::gold)
                    .thenComparing(Confusions.Row::system))
            .toList());
  }

  /** A metric's counts in each gold sentence, to which the system's items go by their place. */
  List<Counts> bySentence(Metric metric) {
    Map<Integer, Counts> counts =
        scorer
            .matches(metric)
            .groupBy(
                gold -> gold.home().sentence(), node -> scorer.goldWordAt(node).home().sentence());
    List<Counts> each = new ArrayList<>();
    for (int sentence = 0; sentence < sentences(); sentence++) {
      each.add(counts.getOrDefault(sentence, new Counts(0, 0, 0)));
    }
    return each;
  }

  /** For each gold sentence. */
  synchronized List<SentenceErrors> errors() {
    errors = errors == null ? SentenceErrors.of(scorer) : errors;
    return errors;
  }

  int sentences() {
    return scorer.gold().sentences().size();
  }

  Scorer scorer() {
    return scorer;
  }

  String goldName() {
    return goldName;
  }

  String name() {
    return name;
  }
}
