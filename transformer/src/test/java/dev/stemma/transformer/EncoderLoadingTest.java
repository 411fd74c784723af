package dev.stemma.transformer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.stemma.autograd.Step;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.NamedTensors;
import dev.stemma.tensor.Safetensors;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.internal.Json;
import dev.stemma.transformer.internal.checkpoint.Checkpoints;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import org.assertj.core.api.AbstractThrowableAssert;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What an encoder accepts and refuses. */
class EncoderLoadingTest {
  private static final TinyEncoder BERT = new TinyEncoder("bert");
  private static final EncoderOptions DEFAULTS = EncoderOptions.defaults();

  @TempDir Path folder;
  private final Device device = TinyEncoder.device("reference");
  private final Scope scope = device.scope();

  @AfterEach
  void close() {
    scope.close();
    device.close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          bert       | model_type              | "gpt2"         | bert, distilbert, electra, modernbert, mpnet, roberta, xlm-roberta, xlnet
          bert       | model_type              | null           | is missing
          bert       | position_embedding_type | "relative_key" | implements absolute
          bert       | hidden_act              | "mish"         | implements gelu, gelu_new
          bert       | is_decoder              | true           | implements false
          bert       | add_cross_attention     | true           | implements false
          bert       | pruned_heads            | {"0":[1]}      | without it
          bert       | quantization_config     | {"bits":4}     | without it
          bert       | auto_map                | {"a":"b"}      | without it
          bert       | num_attention_heads     | 4              | a divisor of the hidden size, 18
          bert       | num_attention_heads     | 0              | a whole number from 1
          bert       | num_hidden_layers       | 2000000000     | a whole number from 1 to 1024
          bert       | hidden_size             | "18"           | a whole number
          bert       | hidden_size             | 18.5           | a whole number
          bert       | hidden_size             | 4294967314     | a whole number
          bert       | hidden_dropout_prob     | 1              | at least 0 and below 1
          bert       | layer_norm_eps          | "small"        | a number
          bert       | vocab_size              | 28             | the tokenizer has 29 ids
          roberta    | pad_token_id            | 20             | from 0 to 19
          distilbert | activation              | "mish"         | implements gelu
          modernbert | norm_bias               | true           | implements false
          modernbert | layer_types             | ["chunked"]    | implements full_attention, sliding_attention
          modernbert | local_rope_theta        | -1             | above 0
          mpnet      | relative_attention_num_buckets | 8       | implements 32
          xlnet      | attn_type               | "uni"          | implements bi
          xlnet      | bi_data                 | true           | implements false
          xlnet      | d_head                  | 5              | which is 6
          xlnet      | d_model                 | 9              | must be even
          """)
  void refusesASettingByName(String family, String key, String value, String cause)
      throws IOException {
    new TinyEncoder(family).copyTo(folder);
    configure(key, value);
    assertRefusal().hasMessageContainingAll("config.json", key, cause);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          bert    | vocab_size        | 16000000 | word_embeddings.weight is [29, 18], not [16000000, 18]
          bert    | hidden_size       | 15000000 | misshapen
          bert    | num_hidden_layers | 3        | missing: encoder.layer.2.attention.self.query.weight
          bert    | num_hidden_layers | 1        | unused: encoder.layer.1.
          electra | embedding_size    | 18       | is [29, 10], not [29, 18]
          xlnet   | n_layer           | 1        | unused: layer.1.
          """)
  void comparesShapesBeforeItAllocates(String family, String key, String value, String cause)
      throws IOException {
    new TinyEncoder(family).copyTo(folder);
    configure(key, value);
    assertRefusal().hasMessageContaining(cause);
  }

  @Test
  void acceptsTheHarmlessSettingsOfOlderVersions() throws IOException {
    BERT.copyTo(folder);
    configure("pruned_heads", "{}");
    configure("position_embedding_type", "\"absolute\"");
    configure("hidden_act", "null");
    configure("pooler_fc_size", "768");
    assertLoadsAsBert();
  }

  @Test
  void refusesFoldersWithAFileMissingOrWrong() throws IOException {
    assertRefusal().hasMessageContaining("config.json: there is no such file");
    BERT.copyTo(folder);
    Files.delete(folder.resolve("model.safetensors"));
    assertRefusal().hasMessageContainingAll("has no weights", "pytorch_model.bin");
    Files.writeString(folder.resolve("config.json"), "[]");
    assertRefusal().hasMessageContaining("not a JSON object");
  }

