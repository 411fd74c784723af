package dev.stemma.examples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stemma.tensor.Device;
import dev.stemma.transformer.task.MaskedLanguageModel;
import dev.stemma.transformer.task.TextClassifier;
import dev.stemma.transformer.task.TokenClassifier;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The examples on the training loop learn, and what they save is what they learned. */
class FineTuningTest {
  /** Its weights are random, and its pieces are the letters a to w. */
  private static final String TINY_BERT = "../transformer/src/test/resources/encoders/bert";

  @TempDir Path folder;

  @Test
  void theClassifierLearnsTwoTexts() throws IOException {
    TrainClassifier.main(arguments("a b\tearly\nv w\tlate\n".repeat(1_600)));

    try (Device device = Device.open();
        var model = TextClassifier.load(device, folder.resolve("run/model").toString())) {
      assertThat(model.classify(List.of("a b", "v w")))
          .map(ranked -> ranked.getFirst().label())
          .containsExactly("early", "late");

      model.save(folder.resolve("run")); // A run's folder may take its model.
      try (var again = TextClassifier.load(device, folder.resolve("run").toString())) {
        assertThat(again.logits("a b")).isEqualTo(model.logits("a b"));
      }
    }
  }

  @Test
  void theTaggerLearnsAName() throws IOException {
    TrainTagger.main(arguments("# A comment\n1\ta\tO\n2\tv\tB-PER\n3\tw\tI-PER\n\n".repeat(1_600)));

    try (Device device = Device.open();
        var model = TokenClassifier.load(device, folder.resolve("run/model").toString())) {
      assertThat(model.entities("a v w"))
          .map(entity -> entity.label() + " " + entity.text())
          .containsExactly("PER v w");
    }
  }

  @Test
  void aBertFromNothingLearnsWhichWordsGoTogether() throws IOException {
    String[] usual = arguments("Cats purr\nDogs bark\n".repeat(500));
    PretrainBert.main(new String[] {usual[1], "60", usual[3]});

    try (Device device = Device.open();
        var model = MaskedLanguageModel.load(device, folder.resolve("run/model").toString())) {
      assertThat(model.fill("Cats [MASK]").getFirst().label()).isEqualTo("purr");
      assertThat(model.fill("Dogs [MASK]").getFirst().label()).isEqualTo("bark");
    }
  }

  private String[] arguments(String data) throws IOException {
    String file = Files.writeString(folder.resolve("data"), data).toString();
    return new String[] {TINY_BERT, file, file, folder.resolve("run").toString()};
  }
}
