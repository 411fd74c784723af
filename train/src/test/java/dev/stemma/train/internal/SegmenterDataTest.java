package dev.stemma.train.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stemma.parser.Parser;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.Task;
import dev.stemma.tensor.DeviceOptions;
import dev.stemma.train.Training;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** No shape settles these marks: the words are short, and none has a capital. */
class SegmenterDataTest {
  private static final List<String> WORDS = List.of("ka", "lo", "mi", "nu", "pe");

  @TempDir Path temp;

  @ParameterizedTest
  @CsvSource({"true, SpaceAfter=No, ''", "false, _, ''", "false, _, ' '"})
  void aTreebankWithOddCommentsOrSpacingTeachesAGoodSegmenter(
      boolean newpar, String misc, String gap) throws IOException {
    SplittableRandom random = new SplittableRandom(1);
    StringBuilder treebank = new StringBuilder();
    for (int s = 0; s < 100; s++) {
      List<String> w = random.ints(3, 0, WORDS.size()).mapToObj(WORDS::get).toList();
      treebank.append(newpar ? "# newpar\n" : "");
      treebank.append(
          "# text = %s%s: %s %s%s!\n".formatted(w.get(0), gap, w.get(1), w.get(2), gap));
      List<String> forms = List.of(w.get(0), ":", w.get(1), w.get(2), "!");
      for (int i = 0; i < forms.size(); i++) {
        treebank.append(
            "%d\t%s\t_\t_\t_\t_\t_\t_\t_\t%s\n"
                .formatted(i + 1, forms.get(i), i % 3 == 0 ? misc : "_"));
      }
      treebank.append('\n');
    }
    DeviceOptions cpu = DeviceOptions.defaults().withName("cpu");
    Training.fromEncoder("none")
        .data(Files.writeString(temp.resolve("train.conllu"), treebank))
        .tasks(Task.SEGMENT)
        .maxSteps(25)
        .device(cpu)
        .build()
        .run(temp.resolve("model"));

    try (Parser parser = Parser.load(temp.resolve("model"), cpu)) {
      assertThat(parser.parse("mi: ka pe! nu: lo lo!"))
          .map(Sentence::forms)
          .containsExactly(
              List.of("mi", ":", "ka", "pe", "!"), List.of("nu", ":", "lo", "lo", "!"));
    }
  }
}