  @Test
  void takesOldNamesAndHeadsWithoutThePrefix() throws IOException {
    Map<String, Tensor> weights = new LinkedHashMap<>();
    copyOfBert().forEach((name, tensor) -> weights.put(name.replace("bert.", ""), tensor));
    assertThat(weights).containsKeys("embeddings.LayerNorm.gamma", "cls.predictions.bias");
    weights.put("embeddings.position_ids", scope.filled(0, 1, 19));
    weights.put("embeddings_project.bias", scope.filled(0, 18));
    Safetensors.write(folder.resolve("model.safetensors"), weights);
    assertLoadsAsBert();
  }

  @Test
  void ignoresAnyHeadOutsideThePrefix() throws IOException {
    Map<String, Tensor> weights = copyOfBert();
    weights.put("crf.transitions", scope.filled(0, 3, 3));
    Safetensors.write(folder.resolve("model.safetensors"), weights);
    assertLoadsAsBert();
  }

  @Test
  void reportsMissingMisshapenAndUnusedWeightsTogether() throws IOException {
    Map<String, Tensor> weights = copyOfBert();
    weights.remove("bert.encoder.layer.1.attention.self.key.bias");
    weights.put("bert.encoder.layer.0.output.dense.weight", scope.filled(0, 22, 18));
    weights.put("bert.encoder.layer.0.adapter.weight", scope.filled(0, 2));
    Safetensors.write(folder.resolve("model.safetensors"), weights);
    assertRefusal()
        .hasMessageContainingAll(
            "model.safetensors",
            "missing: encoder.layer.1.attention.self.key.bias\n",
            "misshapen: encoder.layer.0.output.dense.weight is [22, 18], not [18, 22]\n")
        .hasMessageEndingWith("unused: encoder.layer.0.adapter.weight");
  }

  @Test
  void refusesAWeightUnderBothItsNames() throws IOException {
    Map<String, Tensor> weights = copyOfBert();
    weights.put("bert.embeddings.LayerNorm.weight", scope.filled(1, 18));
    Safetensors.write(folder.resolve("model.safetensors"), weights);
    assertRefusal().hasMessageContainingAll("LayerNorm.gamma", "name the same weight");
  }

  @Test
  void refusesImpossibleOptions() {
    assertThatThrownBy(() -> BERT.load(device, DEFAULTS.withLayers(3)))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("has 2 layers, so 3 cannot be kept");
    assertThatThrownBy(() -> DEFAULTS.withLayers(0)).isInstanceOf(InvalidInputException.class);
    for (float rate : new float[] {-0.1f, 1, Float.NaN}) {
      assertThatThrownBy(() -> DEFAULTS.withDropout(rate))
          .isInstanceOf(InvalidInputException.class);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"bert", "distilbert", "electra", "roberta", "xlm-roberta"})
  void refusesSequencesThatItsTablesDoNotCover(String family) {
    try (Encoder encoder = new TinyEncoder(family).load(device, DEFAULTS);
        Step step = Step.inference(device)) {
      assertThat(encoder.maxPieces()).isEqualTo(19);
      assertThat(encoder.classificationPosition(7)).isZero();
      assertThatThrownBy(() -> encoder.encode(step, new int[][] {{3}, new int[20]}))
          .isInstanceOf(InvalidInputException.class)
          .hasMessageContainingAll("20 pieces", "at most 19");
      for (int[][] wrong : new int[][][] {{}, {{}}, {{29}}, {{-1}}}) {
        assertThatIllegalArgumentException().isThrownBy(() -> encoder.encode(step, wrong));
      }
    }
  }

  @Test
  void anOptionLowersTheLongestSequence() {
    try (Encoder lower = BERT.load(device, DEFAULTS.withMaxPieces(5));
        Encoder higher = BERT.load(device, DEFAULTS.withMaxPieces(50));
        Step step = Step.inference(device)) {
      assertThat(higher.maxPieces()).isEqualTo(19);
      assertThatThrownBy(() -> lower.encode(step, new int[][] {new int[6]}))
          .hasMessageContaining("at most 5");
    }
  }

  @Test
  void aCheckpointOfAnyArchitectureOpens() throws IOException {
    BERT.copyTo(folder);
    configure("model_type", "\"gpt2\"");
    Checkpoint checkpoint = Checkpoint.open(folder.toString());
    assertThat(checkpoint.config().text("model_type", "")).isEqualTo("gpt2");
    assertThat(checkpoint.tokenizer().encode("a")).containsExactly(3, 6, 4);
    try (NamedTensors weights = checkpoint.weights()) {
      assertThat(weights.shape("bert.embeddings.LayerNorm.gamma")).containsExactly(18);
    }
    assertThat(checkpoint.file("vocab.txt")).contains(folder.resolve("vocab.txt"));
    assertThat(checkpoint.file("absent.json")).isEmpty();
    assertThatThrownBy(() -> checkpoint.file("../a")).isInstanceOf(InvalidInputException.class);
  }

