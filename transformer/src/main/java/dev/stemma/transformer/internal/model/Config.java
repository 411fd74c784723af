package dev.stemma.transformer.internal.model;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.stemma.autograd.Activation;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.internal.Json;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * A checkpoint's {@code config.json}, with the user's changes. Every value is checked as it is
 * read, and one that is absent has the default that transformers gives it.
 */
public final class Config {
  private static final int MOST_LAYERS = 1024;
  private static final int LARGEST_SIZE = 1 << 24;
  private static final int LONGEST_QUOTE = 60;
  private static final Map<String, Activation> ACTIVATIONS =
      Map.of("gelu", Activation.GELU, "gelu_python", Activation.GELU, "relu", Activation.RELU);

  private final Path file;
  private final ObjectNode json;
  private final String prefix;
  private final @Nullable Integer keptLayers;
  private final @Nullable Float dropout;

  private Config(
      Path file,
      ObjectNode json,
      String prefix,
      @Nullable Integer keptLayers,
      @Nullable Float dropout) {
    this.file = file;
    this.json = json;
    this.prefix = prefix;
    this.keptLayers = keptLayers;
    this.dropout = dropout;
  }

  public static Config read(Path folder, @Nullable Integer keptLayers, @Nullable Float dropout) {
    Path file = folder.resolve("config.json");
    Config config = new Config(file, objectIn(file), "", keptLayers, dropout);
    config.requireAbsent("quantization_config");
    config.requireAbsent("pruned_heads");
    config.requireAbsent("auto_map"); // The checkpoint brings Python code of its own.
    return config;
  }

  /** Another of a checkpoint's files of settings. One that is not there has only defaults. */
  public static Config readIfPresent(Path file) {
    return Files.exists(file) ? new Config(file, objectIn(file), "", null, null) : empty();
  }

  public static Config empty() {
    return new Config(Path.of(""), Json.object(), "", null, null);
  }

  private static ObjectNode objectIn(Path file) {
    if (!(Json.read(file, Json.SMALL) instanceof ObjectNode json)) {
      throw new InvalidInputException(file + ": not a JSON object. Mend or replace the file.");
    }
    return json;
  }

  /** A copy of all that the file says. */
  public ObjectNode toJson() {
    return json.deepCopy();
  }

  /** A value that no getter fits, for the caller to check. */
  public JsonNode get(String key) {
    return json.path(key);
  }

  public boolean flag(String key, boolean fallback) {
    return choice(key, String.valueOf(fallback), Map.of("true", true, "false", false));
  }

  /** The configuration of the layers that were kept, with no head, in 32-bit floats. */
  ObjectNode ofBareEncoder(Shape shape) {
    ObjectNode saved = json.deepCopy().put(shape.layers().key(), shape.layers().kept());
    if (saved.get("layer_types") instanceof ArrayNode types) {
      saved
          .putArray("layer_types")
          .addAll(types.valueStream().limit(shape.layers().kept()).toList());
    }
    return saved.remove(List.of("architectures", "dtype", "torch_dtype", "_name_or_path"));
  }

  /** The settings inside an object or, by their places, a list. There may be none. */
  public Config section(String key) {
    ObjectNode inside = Json.object();
    if (json.get(key) instanceof ArrayNode list) {
      list.forEach(item -> inside.set(String.valueOf(inside.size()), item));
    } else {
      json.path(key).forEachEntry(inside::set);
    }
    return new Config(file, inside, prefix + key + ".", keptLayers, dropout);
  }

  double positive(String key, double fallback) {
    if (json.hasNonNull(key) && !(json.path(key).doubleValue() > 0)) {
      throw mistaken(key, "a number above 0");
    }
    return json.hasNonNull(key) ? json.path(key).doubleValue() : fallback;
  }

  /** A dimension of some weight. */
  public int size(String key, int fallback) {
    return integer(key, fallback, 1, LARGEST_SIZE);
  }

  public int integer(String key, int fallback, int least, int most) {
    JsonNode value = json.path(key);
    int number = json.hasNonNull(key) ? value.asInt() : fallback;
    if ((json.hasNonNull(key) && !value.isInt()) || number < least || number > most) {
      throw mistaken(key, "a whole number from " + least + " to " + most);
    }
    return number;
  }

  /** The number of attention heads, which share the width equally. */
  int heads(String key, int fallback, int width) {
    int heads = size(key, fallback);
    if (width % heads != 0) {
      throw mistaken(key, "a divisor of the hidden size, " + width);
    }
    return heads;
  }

  Shape.Layers layers(String key, int fallback) {
    int published = integer(key, fallback, 1, MOST_LAYERS);
    if (keptLayers != null && keptLayers > published) {
      throw new InvalidInputException(
          "%s: the encoder has %d layers, so %d cannot be kept. Ask for at most %d."
              .formatted(file, published, keptLayers, published));
    }
    return new Shape.Layers(key, published, keptLayers == null ? published : keptLayers);
  }

  float dropout(String key) {
    return dropout(key, 0.1f);
  }

  float dropout(String key, float fallback) {
    float published = fraction(key, fallback);
    return dropout == null ? published : dropout;
  }

  float epsilon() {
    return fraction("layer_norm_eps", 1e-12f);
  }

  Activation activation(String key) {
    return choice(key, "gelu", ACTIVATIONS);
  }

  /** What a word stands for. With no fallback, the key must be there. */
  public <T> T choice(String key, @Nullable String fallback, Map<String, T> known) {
    String word = json.hasNonNull(key) ? json.path(key).asText() : fallback;
    T chosen = word == null ? null : known.get(word);
    if (chosen == null) {
      throw unimplemented(key, String.join(", ", new TreeSet<>(known.keySet())));
    }
    return chosen;
  }

  /** Refuses any value but the one that is implemented, which is also the default. */
  public void require(String key, Object implemented) {
    String word = implemented.toString();
    choice(key, word, Map.of(word, implemented));
  }

  public void requireAbsent(String key) {
    if (!json.path(key).isEmpty()) {
      throw unimplemented(key, "only checkpoints without it");
    }
  }

  float fraction(String key, float fallback) {
    if (!json.hasNonNull(key)) {
      return fallback;
    }
    float number = json.path(key).floatValue();
    if (!json.path(key).isNumber() || !(number >= 0 && number < 1)) {
      throw mistaken(key, "a number that is at least 0 and below 1");
    }
    return number;
  }

  public InvalidInputException mistaken(String key, String expected) {
    return new InvalidInputException(
        "%s: %s, but it must be %s. Mend or replace the file."
            .formatted(file, stated(key), expected));
  }

  private InvalidInputException unimplemented(String key, String known) {
    String remedy = json.hasNonNull(key) ? "Choose another encoder." : "Add the right one.";
    return new InvalidInputException(
        "%s: %s, and Stemma implements %s. %s".formatted(file, stated(key), known, remedy));
  }

  private String stated(String key) {
    String value = json.hasNonNull(key) ? json.path(key).toString() : "missing";
    boolean cut = value.length() > LONGEST_QUOTE;
    return prefix + key + " is " + (cut ? value.substring(0, LONGEST_QUOTE) + "..." : value);
  }
}
