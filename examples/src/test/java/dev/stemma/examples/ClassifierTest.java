package dev.stemma.examples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stemma.tensor.Device;
import dev.stemma.tensor.Tensor;
import dev.stemma.transformer.Encoder;
import dev.stemma.transformer.EncoderOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClassifierTest {
  /** Its weights are random, and its pieces are the letters a to w. */
  private static final String TINY_BERT = "../transformer/src/test/resources/encoders/bert";

  private static List<String> lines() {
    RandomGenerator random = new SplittableRandom(1);
    List<String> lines = new ArrayList<>();
    for (int i = 0; i < 48; i++) {
      String letters = List.of("abc", "def", "ghi").get(i % 3);
      lines.add(
          random
              .ints(random.nextInt(2, 6), 0, 3)
              .mapToObj(letter -> letters.substring(letter, letter + 1))
              .collect(Collectors.joining(" ", letters + "\t", "")));
    }

    return lines;
  }

  @Test
  void learnsWhichLettersASentenceIsMadeOf() {
    assertThat(Classifier.run(TINY_BERT, lines(), 0, 3e-3)).isLessThan(0.4);
    assertThat(Classifier.run(TINY_BERT, lines(), 12, 3e-3)).isGreaterThan(0.9);
  }

  @Test
  void soDoesLoraAndItChangesOnlyQueriesAndValues(@TempDir Path folder) {
    assertThat(LoraClassifier.run(TINY_BERT, lines(), 12, 1e-2, folder)).isGreaterThan(0.9);

    try (Device device = Device.open();
        Encoder before = Encoder.load(device, TINY_BERT, EncoderOptions.defaults());
        Encoder after = Encoder.load(device, folder, EncoderOptions.defaults())) {
      Map<String, Tensor> original = before.parameters().valuesByName();
      after
          .parameters()
          .valuesByName()
          .forEach(
              (name, value) ->
                  assertThat(Arrays.equals(value.toArray(), original.get(name).toArray()))
                      .as(name)
                      .isNotEqualTo(name.matches(".*(query|value).weight")));
    }
  }

  @Test
  void staysUnderEightyLines() throws IOException {
    assertThat(Files.readAllLines(Path.of("src/main/java/dev/stemma/examples/Classifier.java")))
        .hasSizeLessThan(80);
  }
}
