package dev.stemma.parser.internal.tree;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stemma.parser.TreeAlgorithm;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class TreeAlgorithmTest {
  private static final int OFFSET = 3;
  private static final float[] WILD = {
    Float.NaN,
    Float.POSITIVE_INFINITY,
    Float.NEGATIVE_INFINITY,
    Float.MAX_VALUE,
    -Float.MAX_VALUE,
    0,
    1
  };

  private final Random random = new Random(1);

  @ParameterizedTest
  @CsvSource({"1, 1, 1", "2, 2, 2", "3, 9, 7", "4, 64, 30", "5, 625, 143", "6, 7776, 728"})
  void findsTheBestOfAllEnumeratedTrees(int words, int treeCount, int projectiveCount) {
    List<int[]> trees = allTrees(words);
    List<int[]> projective = trees.stream().filter(TreeAlgorithmTest::isProjective).toList();
    assertThat(trees).hasSize(treeCount);
    assertThat(projective).hasSize(projectiveCount);
    for (int trial = 0; trial < 400; trial++) {
      float[] scores = scores(words + 1, trial % 4);
      assertBest(TreeAlgorithm.MST, scores, trees);
      assertBest(TreeAlgorithm.EISNER, scores, projective);
    }
  }

  @ParameterizedTest
  @EnumSource
  void givesATreeWhateverTheScores(TreeAlgorithm algorithm) {
    for (int trial = 0; trial < 2_000; trial++) {
      int length = random.nextInt(2, 14);
      int kinds = random.nextInt(1, WILD.length + 1);
      float[] scores = new float[length * length];
      for (int i = 0; i < scores.length; i++) {
        scores[i] = WILD[random.nextInt(kinds)];
      }
      assertThat(BestTree.decode(algorithm, scores, 0, length, length))
          .hasSize(length)
          .matches(TreeAlgorithmTest::isTree);
    }
  }

  /** Each word prefers the root, then its left neighbour: the deepest tree, and nested cycles. */
  @ParameterizedTest
  @EnumSource
  void decodesAChainOfTwoThousandWords(TreeAlgorithm algorithm) {
    int length = 2_001;
    float[] scores = new float[length * length];
    for (int d = 1; d < length; d++) {
      scores[d * length + d - 1] = 1;
      scores[d * length] = 2;
    }
    assertThat(BestTree.decode(algorithm, scores, 0, length, length))
        .isEqualTo(IntStream.range(-1, length - 1).toArray());
  }

  /** Kinds: plain, full of ties, favouring the root, and with forbidden arcs. */
  private float[] scores(int length, int kind) {
    float[] scores = new float[OFFSET + length * (length + 1)];
    Arrays.fill(scores, Float.NaN);
    for (int d = 1; d < length; d++) {
      for (int h = 0; h < length; h++) {
        float score = (float) random.nextGaussian();
        scores[OFFSET + d * (length + 1) + h] =
            switch (kind) {
              case 0 -> score;
              case 1 -> Math.signum(score);
              case 2 -> h == 0 ? score + 5 : score;
              default -> random.nextInt(3) == 0 ? Float.NEGATIVE_INFINITY : score;
            };
      }
    }
    return scores;
  }

  private static void assertBest(TreeAlgorithm algorithm, float[] scores, List<int[]> trees) {
    int length = trees.getFirst().length;
    int[] found = BestTree.decode(algorithm, scores, OFFSET, length + 1, length);
    assertThat(trees.stream().anyMatch(tree -> Arrays.equals(tree, found))).isTrue();
    double best = trees.stream().mapToDouble(tree -> total(scores, tree)).max().orElseThrow();
    assertThat(total(scores, found)).isGreaterThanOrEqualTo(best - 1e-9);
  }

  private static double total(float[] scores, int[] heads) {
    double sum = 0;
    for (int d = 1; d < heads.length; d++) {
      sum += scores[OFFSET + d * (heads.length + 1) + heads[d]];
    }
    return sum;
  }

  private static List<int[]> allTrees(int words) {
    List<int[]> trees = new ArrayList<>();
    for (int code = 0; code < Math.pow(words + 1, words); code++) {
      int[] heads = new int[words + 1];
      heads[0] = -1;
      for (int d = 1, rest = code; d <= words; d++, rest /= words + 1) {
        heads[d] = rest % (words + 1);
      }
      if (isTree(heads)) {
        trees.add(heads);
      }
    }
    return trees;
  }

  private static boolean isTree(int[] heads) {
    return heads[0] == -1
        && Arrays.stream(heads).filter(head -> head == 0).count() == 1
        && IntStream.range(1, heads.length).allMatch(word -> dominates(heads, 0, word));
  }

  private static boolean isProjective(int[] heads) {
    return IntStream.range(1, heads.length)
        .allMatch(
            d ->
                IntStream.range(Math.min(d, heads[d]) + 1, Math.max(d, heads[d]))
                    .allMatch(between -> dominates(heads, heads[d], between)));
  }

  private static boolean dominates(int[] heads, int ancestor, int word) {
    return IntStream.iterate(word, node -> node >= 0, node -> heads[node])
        .limit(heads.length)
        .anyMatch(node -> node == ancestor);
  }
}
