package dev.stemma.transformer.task;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.stemma.autograd.Step;
import dev.stemma.nn.AdamW;
import dev.stemma.nn.Lora;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.internal.Json;
import dev.stemma.transformer.internal.checkpoint.CheckpointWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Saving loses nothing: not what the folder held, and not what the model had learnt. */
class SavingTest {
  private static final String BERT = Fixture.RESOURCES + "/encoders/bert";

  @TempDir Path folder;
  @AutoClose final Device device = Fixture.cpu();
  @AutoClose final TextClassifier model = classifier("a", "b");

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          config.json | {"port": 8080}
          config.json | port = 8080
          config.json | {"model_type": "bert", "architectures": ["BertForMaskedLM"]}
          config.json | {"model_type": "bert"}
          parser.json | {}
          vocab.txt | a list of my own
          model.safetensors | weights with no configuration
          """)
  void aFolderThatHoldsSomethingElseIsLeftAsItWas(String name, String content) throws IOException {
    Path file = Files.writeString(folder.resolve(name), content);

    assertThatThrownBy(() -> model.save(folder)).isInstanceOf(InvalidInputException.class);
    assertThat(folder.toFile().list()).containsExactly(name);
    assertThat(file).hasContent(content);
  }

  @Test
  void anEarlierModelForTheSameTaskIsReplacedAndOtherFilesStay() throws IOException {
    Path notes = Files.writeString(folder.resolve("notes.txt"), "mine");
    model.save(folder);
    try (var later = classifier("x", "y", "z")) {
      later.save(folder);
    }
    try (var loaded = TextClassifier.load(device, folder.toString())) {
      assertThat(loaded.labels()).containsExactly("x", "y", "z");
    }
    assertThat(notes).hasContent("mine");
  }

  @Test
  void aFullDiskLeavesTheEarlierModelAndNothingElse() throws IOException {
    model.save(folder);
    String[] files = folder.toFile().list();
    byte[] weights = Files.readAllBytes(folder.resolve("model.safetensors"));
    CheckpointWriter.Content failing =
        to -> {
          Files.writeString(to, "half");
          throw new IOException("No space left on device");
        };
    var writer =
        new CheckpointWriter(folder, List.of(folder.resolve("tokenizer_config.json")), false);

    assertThatThrownBy(() -> writer.write(folder, Json.object(), Map.of(), Map.of("last", failing)))
        .hasMessageContaining("No space");
    assertThat(folder.toFile().list()).containsExactlyInAnyOrder(files);
    assertThat(folder.resolve("model.safetensors")).hasBinaryContent(weights);
  }

  @Test
  void adaptersAreSavedAndANewHeadLearnsBesideThem() {
    var examples = List.of(new LabeledText("a b", "a"), new LabeledText("v w", "b"));
    float[] head = weight("classifier");
    float[] query = weight("encoder.layer.0.attention.self.query");
    try (Lora lora = Lora.attach(model.parameters(), name -> name.contains("query"), 2, 16, 1);
        AdamW optimizer = AdamW.builder().train(model.parameters(), 0.05).build(device)) {
      for (int i = 0; i < 5; i++) {
        try (Step step = Step.training(device, 1, i)) {
          step.backward(model.loss(step, examples));
        }
        optimizer.update();
      }
      float[] adapted = model.logits("a b");
      model.save(folder);

      assertThat(weight("classifier")).isNotEqualTo(head);
      assertThat(weight("encoder.layer.0.attention.self.query")).isEqualTo(query);
      try (var loaded = TextClassifier.load(device, folder.toString())) {
        assertThat(loaded.logits("a b")).containsExactly(adapted, within(1e-4f));
      }
      lora.close();
      assertThat(model.logits("a b")[0]).isNotCloseTo(adapted[0], within(1e-3f));
    }
  }

  private float[] weight(String layer) {
    return model.parameters().valuesByName().get(layer + ".weight").toArray();
  }

  private TextClassifier classifier(String... labels) {
    return TextClassifier.forTraining(device, BERT, List.of(labels), 1);
  }
}
