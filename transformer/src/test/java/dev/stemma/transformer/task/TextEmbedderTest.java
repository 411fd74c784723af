package dev.stemma.transformer.task;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.stemma.autograd.Step;
import dev.stemma.nn.AdamW;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.internal.Json;
import dev.stemma.transformer.EncoderOptions;
import dev.stemma.transformer.internal.task.SentenceFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Executors;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.FieldSource;

class TextEmbedderTest {
  static final List<Fixture> VARIANTS = Fixture.all("tiny-embedders");

  @TempDir Path scratch;
  @AutoClose final Device device = Fixture.cpu();

  @ParameterizedTest
  @FieldSource("VARIANTS")
  void followsTheCheckpointsSettingsAndKeepsThemInSaving(Fixture fixture) throws IOException {
    Path saved = scratch.resolve("saved");
    try (var earlier = TextEmbedder.load(device, assemble(VARIANTS.getLast()))) {
      earlier.save(saved); // Its settings must not outlast it.
    }
    try (var embedder = TextEmbedder.load(device, assemble(fixture))) {
      fixture.assertVectors(embedder);
      embedder.save(saved);
    }
    try (var embedder = TextEmbedder.load(device, saved.toString())) {
      fixture.assertVectors(embedder);
    }
  }

  @Test
  void threadsAndModelsShareADeviceAndABatchChangesNoResult() throws Exception {
    String folder = assemble(VARIANTS.getFirst());
    List<String> texts = IntStream.range(0, 200).mapToObj(i -> "a word ".repeat(i % 23)).toList();
    try (var embedder = TextEmbedder.load(device, folder);
        var classifier = TextClassifier.load(device, folder);
        var threads = Executors.newFixedThreadPool(4)) {
      List<Callable<float[][]>> calls =
          IntStream.range(0, 8)
              .<Callable<float[][]>>mapToObj(
                  i -> () -> i % 2 == 0 ? embedder.embed(texts) : classifier.logits(texts))
              .toList();
      var results = threads.invokeAll(calls);

      float[][] vectors = texts.stream().map(embedder::embed).toArray(float[][]::new);
      float[][] logits = texts.stream().map(classifier::logits).toArray(float[][]::new);
      for (int i = 0; i < calls.size(); i++) {
        assertThat(results.get(i).get()).isDeepEqualTo(i % 2 == 0 ? vectors : logits);
      }
      assertThat(embedder.embed(List.of())).isEmpty();
    }
  }

