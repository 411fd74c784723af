package dev.stemma.transformer.task;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.stemma.autograd.Losses;
import dev.stemma.autograd.Step;
import dev.stemma.autograd.Var;
import dev.stemma.nn.AdamW;
import dev.stemma.nn.Parameters;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions;
import dev.stemma.tensor.NamedTensors;
import dev.stemma.tensor.Safetensors;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.internal.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;

/** What Python gives for one model, from bench/peers/task_fixtures.py. */
record Fixture(JsonNode json) {
  static final Path RESOURCES = Path.of("src/test/resources");

  static List<Fixture> all(String file) {
    return Json.read(RESOURCES.resolve("tasks/" + file + ".json"))
        .valueStream()
        .map(Fixture::new)
        .toList();
  }

  static Device cpu() {
    return Device.open(DeviceOptions.defaults().withName("cpu"));
  }

  /** Puts a tiny model and its tokenizer into a new folder. */
  static String assemble(Path parent, String model, String tokenizer) throws IOException {
    Path folder = Files.createTempDirectory(parent, model);
    FileUtils.copyDirectory(RESOURCES.resolve("tokenizers/" + tokenizer).toFile(), folder.toFile());
    FileUtils.copyDirectory(RESOURCES.resolve("tasks/" + model).toFile(), folder.toFile());
    return folder.toString();
  }

  String assemble(Path parent, String task) throws IOException {
    return assemble(parent, this + "-" + task, json.get("tokenizer").asText());
  }

  static void edit(String folder, String file, Consumer<ObjectNode> change) {
    ObjectNode json = (ObjectNode) Json.read(Path.of(folder, file));
    change.accept(json);
    Json.write(Path.of(folder, file), json);
  }

  List<String> strings(String key) {
    return json.get(key).valueStream().map(JsonNode::asText).toList();
  }

  void assertVectors(TextEmbedder embedder) {
    List<String> texts = strings("texts");
    assertVectors(embedder, embedder.embed(texts), json.get("vectors"));
    json.path("prompted")
        .forEachEntry((name, all) -> assertVectors(embedder, embedder.embed(texts, name), all));
  }

  private void assertVectors(TextEmbedder embedder, float[][] vectors, JsonNode expected) {
    int stride = json.get("stride").asInt();
    assertThat(vectors.length).isEqualTo(expected.size());
    for (int i = 0; i < vectors.length; i++) {
      assertThat(vectors[i]).hasSize(embedder.dimension());
      assertClose(vectors[i], stride, expected.get(i), 1e-5f);
    }
  }

  List<TextPair> pairs() {
    return json.get("cases")
        .valueStream()
        .map(c -> new TextPair(c.get("first").asText(), c.get("second").asText()))
        .toList();
  }

  void assertLogits(TextClassifier classifier) {
    float[][] logits = classifier.pairLogits(pairs());
    for (int i = 0; i < pairs().size(); i++) {
      assertClose(logits[i], 1, json.get("cases").get(i).get("logits"), 1e-4f);
    }
  }

  /** Of the first cases. */
  void assertPredictions(TextClassifier classifier, int count) {
    List<List<Prediction>> ranked = classifier.classifyPairs(pairs().subList(0, count));
    for (int i = 0; i < count; i++) {
      JsonNode best = json.get("cases").get(i);
      assertThat(ranked.get(i)).hasSameSizeAs(classifier.labels());
      assertThat(ranked.get(i).getFirst().label()).isEqualTo(best.get("label").asText());
      assertThat(ranked.get(i).getFirst().probability())
          .isCloseTo(best.get("score").asDouble(), within(1e-4));
    }
  }

  void assertEntities(TokenClassifier tagger) {
    List<String> texts = json.get("cases").findValuesAsText("text");
    List<List<Entity>> found = tagger.entities(texts);
    for (int i = 0; i < texts.size(); i++) {
      String text = texts.get(i);
      assertAlike(
          found.get(i),
          json.get("cases")
              .get(i)
              .get("entities")
              .valueStream()
              .map(e -> entity(text, e))
              .toList());
    }
  }

  void assertFillings(MaskedLanguageModel model) {
    var found = model.fillAll(json.get("cases").findValuesAsText("text"), 5);
    for (int i = 0; i < json.get("cases").size(); i++) {
      JsonNode gaps = json.get("cases").get(i).get("masks");
      assertAlike(found.get(i), gaps.valueStream().map(Fixture::predictions).toList());
    }
  }

