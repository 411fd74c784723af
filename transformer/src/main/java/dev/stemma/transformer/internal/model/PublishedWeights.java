package dev.stemma.transformer.internal.model;

import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.NamedTensors;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the encoder in a checkpoint, among heads, prefixes and the names of older versions. */
final class PublishedWeights {
  /** The first number in a name is its layer's. */
  private static final Pattern LAYER = Pattern.compile("\\.(\\d{1,9})\\.");

  // Heads that can stand beside an encoder's weights with no prefix to tell them apart.
  private static final Pattern HEAD =
      Pattern.compile(
          "((pre_)?classifier|head|sequence_summary|logits_proj|pooler|cls|lm_head|lm_loss|decoder"
              + "|qa_outputs|vocab_(transform|layer_norm|projector)|(discriminator|generator)_\\w+)\\..*");

  private final Map<String, String> storedNames = new LinkedHashMap<>();
  private final Set<String> outsideEncoder = new HashSet<>();
  private final NamedTensors checkpoint;

  /** If any name has the prefix, those without it belong to a head. */
  PublishedWeights(NamedTensors checkpoint, String prefix) {
    this.checkpoint = checkpoint;
    String used = checkpoint.names().stream().anyMatch(n -> n.startsWith(prefix)) ? prefix : "";
    for (String stored : checkpoint.names()) {
      String other =
          stored.startsWith(used)
              ? storedNames.put(modern(stored.substring(used.length())), stored)
              : null;
      if (other != null) {
        throw new InvalidInputException(
            "%s: %s and %s name the same weight. Remove one of them."
                .formatted(checkpoint.origin(), other, stored));
      }
    }
    for (String stored : checkpoint.names()) {
      if (!stored.startsWith(used) && storedNames.putIfAbsent(modern(stored), stored) == null) {
        outsideEncoder.add(modern(stored));
      }
    }
  }

  /** The checkpoint under today's names, with no prefix. */
  NamedTensors renamed() {
    return new RenamedTensors(checkpoint, storedNames);
  }

  /** Whether a model that keeps only so many of the published layers may leave a weight unused. */
  boolean isSpare(String name, int keptLayers, int publishedLayers) {
    Matcher layer = LAYER.matcher(name);
    int index = layer.find() ? Integer.parseInt(layer.group(1)) : -1;
    return (index >= keptLayers && index < publishedLayers)
        || outsideEncoder.contains(name)
        || HEAD.matcher(name).matches()
        || name.equals("embeddings.position_ids");
  }

  /** The first BERTs kept TensorFlow's names for a norm's gain and bias. */
  private static String modern(String name) {
    return name.replaceFirst("\\.gamma$", ".weight").replaceFirst("\\.beta$", ".bias");
  }
}