  @Test
  void theLossRanksEachPairAmongTheOthersAndTrainingLowersIt() throws IOException {
    List<TextPair> pairs = List.of(new TextPair("a", "the words"), new TextPair("she", "we read"));
    try (var embedder = TextEmbedder.forTraining(device, assemble(VARIANTS.getFirst()));
        AdamW optimizer = AdamW.builder().train(embedder.parameters(), 0.02).build(device)) {
      double expected = 0;
      for (TextPair pair : pairs) {
        double all =
            pairs.stream().mapToDouble(p -> power(embedder, pair.first(), p.second())).sum();
        expected -= Math.log(power(embedder, pair.first(), pair.second()) / all);
      }
      double[] losses = new double[30];
      for (int i = 0; i < losses.length; i++) {
        try (Step step = Step.training(device, 1, i)) {
          Tensor loss = embedder.loss(step, pairs);
          losses[i] = loss.item();
          step.backward(loss);
        }
        optimizer.update();
      }
      assertThat(losses[0]).isCloseTo(expected, within(1e-4));
      assertThat(losses[losses.length - 1]).isLessThan(expected / 10);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          modules.json | [{"type": "sentence_transformers.models.Dense"}] | [Dense]
          modules.json | {} | the modules are []
          1_Pooling/config.json | {"pooling_mode": "median"} | pooling_mode is "median"
          sentence_bert_config.json | {"max_seq_length": -1} | max_seq_length is -1
          sentence_bert_config.json | {"model_kwargs": {"dtype": "float16"}} | model_kwargs
          sentence_bert_config.json | {"processor_kwargs": {"do_lower_case": true}} | processor_kwargs
          sentence_bert_config.json | {"config_kwargs": {"num_hidden_layers": 1}} | config_kwargs
          sentence_bert_config.json | [ | not valid JSON
          tokenizer_config.json | {"truncation_side": "left"} | truncation_side
          """)
  void aSettingThatIsNotImplementedIsRefusedByName(String file, String content, String message)
      throws IOException {
    String folder = assemble(VARIANTS.getLast());
    Files.writeString(Path.of(folder, file), content);

    assertThatThrownBy(() -> TextEmbedder.load(device, folder))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContainingAll(file, message);
  }

  /** A mirror leaves no note of an absent file, so asking again would fail without a network. */
  @Test
  void thePoolingIsFetchedLastAndThenNothingIsAskedAgain() throws IOException {
    Path folder = Path.of(assemble(VARIANTS.get(1)));
    List<String> asked = new ArrayList<>();
    Predicate<String> fetch = file -> asked.add(file) && Files.exists(folder.resolve(file));
    assertThat(SentenceFiles.read(folder, fetch).further()).isEmpty();
    assertThat(asked).containsExactly("modules.json");

    Files.delete(folder.resolve("1_Pooling/config.json"));
    assertThatThrownBy(() -> SentenceFiles.read(folder, fetch)).hasMessageContaining("subfolders");
    assertThat(asked)
        .contains("sentence_bert_config.json", "config_sentence_transformers.json")
        .endsWith("1_Pooling/config.json");
  }

  @Test
  void aMissingSubfolderOrAResidualDenseIsRefused() throws IOException {
    Fixture dense = VARIANTS.get(3);
    for (String file : List.of("1_Pooling/config.json", "4_Dense/model.safetensors")) {
      String folder = assemble(dense);
      Files.delete(Path.of(folder, file));
      assertThatThrownBy(() -> TextEmbedder.load(device, folder))
          .hasMessageContaining("is missing. Copy the model with its subfolders");
    }
    String folder = assemble(dense);
    Fixture.edit(folder, "2_Dense/config.json", config -> config.put("use_residual", true));
    assertThatThrownBy(() -> TextEmbedder.load(device, folder))
        .hasMessageContaining("use_residual");
  }

  @Test
  void aPromptOfOnesOwnIsUsedAndSaved() throws IOException {
    String folder = assemble(VARIANTS.getFirst());
    Path saved = scratch.resolve("saved");
    try (var embedder =
        TextEmbedder.load(device, folder, EncoderOptions.defaults(), Map.of("query", "She: "))) {
      embedder.save(saved);
    }
    try (var embedder = TextEmbedder.load(device, saved.toString())) {
      assertThat(embedder.embed(List.of("a"), "query")[0]).isEqualTo(embedder.embed("She: a"));
      assertThat(embedder.embedQueries(List.of("a"))[0]).isEqualTo(embedder.embed("She: a"));
      assertThat(embedder.embedDocuments(List.of("a"))[0]).isEqualTo(embedder.embed("a"));
      assertThatThrownBy(() -> embedder.embed(List.of("a"), "passage"))
          .hasMessageContaining("no prompt 'passage', only [query]");
    }
  }

  @Test
  void aMaximumLengthOverrulesTheCheckpointsButNotTheEncoders() throws IOException {
    String folder = assemble(VARIANTS.getLast()); // It reads 24 pieces, and has 40 positions.
    for (int asked : new int[] {12, 30, 99}) {
      var options = EncoderOptions.defaults().withMaxPieces(asked);
      try (var embedder = TextEmbedder.load(device, folder, options);
          var classifier = TextClassifier.load(device, folder, options)) {
        int most = Math.min(asked, 40);
        assertThat(embedder.maxPieces()).isEqualTo(classifier.maxPieces()).isEqualTo(most);
        assertThat(embedder.embed("a ".repeat(most))).isEqualTo(embedder.embed("a ".repeat(99)));
        assertThat(classifier.logits("a ".repeat(99)))
            .isEqualTo(classifier.logits("a ".repeat(most - 2)))
            .isNotEqualTo(classifier.logits("a ".repeat(most - 3)));
      }
    }
  }

  @Test
  void anInterruptEndsALongCall() throws IOException {
    try (var embedder = TextEmbedder.load(device, assemble(VARIANTS.getFirst()))) {
      Thread.currentThread().interrupt();
      assertThatThrownBy(() -> embedder.embed(Collections.nCopies(1_000_000, "a word")))
          .isInstanceOf(CancellationException.class);
      assertThat(Thread.interrupted()).isTrue();
      assertThat(embedder.embed("a word")).hasSize(embedder.dimension());
    }
  }

  @Test
  void aLoadedModelIsFrozenAndAClosedOneSaysSo() throws IOException {
    var embedder = TextEmbedder.load(device, assemble(VARIANTS.getFirst()));
    assertThatThrownBy(embedder::parameters).hasMessageContaining("forTraining");
    embedder.close();
    embedder.close();
    assertThatThrownBy(() -> embedder.embed("a")).hasMessage("This model is closed");
  }

  private static double power(TextEmbedder embedder, String first, String second) {
    float[] a = embedder.embed(first);
    float[] b = embedder.embed(second);
    return Math.exp(20 * dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b)));
  }

  private static double dot(float[] a, float[] b) {
    return IntStream.range(0, a.length).mapToDouble(i -> a[i] * b[i]).sum();
  }

  private String assemble(Fixture fixture) throws IOException {
    String folder = Fixture.assemble(scratch, "bert-classifier", "bert-cased");
    Files.createDirectory(Path.of(folder, "1_Pooling"));
    FileUtils.copyDirectory(
        Fixture.RESOURCES.resolve("tasks/dense").toFile(), Path.of(folder).toFile());
    fixture
        .json()
        .get("files")
        .forEachEntry((name, json) -> Json.write(Path.of(folder, name), json));
    return folder;
  }
}
