package dev.stemma.transformer.internal.model;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.stemma.autograd.Step;
import dev.stemma.nn.Parameters;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.NamedTensors;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import dev.stemma.transformer.Checkpoint;
import dev.stemma.transformer.EncoderOptions;
import dev.stemma.transformer.Tokenizer;
import dev.stemma.transformer.internal.checkpoint.CheckpointWriter;
import dev.stemma.transformer.internal.tokenizer.TokenizerFolder;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A checkpoint's encoder and tokenizer. A head may be declared beside it until it is loaded. */
public final class Backbone {
  public final Checkpoint checkpoint;
  public final Path folder;
  public final Config config;
  public final Network network;
  public final Tokenizer tokenizer;
  public final CheckpointWriter writer;
  private final EncoderOptions options;
  private final Architecture architecture;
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
    config.requireAbsent("auto_map"); // The checkpoint brings Python code of its own.
    architecture = Architecture.of(config);
    network = architecture.declare(config, parameters.names());
    encoderNames = Set.copyOf(parameters.declaredNames());
    tokenizer = Tokenizer.load(folder, options.tokenizerRules());
    if (tokenizer.vocabularySize() > network.shape().vocabulary()) {
      throw new InvalidInputException(
          ("%s: the tokenizer has %d ids, but vocab_size in config.json is %d. "
                  + "Use the tokenizer that the weights were trained with.")
              .formatted(folder, tokenizer.vocabularySize(), network.shape().vocabulary()));
    }
    boolean overrules = TokenizerFolder.overrulesClass(folder, options.tokenizerRules());
    writer = new CheckpointWriter(folder, tokenizer.files(), overrules);
  }

  /** The width of a piece's vector. */
  public int width() {
    return network.shape().width();
  }

  /** The rows of {@link Network#wordEmbeddings}, which may be more than the tokenizer's ids. */
  public int vocabulary() {
    return network.shape().vocabulary();
  }

  /** The longest sequence that both the encoder and the options allow. */
  public int maxPieces() {
    return Math.min(network.shape().maxPieces(), options.maxPieces().orElse(Integer.MAX_VALUE));
  }

  /** Checks and packs sequences. With no segments, each is a single sentence. */
  public Batch batch(Step step, int[][] sequences, int @Nullable [] segments) {
    return Batch.of(step.scope(), sequences, vocabulary(), maxPieces(), segments);
  }

  /** The last layer's states, [all pieces, width]. */
  public Tensor encode(Step step, Batch batch) {
    Network.Stack stack = network.begin(step.over(batch.sequences), batch);
    return step.through(stack.layers(), stack.embedded(), (layer, x) -> layer.forward().apply(x));
  }

  /**
   * Fills all parameters, at random if the options say so. Otherwise {@code amend} sees the
   * checkpoint first, under the declared names.
   */
  public void load(UnaryOperator<NamedTensors> amend) {
    if (options.randomWeights().isPresent()) {
      parameters.initialize(options.randomWeights().get());
      return;
    }
    try (NamedTensors stored = checkpoint.weights()) {
      var weights = new PublishedWeights(stored, architecture.prefix);
      parameters.load(
          amend.apply(network.layout().declared(weights.renamed())),
          name -> weights.isSpare(name, network.shape().layers(), config.publishedLayers()));
    }
  }

  /** The configuration of the bare encoder. */
  public ObjectNode savedConfig() {
    return config.ofBareEncoder(network.shape().layers());
  }

  /** The weights as a checkpoint holds them: beside a head, the encoder's have their prefix. */
  public Map<String, Tensor> savedWeights(Scope scope) {
    Map<String, Tensor> values = parameters.valuesByName();
    String prefix = values.keySet().stream().anyMatch(this::isHead) ? architecture.prefix : "";
    Map<String, Tensor> saved = new LinkedHashMap<>();
    network
        .layout()
        .published(scope, values)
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
