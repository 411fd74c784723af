package dev.stemma.transformer.internal.model;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.stemma.autograd.Step;
import dev.stemma.autograd.Var;
import dev.stemma.nn.Parameters;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.NamedTensors;
import dev.stemma.tensor.Offsets;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import dev.stemma.transformer.Architecture;
import dev.stemma.transformer.Checkpoint;
import dev.stemma.transformer.EncoderInput;
import dev.stemma.transformer.EncoderOptions;
import dev.stemma.transformer.Network;
import dev.stemma.transformer.Tokenizer;
import dev.stemma.transformer.internal.checkpoint.CheckpointWriter;
import dev.stemma.transformer.internal.tokenizer.TokenizerFolder;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A checkpoint's encoder and tokenizer. A head may be declared beside it until it is loaded. */
public final class Backbone {
  public final Checkpoint checkpoint;
  public final Path folder;
  public final Config config;
  public final Architecture architecture;
  public final Network network;
  public final Tokenizer tokenizer;
  public final CheckpointWriter writer;
  private final EncoderOptions options;
  private final Parameters parameters;
  private final Set<String> encoderNames;

  /** Refuses what the configuration and the tokenizer show to be wrong. It fetches no weights. */
  public Backbone(Checkpoint checkpoint, EncoderOptions options, Parameters parameters) {
    this.checkpoint = checkpoint;
    this.options = options;
    this.parameters = parameters;
    folder = checkpoint.folder();
    config = Config.read(folder, options);
    config.requireAbsent("quantization_config");
    config.requireAbsent("pruned_heads");
    architecture = Architectures.of(config);
    network = parameters.names().add(architecture.build(config));
    int layers = network.dimensions().layers();
    if (options.layers().orElse(layers) != layers) {
      throw new InvalidInputException(
          "%s always has %d layers. Leave `layers` unset."
              .formatted(architecture.className(), layers));
    }
    encoderNames = Set.copyOf(parameters.declaredNames());
    tokenizer = Tokenizer.load(folder, options.tokenizerRules());
    if (tokenizer.vocabularySize() > network.dimensions().vocabulary()) {
      throw new InvalidInputException(
          ("%s: the tokenizer has %d ids, but vocab_size in config.json is %d. "
                  + "Use the tokenizer that the weights were trained with.")
              .formatted(folder, tokenizer.vocabularySize(), network.dimensions().vocabulary()));
    }
    boolean overrules = TokenizerFolder.overrulesClass(folder, options.tokenizerRules());
    writer = new CheckpointWriter(folder, tokenizer.files(), overrules);
  }

  /** The width of a piece's vector. */
  public int width() {
    return network.dimensions().width();
  }

  /** The rows of {@link Network#wordEmbeddings}, which may be more than the tokenizer's ids. */
  public int vocabulary() {
    return network.dimensions().vocabulary();
  }

  /** The longest sequence that both the encoder and the options allow. */
  public int maxPieces() {
    return Math.min(
        network.dimensions().maxPieces(), options.maxPieces().orElse(Integer.MAX_VALUE));
  }

  /** Checks and packs sequences. With no segments, each is a single sentence. */
  public EncoderInput batch(Step step, int[][] sequences, int @Nullable [] segments) {
    if (sequences.length == 0) {
      throw new IllegalArgumentException("There is no sequence to encode");
    }
    Offsets offsets =
        Offsets.of(step.scope(), Stream.of(sequences).mapToInt(s -> s.length).toArray());
    if (offsets.longest() > maxPieces()) {
      throw new InvalidInputException(
          "A sequence has %d pieces, and this encoder takes at most %d. Split it."
              .formatted(offsets.longest(), maxPieces()));
    }
    int[] ids = Stream.of(sequences).flatMapToInt(IntStream::of).toArray();
    int vocabulary = vocabulary();
    for (int id : ids) {
      if (id < 0 || id >= vocabulary) {
        throw new IllegalArgumentException(
            "The id " + id + " is outside the vocabulary of " + vocabulary);
      }
    }
    boolean given = segments != null;
    return new EncoderInput(
        step.over(offsets), ids, offsets, segments == null ? new int[ids.length] : segments, given);
  }

  /** Checks and packs texts or pairs, each with its own segments. */
  public EncoderInput batch(Step step, List<Tokenizer.Encoding> inputs) {
    int[][] ids = inputs.stream().map(Tokenizer.Encoding::ids).toArray(int[][]::new);
    return batch(
        step, ids, inputs.stream().flatMapToInt(i -> IntStream.of(i.segments())).toArray());
  }

  /** The last layer's states, [all pieces, width]. */
  public Var encode(EncoderInput input) {
    return states(input).all();
  }

  /** For a reader of only some of those. */
  public LastStates states(EncoderInput input) {
    List<Network.Block> blocks = blocks(input);
    return new LastStates(network.embed(input), blocks);
  }

  /** Ask for these before the embeddings: XLNet's dropout masks depend on the order. */
  public List<Network.Block> blocks(EncoderInput input) {
    List<Network.Block> blocks = network.blocks(input);
    if (blocks.size() != network.dimensions().layers()) {
      throw new IllegalStateException(
          "%s gives %d blocks, but has %s"
              .formatted(architecture.className(), blocks.size(), network.dimensions()));
    }
    return blocks;
  }

  /**
   * Fills all parameters, at random if the options say so. Otherwise {@code amend} sees the
   * checkpoint first, under the declared names.
   */
  public void load(UnaryOperator<NamedTensors> amend) {
    load(amend, _ -> false, 0);
  }

  /**
   * As {@link #load(UnaryOperator)}, but the seed initialises what the checkpoint lacks of a head.
   */
  public void load(UnaryOperator<NamedTensors> amend, long seed) {
    load(amend, name -> !encoderNames.contains(name), seed);
  }

  private void load(UnaryOperator<NamedTensors> amend, Predicate<String> mayBeMissing, long seed) {
    if (options.randomWeights().isPresent()) {
      parameters.initialize(options.randomWeights().get());
      return;
    }
    try (NamedTensors stored = checkpoint.weights()) {
      var weights = new PublishedWeights(stored, architecture.prefix());
      parameters.load(
          amend.apply(network.fromCheckpoint(weights.renamed())),
          name ->
              network.ignores(name)
                  || weights.isSpare(name, network.dimensions().layers(), config.publishedLayers()),
          mayBeMissing,
          seed);
    }
  }

  /** The configuration of the bare encoder. */
  public ObjectNode savedConfig() {
    return config.ofBareEncoder(network.dimensions().layers());
  }

  /** The weights as a checkpoint holds them: beside a head, the encoder's have their prefix. */
  public Map<String, Tensor> savedWeights(Scope scope) {
    Map<String, Tensor> values = parameters.mergedValuesByName(scope);
    String prefix = values.keySet().stream().anyMatch(this::isHead) ? architecture.prefix() : "";
    Map<String, Tensor> saved = new LinkedHashMap<>();
    network
        .toCheckpoint(scope, values)
        .forEach(
            (name, value) ->
                saved.put(values.containsKey(name) && isHead(name) ? name : prefix + name, value));
    return saved;
  }

  /** Whether a parameter belongs to a task's head. BERT's pooler counts as the encoder's. */
  public boolean isHead(String name) {
    return !encoderNames.contains(name) && !name.startsWith("pooler.");
  }
}