  @Test
  void xlnetHasNoLongestSequence() {
    try (Encoder encoder = new TinyEncoder("xlnet").load(device, DEFAULTS.withLayers(1));
        Step step = Step.inference(device)) {
      assertThat(encoder.maxPieces()).isEqualTo(Integer.MAX_VALUE);
      assertThat(encoder.classificationPosition(7)).isEqualTo(6);
      assertThat(encoder.encode(step, new int[][] {new int[520]}).shape()).containsExactly(520, 18);
    }
  }

  @Test
  void savesItsTokenizerAfterTheOriginalIsGone() throws IOException {
    BERT.copyTo(folder);
    configure("torch_dtype", "\"float16\"");
    try (Encoder encoder = Encoder.load(device, folder, DEFAULTS.withDropout(0.5f))) {
      Files.delete(folder.resolve("vocab.txt"));
      encoder.save(folder);
    }
    assertLoadsAsBert();
    assertThat(folder.resolve("vocab.txt"))
        .hasSameBinaryContentAs(BERT.folder().resolve("vocab.txt"));
    JsonNode config = Json.read(folder.resolve("config.json"));
    assertThat(config.has("torch_dtype")).isFalse();
    assertThat(config.path("hidden_dropout_prob").doubleValue()).isEqualTo(0.1);
  }

  @Test
  void savesTheSettingsThatOnlyTransformersReads(@TempDir Path saved) throws IOException {
    BERT.copyTo(folder);
    Files.writeString(
        folder.resolve("tokenizer.json"),
        """
        {"model": {"type": "WordPiece", "vocab": {"[UNK]": 0}, "unk_token": "[UNK]",
                   "continuing_subword_prefix": "##", "max_input_chars_per_word": 100}}
        """);
    Files.writeString(folder.resolve("tokenizer_config.json"), "{\"do_lower_case\": false}");
    try (Encoder encoder = Encoder.load(device, folder, DEFAULTS)) {
      encoder.save(saved);
    }
    assertThat(saved.resolve("tokenizer_config.json")).hasContent("{\"do_lower_case\": false}");
  }

  @Test
  void refusesToSaveBesideAnotherTokenizerOrIntoNoFolder() throws IOException {
    Files.writeString(folder.resolve("tokenizer.json"), "{}");
    try (Encoder encoder = BERT.load(device, DEFAULTS)) {
      assertThatThrownBy(() -> encoder.save(folder)).hasMessageContaining("would overrule");
      assertThatThrownBy(() -> encoder.save(folder.resolve("absent")))
          .hasMessageContaining("not a folder");
    }
    assertThat(folder.resolve("model.safetensors")).doesNotExist();
  }

  @Test
  void savingReplacesALinkAndSparesItsTarget(@TempDir Path cache) throws IOException {
    Path blob = Files.writeString(cache.resolve("blob"), "the hub's copy");
    try (Encoder encoder = BERT.load(device, DEFAULTS)) {
      encoder.save(folder);
      Files.delete(folder.resolve("model.safetensors"));
      Files.createSymbolicLink(folder.resolve("model.safetensors"), blob);
      encoder.save(folder);
    }
    assertLoadsAsBert();
    assertThat(blob).hasContent("the hub's copy");
  }

  /** Copies the tiny BERT's folder, and returns its weights for the test to change. */
  private Map<String, Tensor> copyOfBert() throws IOException {
    BERT.copyTo(folder);
    Map<String, Tensor> weights = new LinkedHashMap<>();
    try (NamedTensors source = Checkpoints.open(BERT.folder())) {
      source.names().forEach(name -> weights.put(name, TinyEncoder.read(scope, source, name)));
    }
    return weights;
  }

  private void configure(String key, String value) throws IOException {
    Path file = folder.resolve("config.json");
    Json.write(file, ((ObjectNode) Json.read(file)).set(key, new ObjectMapper().readTree(value)));
  }

  private AbstractThrowableAssert<?, ? extends Throwable> assertRefusal() {
    return assertThatThrownBy(() -> Encoder.load(device, folder, DEFAULTS))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(folder.toString());
  }

  private void assertLoadsAsBert() {
    try (Encoder encoder = Encoder.load(device, folder, DEFAULTS);
        Step step = Step.inference(device)) {
      float[] hidden = encoder.encode(step, BERT.sequences()).toArray();
      assertThat(TinyEncoder.largestDifference(hidden, BERT.expected("hidden"))).isLessThan(1e-4f);
    }
  }
}
