package dev.stemma.transformer.internal.model;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.stemma.autograd.Activation;
import dev.stemma.nn.Initializer;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.internal.Json;
import dev.stemma.transformer.EncoderOptions;
import dev.stemma.transformer.ModelConfig;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * A checkpoint's {@code config.json}, with the user's changes. Every value is checked as it is
 * read, and one that is absent has the default that transformers gives it.
 */
public final class Config implements ModelConfig {
  private static final int MOST_LAYERS = 1024;
  private static final int LARGEST_SIZE = 1 << 24;
  private static final int LONGEST_QUOTE = 60;
  private static final String ANOTHER = "Choose another encoder.";
  private static final Map<String, Activation> ACTIVATIONS =
      Map.of(
          "gelu", Activation.GELU,
          "gelu_python", Activation.GELU,
          "gelu_new", Activation.GELU_TANH,
          "gelu_pytorch_tanh", Activation.GELU_TANH,
          "relu", Activation.RELU,
          "silu", Activation.SILU,
          "swish", Activation.SILU);

  private final Path file;
  private final ObjectNode json;
  private final String prefix;
  private final EncoderOptions options;

  /** The key that {@link #layers} was asked for, since architectures differ in it. */
  private @Nullable String layersKey;

  private int publishedLayers;

  private Config(Path file, ObjectNode json, String prefix, EncoderOptions options) {
    this.file = file;
    this.json = json;
    this.prefix = prefix;
    this.options = options;
  }

  public static Config read(Path folder, EncoderOptions options) {
    Path file = folder.resolve("config.json");
    return new Config(file, objectIn(file), "", options);
  }

  /** Another of a checkpoint's files of settings. One that is not there has only defaults. */
  public static Config readIfPresent(Path file) {
    return Files.exists(file)
        ? new Config(file, objectIn(file), "", EncoderOptions.defaults())
        : empty();
  }

  public static Config empty() {
    return new Config(Path.of(""), Json.object(), "", EncoderOptions.defaults());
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

  @Override
  public boolean has(String key) {
    return json.hasNonNull(key);
  }

  @Override
  public String text(String key, String fallback) {
    if (has(key) && !json.get(key).isTextual()) {
      throw mistaken(key, "a string");
    }
    return json.path(key).asText(fallback);
  }

  @Override
  public Initializer initializer() {
    return Initializer.normal(positive("initializer_range", 0.02));
  }

  @Override
  public boolean flag(String key, boolean fallback) {
    return choice(key, String.valueOf(fallback), Map.of("true", true, "false", false));
  }

  /** The configuration of the layers that were kept, with no head, in 32-bit floats. */
  ObjectNode ofBareEncoder(int layers) {
    ObjectNode saved = json.deepCopy();
    if (layersKey != null) {
      saved.put(layersKey, layers);
    }
    if (saved.get("layer_types") instanceof ArrayNode types) {
      saved.putArray("layer_types").addAll(types.valueStream().limit(layers).toList());
    }
    return saved.remove(List.of("architectures", "dtype", "torch_dtype", "_name_or_path"));
  }

  @Override
  public Config section(String key) {
    ObjectNode inside = Json.object();
    if (json.get(key) instanceof ArrayNode list) {
      list.forEach(item -> inside.set(String.valueOf(inside.size()), item));
    } else {
      json.path(key).forEachEntry(inside::set);
    }
    return new Config(file, inside, prefix + key + ".", options);
  }

  @Override
  public double number(String key, double fallback) {
    if (has(key) && !json.get(key).isNumber()) {
      throw mistaken(key, "a number");
    }
    return has(key) ? json.get(key).doubleValue() : fallback;
  }

  @Override
  public double positive(String key, double fallback) {
    if (has(key) && !(json.path(key).doubleValue() > 0)) {
      throw mistaken(key, "a number above 0");
    }
    return has(key) ? json.path(key).doubleValue() : fallback;
  }

  @Override
  public int size(String key, int fallback) {
    return integer(key, fallback, 1, LARGEST_SIZE);
  }

  @Override
  public int integer(String key, int fallback, int least, int most) {
    JsonNode value = json.path(key);
    int number = has(key) ? value.asInt() : fallback;
    if ((has(key) && !value.isInt()) || number < least || number > most) {
      throw mistaken(key, "a whole number from " + least + " to " + most);
    }
    return number;
  }

  @Override
  public int heads(String key, int fallback, int width) {
    int heads = size(key, fallback);
    if (width % heads != 0) {
      throw mistaken(key, "a divisor of the hidden size, " + width);
    }
    return heads;
  }

  @Override
  public int layers(String key, int fallback) {
    layersKey = key;
    publishedLayers = integer(key, fallback, 1, MOST_LAYERS);
    int kept = options.layers().orElse(publishedLayers);
    if (kept > publishedLayers) {
      throw new InvalidInputException(
          "%s: the encoder has %d layers, so %d cannot be kept. Ask for at most %d."
              .formatted(file, publishedLayers, kept, publishedLayers));
    }
    return kept;
  }

  /** The checkpoint's own number, once {@link #layers} has read it. */
  int publishedLayers() {
    return publishedLayers;
  }

  float dropout(String key) {
    return dropout(key, 0.1f);
  }

  @Override
  public float dropout(String key, float fallback) {
    float published = fraction(key, fallback);
    return options.dropout().orElse(published);
  }

  Activation activation(String key) {
    return activation(key, "gelu");
  }

  @Override
  public Activation activation(String key, String fallback) {
    return choice(key, fallback, ACTIVATIONS);
  }

  @Override
  public <T> T choice(String key, @Nullable String fallback, Map<String, T> known) {
    String word = has(key) ? json.path(key).asText() : fallback;
    T chosen = word == null ? null : known.get(word);
    if (chosen == null) {
      throw unimplemented(key, known.keySet(), has(key) ? ANOTHER : "Add the right one.");
    }
    return chosen;
  }

  @Override
  public void require(String key, Object implemented) {
    String word = implemented.toString();
    choice(key, word, Map.of(word, implemented));
  }

  @Override
  public void requireAbsent(String key) {
    if (!json.path(key).isEmpty()) {
      throw unimplemented(key, Set.of("only checkpoints without it"), ANOTHER);
    }
  }

  @Override
  public float fraction(String key, float fallback) {
    if (!has(key)) {
      return fallback;
    }
    float number = json.path(key).floatValue();
    if (!json.path(key).isNumber() || !(number >= 0 && number < 1)) {
      throw mistaken(key, "a number that is at least 0 and below 1");
    }
    return number;
  }

  @Override
  public InvalidInputException mistaken(String key, String expected) {
    return new InvalidInputException(
        "%s: %s, but it must be %s. Mend or replace the file."
            .formatted(file, stated(key), expected));
  }

  InvalidInputException unimplemented(String key, Set<String> known, String remedy) {
    return new InvalidInputException(
        "%s: %s, and Stemma implements %s. %s"
            .formatted(file, stated(key), String.join(", ", new TreeSet<>(known)), remedy));
  }

  private String stated(String key) {
    String value = has(key) ? json.path(key).toString() : "missing";
    boolean cut = value.length() > LONGEST_QUOTE;
    return prefix + key + " is " + (cut ? value.substring(0, LONGEST_QUOTE) + "..." : value);
  }
}
