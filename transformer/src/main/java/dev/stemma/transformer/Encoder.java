package dev.stemma.transformer;

import dev.stemma.autograd.Step;
import dev.stemma.nn.Parameters;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import dev.stemma.transformer.internal.model.Backbone;
import java.nio.file.Path;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * A published transformer encoder with its tokenizer. It gives the hidden states that Hugging
 * Face's transformers gives, for inference and for training.
 *
 * {@snippet :
 * try (Encoder encoder = Encoder.load(device, "FacebookAI/roberta-base", EncoderOptions.defaults());
 *     Step step = Step.inference(device)) {
 *   int[][] sequences = {encoder.tokenizer().encode("She wants to leave.")};
 *   float[] hidden = encoder.encode(step, sequences).toArray();
 * }
 * }
 */
public final class Encoder implements AutoCloseable {
  private final Device device;
  private final Parameters parameters;
  private final Backbone backbone;
  private final Network network;

  private Encoder(Device device, Checkpoint checkpoint, EncoderOptions options) {
    this.device = device;
    parameters = new Parameters(device); // It holds no memory until the weights are read.
    backbone = new Backbone(checkpoint, options, parameters);
    network = backbone.network;
    try {
      backbone.load(UnaryOperator.identity());
    } catch (RuntimeException e) {
      parameters.close();
      throw e;
    }
  }

  /**
   * Loads a folder, or else a name on the Hugging Face hub, downloading what the cache lacks.
   *
   * @throws InvalidInputException if there is no such encoder, or as for a folder
   */
  public static Encoder load(Device device, String nameOrFolder, EncoderOptions options) {
    return load(device, Checkpoint.open(nameOrFolder), options);
  }

  /**
   * Loads a folder with {@code config.json}, a tokenizer and weights. Heads on top of the encoder
   * are left out.
   *
   * @throws InvalidInputException if a file is missing or damaged, if the files do not fit one
   *     another, or if they ask for something that is not implemented
   */
  public static Encoder load(Device device, Path folder, EncoderOptions options) {
    return load(device, Checkpoint.open(folder), options);
  }

  /**
   * Loads the encoder of an open checkpoint.
   *
   * @throws InvalidInputException as for a folder
   */
  public static Encoder load(Device device, Checkpoint checkpoint, EncoderOptions options) {
    return new Encoder(device, checkpoint, options);
  }

  /** The tokenizer that the weights were trained with. */
  public Tokenizer tokenizer() {
    return backbone.tokenizer;
  }

  /** The weights: give them to an optimiser, or freeze them for the fastest inference. */
  public Parameters parameters() {
    return parameters;
  }

  /** The width of a piece's vector. */
  public int hiddenSize() {
    return network.dimensions().width();
  }

  /** The layers that were kept: see {@link EncoderOptions#withLayers}. */
  public int layerCount() {
    return network.dimensions().layers();
  }

  /** The longest sequence, special pieces included. XLNet's is {@link Integer#MAX_VALUE}. */
  public int maxPieces() {
    return backbone.maxPieces();
  }

  /** Where a sequence of this many pieces has its classification piece: first, or XLNet's last. */
  public int classificationPosition(int length) {
    return network.classificationPosition(length);
  }

  /**
   * The last layer's states, [all pieces, hidden]: one sequence after the other, with no padding.
   * Each sequence is one sentence, with the segment ids that its tokenizer would give.
   *
   * @param sequences ids, each sequence with the tokenizer's prefix and suffix
   * @throws InvalidInputException if a sequence is longer than {@link #maxPieces}
   */
  public Tensor encode(Step step, int[][] sequences) {
    return begin(step, sequences).advanceTo(layerCount());
  }

  /** The last layer's states for sentences or pairs of them, each with its own segment ids. */
  public Tensor encode(Step step, List<Tokenizer.Encoding> inputs) {
    return begin(step, inputs).advanceTo(layerCount());
  }

  /** As {@link #encode}, but stops after the embeddings, for the caller to go on layer by layer. */
  public EncoderPass begin(Step step, int[][] sequences) {
    return new EncoderPass(backbone, backbone.batch(step, sequences, null));
  }

  /** Stops after the embeddings of sentences or pairs, each with its own segment ids. */
  public EncoderPass begin(Step step, List<Tokenizer.Encoding> inputs) {
    return new EncoderPass(backbone, backbone.batch(step, inputs));
  }

  /** As {@link #encode}, but as transformers runs with no segment ids. Only XLNet differs. */
  public Tensor encodeWithoutSegments(Step step, int[][] sequences) {
    int[] zeros = new int[Stream.of(sequences).mapToInt(ids -> ids.length).sum()];
    return backbone.encode(backbone.batch(step, sequences, zeros)).tensor();
  }

  /**
   * Writes {@code config.json}, the tokenizer's files and {@code model.safetensors} into an
   * existing folder. Both {@link #load} and transformers' {@code AutoModel} load it.
   *
   * @throws InvalidInputException if the folder is missing, or holds another tokenizer
   */
  public void save(Path folder) {
    try (Scope scope = device.lastingScope()) {
      backbone.writer.write(folder, backbone.savedConfig(), backbone.savedWeights(scope));
    }
  }

  /** Frees the weights. */
  @Override
  public void close() {
    parameters.close();
  }
}
