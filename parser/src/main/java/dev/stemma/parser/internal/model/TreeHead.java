package dev.stemma.parser.internal.model;

import dev.stemma.autograd.Elementwise;
import dev.stemma.autograd.Losses;
import dev.stemma.autograd.Step;
import dev.stemma.nn.Names;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.TreeAlgorithm;
import dev.stemma.parser.Word;
import dev.stemma.tensor.Offsets;
import dev.stemma.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The task of finding labelled trees: its scores, its loss and its decoding. */
final class TreeHead {
  static final String NAME = "tree";

  private final ArcScorer scorer;
  private final List<String> labels;
  private final int[] rootLabels;
  private final int[] otherLabels;

  TreeHead(Names names, int hidden, ModelSettings settings, Labels known) {
    this.scorer = ArcScorer.of(names, hidden, settings, known.size());
    this.labels = known.names();
    this.rootLabels = known.candidates(true);
    this.otherLabels = known.candidates(false);
  }

  /** The cross-entropy of the gold heads plus that of the gold labels, summed over words. */
  Tensor loss(Step step, Words words, List<Sentence> gold) {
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
    return Elementwise.add(
        step,
        Losses.crossEntropy(step, scorer.arcs(step, words), heads),
        Losses.crossEntropy(
            step, scorer.labels(step, words, words.allRows(), headRows), relations));
  }

  ScoreTable scoreArcs(Step step, Words words) {
    return new ScoreTable(scorer.arcs(step, words));
  }

  /** The row of each word's head in the best trees. A root's own entry points at itself. */
  static int[] decodeHeads(ScoreTable arcs, Offsets sentences, TreeAlgorithm algorithm) {
    int[] headRows = new int[sentences.total()];
    for (int s = 0; s < sentences.count(); s++) {
      int root = sentences.start(s);
      int[] heads = arcs.bestTree(algorithm, root, sentences.length(s));
      for (int position = 0; position < heads.length; position++) {
        headRows[root + position] = root + Math.max(0, heads[position]);
      }
    }
    return headRows;
  }

  ScoreTable scoreLabels(Step step, Words words, int[] headRows) {
    return new ScoreTable(scorer.labels(step, words, words.allRows(), headRows));
  }

  /**
   * Gives a sentence's words their heads and their best labels.
   *
   * @param root the sentence's first row
   * @param arcs if given, the words get probabilities too
   */
  Sentence attach(
      Sentence sentence, int root, int[] headRows, ScoreTable scores, @Nullable ScoreTable arcs) {
    List<Word> attached = new ArrayList<>();
    for (Word word : sentence.words()) {
      int row = root + word.id();
      int head = headRows[row] - root;
      int[] candidates = head == 0 ? rootLabels : otherLabels;
      int label = scores.best(row, candidates);
      Word result = word.withArc(head, labels.get(label));
      if (arcs != null) {
        IntStream heads =
            IntStream.rangeClosed(0, sentence.words().size()).filter(other -> other != word.id());
        result =
            result
                .withMisc("HeadProb", rounded(arcs.probability(row, head, heads)))
                .withMisc(
                    "LabelProb", rounded(scores.probability(row, label, IntStream.of(candidates))));
      }
      attached.add(result);
    }
    return sentence.withWords(attached);
  }

  private static String rounded(double probability) {
    return String.format(Locale.ROOT, "%.4f", probability);
  }
}
