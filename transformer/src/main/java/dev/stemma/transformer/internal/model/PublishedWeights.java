package dev.stemma.transformer.internal.model;

import dev.stemma.nn.Parameters;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.NamedTensors;
import dev.stemma.transformer.internal.checkpoint.Checkpoints;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the encoder in a checkpoint, among heads, prefixes and the names of older versions. */
final class PublishedWeights {
  private static final Pattern LAYER = Pattern.compile("(?:\\w+\\.)?layers?\\.(\\d{1,9})\\.");

  // Buffers of indices, and the projection that ELECTRA once saved even where it had no use.
  private static final Pattern LEFTOVER =
      Pattern.compile("embeddings\\.(position_ids|token_type_ids)|embeddings_project\\..*");

  /** The layers of classifiers and taggers, whose names never have the encoder's prefix. */
  static final Pattern TASK_HEAD =
      Pattern.compile("((pre_)?classifier|head|sequence_summary|logits_proj)\\..*");

  // Other heads that can stand beside an encoder's weights with no prefix to tell them apart.
  private static final Pattern HEAD =
      Pattern.compile(
          "(pooler|cls|lm_head|lm_loss|qa_outputs"
              + "|vocab_(transform|layer_norm|projector)|(discriminator|generator)_\\w+)\\..*");

  private PublishedWeights() {}

  /** Fills a network's parameters from the weights in a folder. */
  static void load(
      Path folder,
      Architecture architecture,
      Network network,
      Parameters parameters,
      UnaryOperator<NamedTensors> amend) {
    try (NamedTensors checkpoint = Checkpoints.open(folder)) {
      parameters.load(
          amend.apply(network.layout().declared(encoderOf(checkpoint, architecture.prefix))),
          name ->
              HEAD.matcher(name).matches()
                  || TASK_HEAD.matcher(name).matches()
                  || LEFTOVER.matcher(name).matches()
                  || isInDroppedLayer(name, network.shape().layers()));
    }
  }

  /** If any name has the prefix, those without it belong to a head. Only a task's is kept. */
  private static NamedTensors encoderOf(NamedTensors checkpoint, String prefix) {
    String used = checkpoint.names().stream().anyMatch(n -> n.startsWith(prefix)) ? prefix : "";
    Map<String, String> storedNames = new LinkedHashMap<>();
    for (String stored : checkpoint.names()) {
      if (stored.startsWith(used) || TASK_HEAD.matcher(stored).matches()) {
        String bare = stored.startsWith(used) ? stored.substring(used.length()) : stored;
        String other = storedNames.put(modern(bare), stored);
        if (other != null) {
          throw new InvalidInputException(
              "%s: %s and %s name the same weight. Remove one of them."
                  .formatted(checkpoint.origin(), other, stored));
        }
      }
    }
    return new RenamedTensors(checkpoint, storedNames);
  }

  /** The first BERTs kept TensorFlow's names for a norm's gain and bias. */
  private static String modern(String name) {
    return name.replaceFirst("\\.gamma$", ".weight").replaceFirst("\\.beta$", ".bias");
  }

  private static boolean isInDroppedLayer(String name, Shape.Layers layers) {
    Matcher layer = LAYER.matcher(name);
    int index = layer.lookingAt() ? Integer.parseInt(layer.group(1)) : -1;
    return index >= layers.kept() && index < layers.published();
  }
}
