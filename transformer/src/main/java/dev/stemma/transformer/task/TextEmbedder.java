package dev.stemma.transformer.task;

import dev.stemma.autograd.Step;
import dev.stemma.autograd.Var;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.Tensor;
import dev.stemma.transformer.EncoderOptions;
import dev.stemma.transformer.internal.task.SentenceModules;
import dev.stemma.transformer.internal.task.SentenceModules.Prompt;
import dev.stemma.transformer.internal.task.TaskLayers;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A vector for each text, as sentence-transformers gives it: with the checkpoint's pooling, dense
 * layers, normalising and longest length. A plain encoder gives the mean of its pieces. What it
 * saves loads in sentence-transformers too.
 *
 * {@snippet :
 * try (var embedder = TextEmbedder.load(device, "sentence-transformers/all-MiniLM-L6-v2")) {
 *   float[][] vectors = embedder.embed(List.of("The ferry is late.", "Our boat is delayed."));
 * }
 * }
 */
public final class TextEmbedder extends TaskModel {
  private static final float COSINE_SCALE = 20;

  private final SentenceModules modules;

  private TextEmbedder(
      Device device,
      String name,
      EncoderOptions options,
      Map<String, String> prompts,
      boolean training) {
    super(device, name, options);
    modules = new SentenceModules(backbone, parameters, inputs, prompts);
    loadWeights(training);
  }

  /** Loads a model for inference. */
  public static TextEmbedder load(Device device, String nameOrFolder) {
    return load(device, nameOrFolder, EncoderOptions.defaults());
  }

  /** Loads a model for inference, with options such as a maximum length. */
  public static TextEmbedder load(Device device, String nameOrFolder, EncoderOptions options) {
    return load(device, nameOrFolder, options, Map.of());
  }

  /** Loads a model for inference, with {@link #prompts} beside or in place of its own. */
  public static TextEmbedder load(
      Device device, String nameOrFolder, EncoderOptions options, Map<String, String> prompts) {
    return new TextEmbedder(device, nameOrFolder, options, prompts, false);
  }

  /** Loads a model with {@link #parameters} that training may change. */
  public static TextEmbedder forTraining(Device device, String nameOrFolder) {
    return forTraining(device, nameOrFolder, EncoderOptions.defaults());
  }

  /** Loads a model for fine-tuning, with options such as a maximum length. */
  public static TextEmbedder forTraining(
      Device device, String nameOrFolder, EncoderOptions options) {
    return new TextEmbedder(device, nameOrFolder, options, Map.of(), true);
  }

  /** The length of a vector. */
  public int dimension() {
    return modules.dimension();
  }

  /** The pieces that are read of a text, special ones included. The rest is left out. */
  @Override
  public int maxPieces() {
    return modules.maxPieces();
  }

  /** What may be put before a text, by name, such as {@code "query: "} under {@code query}. */
  public Map<String, String> prompts() {
    return modules.prompts();
  }

  /** One text's vector. */
  public float[] embed(String text) {
    return embed(List.of(text))[0];
  }

  /** The texts' vectors, in their order, with the checkpoint's default prompt if it has one. */
  public float[][] embed(List<String> texts) {
    return outputs(texts, String::length, modules.defaultPrompt()::encode);
  }

  /**
   * The texts' vectors, with one of the {@link #prompts} before each.
   *
   * @throws InvalidInputException if there is no prompt of that name
   */
  public float[][] embed(List<String> texts, String promptName) {
    return outputs(texts, String::length, modules.prompt(promptName)::encode);
  }

  /** As sentence-transformers' {@code encode_query}: with the prompt {@code query}, if any. */
  public float[][] embedQueries(List<String> queries) {
    return embedWithFirstOf(queries, "query");
  }

  /**
   * As {@code encode_document}: with the prompt {@code document}, {@code passage} or {@code
   * corpus}.
   */
  public float[][] embedDocuments(List<String> texts) {
    return embedWithFirstOf(texts, "document", "passage", "corpus");
  }

  /** [texts, dimension], in one pass of the caller's step, for a loss of one's own. */
  public Tensor embed(Step step, List<String> texts) {
    return vectors(step, texts, modules.defaultPrompt()).tensor();
  }

  /** [texts, dimension], in the caller's step, with one of the {@link #prompts} before each. */
  public Tensor embed(Step step, List<String> texts, String promptName) {
    return vectors(step, texts, modules.prompt(promptName)).tensor();
  }

  /**
   * sentence-transformers' {@code MultipleNegativesRankingLoss}, summed over the pairs: each first
   * text should be nearer to its own second than to the other seconds of this call.
   */
  public Tensor loss(Step step, List<TextPair> pairs) {
    Var firsts = directions(step, pairs.stream().map(TextPair::first).toList());
    Var seconds = directions(step, pairs.stream().map(TextPair::second).toList());
    int[] own = IntStream.range(0, pairs.size()).toArray();
    return firsts.matmul(seconds.transpose(0, 1)).mul(COSINE_SCALE).crossEntropySum(own).tensor();
  }

  @Override
  TaskLayers top() {
    return modules;
  }

  private float[][] embedWithFirstOf(List<String> texts, String... promptNames) {
    return Stream.of(promptNames)
        .filter(name -> !prompts().getOrDefault(name, "").isEmpty())
        .findFirst()
        .map(name -> embed(texts, name))
        .orElseGet(() -> embed(texts));
  }

  private Var vectors(Step step, List<String> texts, Prompt prompt) {
    return forward(step, texts.stream().map(prompt::encode).toList());
  }

  private Var directions(Step step, List<String> texts) {
    return SentenceModules.normalize(vectors(step, texts, modules.defaultPrompt()));
  }
}
