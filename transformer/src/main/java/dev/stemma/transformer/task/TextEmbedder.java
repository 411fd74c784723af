package dev.stemma.transformer.task;

import dev.stemma.autograd.Elementwise;
import dev.stemma.autograd.Losses;
import dev.stemma.autograd.Products;
import dev.stemma.autograd.Shapes;
import dev.stemma.autograd.Step;
import dev.stemma.nn.Parameters;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.Tensor;
import dev.stemma.transformer.Checkpoint;
import dev.stemma.transformer.internal.task.SentenceModules;
import dev.stemma.transformer.internal.task.TaskModel;
import java.nio.file.Path;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * A vector for each text, as sentence-transformers gives it: with the checkpoint's pooling,
 * normalising and longest length. It batches for itself, and threads may share it.
 *
 * {@snippet :
 * try (var embedder = TextEmbedder.load(device, "sentence-transformers/all-MiniLM-L6-v2")) {
 *   float[][] vectors = embedder.embed(List.of("The ferry is late.", "Our boat is delayed."));
 * }
 * }
 */
public final class TextEmbedder implements AutoCloseable {
  private static final float COSINE_SCALE = 20;

  private final TaskModel model;
  private final SentenceModules modules;

  private TextEmbedder(Device device, String nameOrFolder) {
    Checkpoint checkpoint = Checkpoint.open(nameOrFolder);
    model = new TaskModel(device, checkpoint);
    modules = new SentenceModules(model, file -> checkpoint.file(file).isPresent());
    model.load(UnaryOperator.identity());
  }

  /**
   * Loads a folder, or else a name on the Hugging Face hub, for inference. A plain encoder gives
   * the mean of its pieces.
   *
   * @throws InvalidInputException if there is no such model, or it is damaged or not implemented
   */
  public static TextEmbedder load(Device device, String nameOrFolder) {
    TextEmbedder embedder = new TextEmbedder(device, nameOrFolder);
    embedder.model.freeze();
    return embedder;
  }

  /** As {@link #load}, but with {@link #parameters} that training may change. */
  public static TextEmbedder forTraining(Device device, String nameOrFolder) {
    return new TextEmbedder(device, nameOrFolder);
  }

  /** The length of a vector. */
  public int dimension() {
    return modules.dimension();
  }

  /** The pieces that are read of a text, special ones included. The rest is left out. */
  public int maxPieces() {
    return modules.maxPieces();
  }

  /** One text's vector. */
  public float[] embed(String text) {
    return embed(List.of(text))[0];
  }

  /** The texts' vectors, in their order. */
  public float[][] embed(List<String> texts) {
    return model.infer(texts.stream().map(modules::encode), modules::apply).toArray(float[][]::new);
  }

  /** [texts, dimension], in one pass of the caller's step, for a loss of one's own. */
  public Tensor embed(Step step, List<String> texts) {
    return model.forward(step, texts.stream().map(modules::encode).toList(), modules::apply);
  }

  /**
   * sentence-transformers' {@code MultipleNegativesRankingLoss}, summed over the pairs: each first
   * text should be nearer to its own second than to the other seconds of this call.
   */
  public Tensor loss(Step step, List<TextPair> pairs) {
    Tensor firsts = directions(step, pairs.stream().map(TextPair::first).toList());
    Tensor seconds = directions(step, pairs.stream().map(TextPair::second).toList());
    Tensor cosines = Products.matmul(step, firsts, Shapes.transpose(step, seconds));
    int[] own = IntStream.range(0, pairs.size()).toArray();
    return Losses.crossEntropy(step, Elementwise.scale(step, cosines, COSINE_SCALE), own);
  }

  /**
   * The weights, for an optimiser.
   *
   * @throws IllegalStateException unless the model came from {@link #forTraining}
   */
  public Parameters parameters() {
    return model.parameters();
  }

  /** Writes a folder that {@link #load}, sentence-transformers and transformers load. */
  public void save(Path folder) {
    model.save(folder, model.backbone.savedConfig(), modules.files());
  }

  /** Frees the weights. The device stays open. */
  @Override
  public void close() {
    model.close();
  }

  private Tensor directions(Step step, List<String> texts) {
    return SentenceModules.normalize(step, embed(step, texts));
  }
}
