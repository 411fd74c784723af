package dev.stemma.parser.internal.model;

import dev.stemma.autograd.Losses;
import dev.stemma.autograd.Step;
import dev.stemma.autograd.Var;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.Task;
import dev.stemma.parser.TreeAlgorithm;
import dev.stemma.parser.Word;
import dev.stemma.parser.internal.io.Column;
import dev.stemma.parser.internal.tags.Lexicon;
import dev.stemma.parser.internal.ud.Choice;
import dev.stemma.parser.internal.ud.Draft;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The task of finding labelled trees: its scores, its loss and its decoding. */
final class TreeHead extends Head {
  static final String NAME = "tree";

  private static final int LABELS_TRIED = 8;
  private static final int HEADS_LISTED = 4;
  private static final int LABELS_LISTED = 2;

  private final ArcScorer scorer;
  private final List<String> labels;
  private final int[] rootLabels;
  private final int[] otherLabels;

  TreeHead(int hidden, ModelSettings settings, Labels known) {
    this.scorer = add("", ArcScorer.of(hidden, settings, known.size()));
    this.labels = known.names();
    this.rootLabels = known.candidates(true);
    this.otherLabels = known.candidates(false);
  }

  static @Nullable Head of(int hidden, ModelSettings settings, Lexicon lexicon) {
    Labels known = settings.labels();
    return known == null ? null : new TreeHead(hidden, settings, known);
  }

  @Override
  String name() {
    return NAME;
  }

  @Override
  Task task() {
    return Task.TREE;
  }

  @Override
  Set<Column> columns() {
    return Set.of(Column.HEAD, Column.DEPREL);
  }

  /** The cross-entropy of the gold heads plus that of the gold labels, summed over words. */
  @Override
  Var loss(Words words, List<Sentence> gold) {
    int rows = words.sentences().total();
    int[] heads = new int[rows];
    int[] relations = new int[rows];
    int[] headRows = new int[rows];
    Arrays.fill(heads, Losses.SKIP);
    Arrays.fill(relations, Losses.SKIP);
    for (int s = 0; s < gold.size(); s++) {
      int root = words.sentences().start(s);
      for (Word word : gold.get(s).words()) {
        if (word.head() != Word.NO_HEAD) {
          heads[root + word.id()] = word.head();
          relations[root + word.id()] = labels.indexOf(word.relation());
          headRows[root + word.id()] = root + word.head();
        }
      }
    }
    Var headLoss = scorer.arcs(words).crossEntropySum(heads);
    return headLoss.add(scorer.labels(words, words.allRows(), headRows).crossEntropySum(relations));
  }

  @Override
  Runnable draft(BatchParse batch) {
    if (batch.decoding.overGivenTree()) {
      return () -> {};
    }
    Scored tree = new Scored(batch.words, batch.algorithm);
    batch.revise(tree::bestArc);
    batch.hasTree = true;
    return () -> {
      new BatchRepair(batch, tree).run();
      if (batch.wants(this)) {
        write(batch, tree);
      }
    };
  }

  private static void write(BatchParse batch, Scored tree) {
    boolean withScores = batch.decoding.withScores();
    if (withScores) {
      tree.fetch(batch.words.wordRows().toArray());
    }
    batch
        .sentences()
        .forEach(
            s ->
                batch.results.set(
                    s,
                    tree.attach(
                        batch.results.get(s),
                        batch.rows.start(s),
                        batch.drafts.get(s),
                        withScores)));
  }

  /** What the device gave for a batch. {@code root} is always a sentence's first row. */
  final class Scored {
    private final Words words;
    private final TopScores arcs;
    private final int[] headRows;
    private final TopScores scores;

    private Scored(Words words, TreeAlgorithm algorithm) {
      Step step = words.step();
      this.words = words;
      this.arcs = TopScores.of(step, HEADS_LISTED, scorer.arcs(words).tensor());
      this.headRows = arcs.bestTrees(words.sentences(), algorithm);
      this.scores =
          TopScores.of(
              step, LABELS_LISTED, scorer.labels(words, words.allRows(), headRows).tensor());
      scores.settle(
          words.wordRows(),
          row -> headRows[headRows[row]] == headRows[row] ? rootLabels : otherLabels);
    }

    /** Gets ready for questions about more than the best arc and label of these rows. */
    void fetch(int[] rows) {
      arcs.fetch(IntStream.of(rows));
      scores.fetch(IntStream.of(rows));
    }

    Draft.Node bestArc(Draft.Node node, int row, int root) {
      String label = labels.get(scores.guess(row, candidates(row, root)));
      return new Draft.Node(headRows[row] - root, label, node.tags());
    }

    double arcScore(int row, int head) {
      return arcs.score(row, head);
    }

    /** The best few, the best first. */
    List<Choice<String>> labels(int row, int root) {
      return IntStream.of(candidates(row, root))
          .mapToObj(label -> new Choice<>(labels.get(label), scores.score(row, label)))
          .sorted(Comparator.comparingDouble(choice -> -choice.score()))
          .limit(LABELS_TRIED)
          .toList();
    }

    /** Scores the labels again where heads differ from these, and tells whether any did. */
    boolean moveTo(int[] newHeadRows) {
      int[] moved =
          IntStream.range(0, headRows.length).filter(r -> headRows[r] != newHeadRows[r]).toArray();
      if (moved.length > 0) {
        System.arraycopy(newHeadRows, 0, headRows, 0, headRows.length);
        scores.replaceRows(moved, scoreLabels(moved));
      }
      return moved.length > 0;
    }

    /** Gives a sentence's words the arcs of a draft, and if wished their probabilities. */
    Sentence attach(Sentence sentence, int root, Draft draft, boolean withScores) {
      List<Word> attached = new ArrayList<>();
      for (Word word : sentence.words()) {
        int row = root + word.id();
        Draft.Node node = draft.get(word.id());
        Word result = word.withArc(node.head(), node.label());
        if (withScores) {
          IntStream heads = IntStream.rangeClosed(0, draft.words()).filter(h -> h != word.id());
          IntStream rivals = IntStream.of(candidates(row, root));
          int label = labels.indexOf(node.label());
          result =
              result
                  .withMisc("HeadProb", rounded(arcs.probability(row, node.head(), heads)))
                  .withMisc("LabelProb", rounded(scores.probability(row, label, rivals)));
        }
        attached.add(result);
      }
      return sentence.withWords(attached);
    }

    private int[] candidates(int row, int root) {
      return headRows[row] == root ? rootLabels : otherLabels;
    }

    private ScoreTable scoreLabels(int[] rows) {
      int[] heads = IntStream.of(rows).map(row -> headRows[row]).toArray();
      return ScoreTable.of(scorer.labels(words, rows, heads).tensor());
    }
  }

  private static String rounded(double probability) {
    return String.format(Locale.ROOT, "%.4f", probability);
  }
}
