package dev.stemma.transformer.internal.model;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.stemma.nn.Parameters;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.NamedTensors;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import dev.stemma.transformer.Tokenizer;
import dev.stemma.transformer.internal.checkpoint.CheckpointWriter;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.UnaryOperator;

/** A checkpoint's encoder and tokenizer. A head may be declared beside it until it is loaded. */
public final class Backbone {
  public final Path folder;
  public final Config config;
  public final Network network;
  public final Tokenizer tokenizer;
  public final CheckpointWriter writer;
  private final Architecture architecture;
  private final Parameters parameters;

  public Backbone(Path folder, Config config, Parameters parameters) {
    this.folder = folder;
    this.config = config;
    this.parameters = parameters;
    architecture = Architecture.of(config);
    network = architecture.declare(config, parameters.names());
    tokenizer = Tokenizer.load(folder);
    if (tokenizer.vocabularySize() > network.shape().vocabulary()) {
      throw new InvalidInputException(
          ("%s: the tokenizer has %d ids, but vocab_size in config.json is %d. "
                  + "Use the tokenizer that the weights were trained with.")
              .formatted(folder, tokenizer.vocabularySize(), network.shape().vocabulary()));
    }
    writer = new CheckpointWriter(folder, tokenizer.files());
  }

  /** Fills all parameters. {@code amend} sees the checkpoint first, under the declared names. */
  public void load(UnaryOperator<NamedTensors> amend) {
    PublishedWeights.load(folder, architecture, network, parameters, amend);
  }

  /** The configuration of the bare encoder. */
  public ObjectNode savedConfig() {
    return config.ofBareEncoder(network.shape());
  }

  /** The weights as a checkpoint holds them: beside a head, the encoder's have their prefix. */
  public Map<String, Tensor> savedWeights(Scope scope) {
    Map<String, Tensor> bare = network.layout().published(scope, parameters.valuesByName());
    String prefix = bare.keySet().stream().anyMatch(Backbone::isHead) ? architecture.prefix : "";
    Map<String, Tensor> saved = new LinkedHashMap<>();
    bare.forEach((name, value) -> saved.put(isHead(name) ? name : prefix + name, value));
    return saved;
  }

  /** Whether a parameter belongs to a task's head. BERT's pooler counts as the encoder's. */
  public static boolean isHead(String name) {
    return PublishedWeights.TASK_HEAD.matcher(name).matches();
  }
}
