package dev.stemma.bench.suites;

import dev.stemma.parser.Sentence;
import dev.stemma.parser.TreeAlgorithm;
import dev.stemma.parser.Word;
import dev.stemma.parser.internal.io.Treebanks;
import dev.stemma.parser.internal.tree.BestTree;
import dev.stemma.transformer.Tokenizer;
import dev.stemma.transformer.internal.hub.Hub;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.DoubleSupplier;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** What runs before and after the network, on one thread, over a treebank's first sentences. */
final class TextCases {
  static final int SENTENCES = 1000;

  private TextCases() {}

  static List<Case> all() {
    return List.of(
        tokenizer("WordPiece", "google-bert/bert-base-cased"),
        tokenizer("byte-level BPE", "FacebookAI/roberta-base"),
        tokenizer("Unigram", "FacebookAI/xlm-roberta-base"),
        trees("MST, best heads are a tree", TreeAlgorithm.MST, true),
        trees("MST, random scores", TreeAlgorithm.MST, false),
        trees("Eisner", TreeAlgorithm.EISNER, false));
  }

  /** Whole lines, which never meet the cache of words. */
  private static Case tokenizer(String name, String encoder) {
    return new Case(
        name,
        Measure.WORDS,
        f -> {
          Tokenizer tokenizer =
              Tokenizer.load(Hub.fromEnvironment().resolveWithoutWeights(encoder));
          List<Sentence> sentences = sentences(f);
          List<String> lines = sentences.stream().map(s -> String.join(" ", s.forms())).toList();
          int[][] ids = new int[lines.size()][];
          f.checkWith(
              () -> {
                for (int i = 0; i < ids.length; i++) {
                  int words = sentences.get(i).words().size();
                  Fixture.require(
                      ids[i].length >= words, ids[i].length + " pieces", words + " or more");
                }
              });
          return counting(sentences, () -> Arrays.setAll(ids, i -> tokenizer.encode(lines.get(i))));
        });
  }

  private static Case trees(String name, TreeAlgorithm algorithm, boolean goldIsBest) {
    return new Case(
        name,
        Measure.WORDS,
        f -> {
          List<Sentence> sentences = sentences(f);
          Random random = new Random(1);
          List<float[]> scores =
              sentences.stream().map(s -> scores(s, goldIsBest, random)).toList();
          int[][] heads = new int[sentences.size()][];
          IntFunction<int[]> decode =
              i -> {
                int length = sentences.get(i).words().size() + 1;
                return BestTree.decode(algorithm, scores.get(i), 0, length, length);
              };
          f.checkWith(
              () ->
                  IntStream.range(0, heads.length)
                      .forEach(i -> requireGood(heads[i], scores.get(i))));
          return counting(sentences, () -> Arrays.setAll(heads, decode));
        });
  }

  /** Every word reaches the root, and the tree is no worse than a chain from left to right. */
  private static void requireGood(int[] heads, float[] scores) {
    int length = (int) Math.sqrt(scores.length);
    double overChain = 0;
    for (int word = 1; word < length; word++) {
      int above = word;
      for (int steps = 0; steps < length && above != 0; steps++) {
        above = heads[above];
      }
      Fixture.require(above == 0, "a cycle", "a tree");
      overChain += scores[word * length + heads[word]] - scores[word * length + word - 1];
    }
    Fixture.require(overChain >= -1e-4, "a poor tree", "the best");
  }

  private static float[] scores(Sentence sentence, boolean goldIsBest, Random random) {
    int length = sentence.words().size() + 1;
    float[] scores = new float[length * length];
    for (int i = 0; i < scores.length; i++) {
      scores[i] = random.nextFloat();
    }
    for (Word word : sentence.words()) {
      if (goldIsBest && word.head() != Word.NO_HEAD) {
        scores[word.id() * length + word.head()] = 1;
      }
    }
    return scores;
  }

  private static List<Sentence> sentences(Fixture f) {
    return Treebanks.read(List.of(f.settings.treebank()), null).stream().limit(SENTENCES).toList();
  }

  private static DoubleSupplier counting(List<Sentence> sentences, Runnable call) {
    int words = sentences.stream().mapToInt(sentence -> sentence.words().size()).sum();
    return () -> {
      call.run();
      return words;
    };
  }
}