  /** Each step's mean loss, on the batches that transformers masked. */
  void assertPretraining(Device device, MaskedLanguageModel model) {
    double rate = json.get("rate").asDouble();
    try (AdamW optimizer =
        AdamW.builder().train(model.parameters(), rate).weightDecay(0).build(device)) {
      for (JsonNode recorded : json.get("steps")) {
        List<MaskedText> batch =
            recorded
                .get("batch")
                .valueStream()
                .filter(both -> IntStream.of(ids(both.get(1))).anyMatch(id -> id >= 0))
                .map(both -> new MaskedText(ids(both.get(0)), ids(both.get(1))))
                .toList();
        try (Step step = Step.training(device, 1, 0)) {
          int count = batch.stream().mapToInt(MaskedText::count).sum();
          Var loss = Var.of(step, model.loss(step, batch)).div(count);
          assertThat(loss.item()).isCloseTo(recorded.get("loss").floatValue(), within(1e-4f));
          loss.backward();
        }
        optimizer.update();
      }
    }
  }

  void assertAnswers(QuestionAnswerer model) {
    List<Answer> found = model.answer(pairs());
    for (int i = 0; i < pairs().size(); i++) {
      JsonNode best = json.get("cases").get(i);
      TextPair pair = pairs().get(i);
      int start = best.get("start").asInt();
      int end = best.get("end").asInt();
      double probability = Math.min(1, best.get("score").asDouble());
      assertAlike(
          found.get(i), new Answer(pair.second().substring(start, end), start, end, probability));
      assertThat(model.answerIfAny(pair.first(), pair.second()).isEmpty())
          .isEqualTo(best.get("none").asBoolean());
    }
  }

  void assertZeroShot(ZeroShotClassifier model) {
    for (JsonNode one : json.get("cases")) {
      List<Prediction> ranked = predictions(one.get("ranked"));
      var candidates =
          new Candidates(
              ranked.stream().map(Prediction::label).sorted().toList(),
              one.get("template").asText(),
              one.get("multiLabel").asBoolean());
      assertAlike(model.classify(one.get("text").asText(), candidates), ranked);
    }
  }

  void assertGradients(Device device, Parameters parameters, Function<Step, Tensor> loss) {
    try (Step step = Step.training(device, 1, 0)) {
      Tensor sum = loss.apply(step);
      assertThat(sum.item()).isCloseTo(json.get("loss").floatValue(), within(1e-4f));
      step.backward(sum);
    }
    double squares =
        parameters.gradientsByName().values().stream()
            .map(Tensor::toArray)
            .flatMapToDouble(g -> IntStream.range(0, g.length).mapToDouble(i -> g[i] * g[i]))
            .sum();
    assertThat(Math.sqrt(squares)).isCloseTo(json.get("gradientNorm").asDouble(), within(1e-3));
  }

  /** The weights' names, the class and the labels are those that transformers saved. */
  static void assertSavedAlike(Path saved, Path original) {
    assertThat(weightNames(saved)).isEqualTo(weightNames(original));
    boolean hasLabels = original.getFileName().toString().matches(".*(classifier|tagger).*");
    for (String key : hasLabels ? List.of("architectures", "id2label") : List.of("architectures")) {
      assertThat(Json.read(saved.resolve("config.json")).get(key))
          .isEqualTo(Json.read(original.resolve("config.json")).get(key));
    }
  }

  private static void assertAlike(Object actual, Object expected) {
    assertThat(actual)
        .usingRecursiveComparison()
        .withEqualsForType((a, b) -> Math.abs(a - b) < 1e-4, Double.class)
        .isEqualTo(expected);
  }

  /** From pairs of a label and its probability. */
  private static List<Prediction> predictions(JsonNode ranked) {
    return ranked
        .valueStream()
        .map(
            p ->
                new Prediction(
                    p.get(0).asText().replaceFirst("^ (?=\\S)", ""), p.get(1).asDouble()))
        .toList();
  }

  private static int[] ids(JsonNode list) {
    return list.valueStream().mapToInt(id -> id.asInt() < 0 ? Losses.SKIP : id.asInt()).toArray();
  }

  private static Set<String> weightNames(Path folder) {
    try (NamedTensors weights = Safetensors.open(folder.resolve("model.safetensors"))) {
      return Set.copyOf(weights.names());
    }
  }

  private static Entity entity(String text, JsonNode e) {
    int start = e.get("start").asInt();
    int end = e.get("end").asInt();
    return new Entity(
        e.get("label").asText(), text.substring(start, end), start, end, e.get("score").asDouble());
  }

  private static void assertClose(float[] actual, int stride, JsonNode expected, float tolerance) {
    assertThat(Math.ceilDiv(actual.length, stride)).isEqualTo(expected.size());
    for (int i = 0; i < expected.size(); i++) {
      assertThat(actual[i * stride]).isCloseTo(expected.get(i).floatValue(), within(tolerance));
    }
  }

  @Override
  public String toString() {
    return json.has("name") ? json.get("name").asText() : json.get("files").toString();
  }
}
