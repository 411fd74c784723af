package dev.stemma.parser.internal.model;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stemma.autograd.Step;
import dev.stemma.parser.TreeAlgorithm;
import dev.stemma.parser.internal.tags.TagColumn;
import dev.stemma.parser.internal.tags.Tags;
import dev.stemma.parser.internal.tags.Tagsets;
import dev.stemma.parser.internal.tree.BestTree;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions;
import dev.stemma.tensor.Offsets;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Whatever is decoded from short lists is what the whole matrix gives. */
class TopScoresTest {
  private final Device device = Device.open(DeviceOptions.defaults().withName("cpu"));
  private final Step step = Step.inference(device);
  private final Random random = new Random(3);

  @AfterEach
  void close() {
    device.close();
  }

  @ParameterizedTest
  @EnumSource
  void trees(TreeAlgorithm algorithm) {
    Offsets sentences = Offsets.of(step.scope(), random.ints(60, 2, 14).toArray());
    int width = sentences.longest();
    float[] scores = randomScores(sentences.total() * width);

    int[] headRows = lists(2, scores, width).bestTrees(sentences, algorithm);

    for (int s = 0; s < sentences.count(); s++) {
      int root = sentences.start(s);
      int[] heads = BestTree.decode(algorithm, scores, root * width, width, sentences.length(s));
      for (int word = 1; word < heads.length; word++) {
        assertThat(headRows[root + word]).isEqualTo(root + heads[word]);
      }
    }
  }

  @Test
  void theBestOfSomeColumnsAndAnyScore() {
    float[] scores = {5, 4, 1, 2, 0, 1, 9, 8};
    TopScores lists = lists(2, scores, 4);
    int[] candidates = {2, 3};

    lists.settle(IntStream.of(0, 1), _ -> candidates);

    assertThat(lists.guess(0, candidates)).isEqualTo(3);
    assertThat(lists.guess(1, candidates)).isEqualTo(2);
    assertThat(lists.knows(1, 0)).as("a row that was never in doubt").isFalse();
    assertThat(lists.score(1, 1)).isEqualTo(1);
  }

  @Test
  void tagsThatAreSureAreTheBestCombination() {
    List<String> names = List.of("a", "b", "c", "d", "e");
    Supplier<String> any = () -> names.get(random.nextInt(names.size()));
    List<Tags> seen =
        Stream.generate(() -> new Tags(any.get(), any.get(), any.get()))
            .limit(12)
            .distinct()
            .toList();
    TagDecoder decoder = new TagDecoder(new Tagsets(names, names, names, List.of(), seen));
    Map<TagColumn, TopScores> few = new EnumMap<>(TagColumn.class);
    Map<TagColumn, TopScores> all = new EnumMap<>(TagColumn.class);
    int rows = 200;
    for (TagColumn column : TagColumn.values()) {
      float[] scores = randomScores(rows * names.size());
      few.put(column, lists(2, scores, names.size()));
      all.put(column, lists(names.size(), scores, names.size()));
    }

    int[] sure = IntStream.range(0, rows).filter(row -> decoder.best(row, few) != null).toArray();

    assertThat(sure.length).isBetween(10, rows - 10);
    IntStream.of(sure)
        .forEach(row -> assertThat(decoder.best(row, few)).isEqualTo(decoder.best(row, all)));
  }

  private TopScores lists(int length, float[] scores, int columns) {
    return TopScores.listed(step, length, step.scope().of(scores, scores.length / columns, columns))
        .get();
  }

  private float[] randomScores(int count) {
    float[] scores = new float[count];
    IntStream.range(0, count).forEach(i -> scores[i] = random.nextFloat());
    return scores;
  }
}
