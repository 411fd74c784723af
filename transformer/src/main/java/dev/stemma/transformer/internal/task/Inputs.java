package dev.stemma.transformer.internal.task;

import com.fasterxml.jackson.databind.JsonNode;
import dev.stemma.transformer.Tokenizer;
import dev.stemma.transformer.Tokenizer.Encoding;
import dev.stemma.transformer.internal.model.Backbone;
import dev.stemma.transformer.internal.model.Config;
import java.util.stream.Stream;

/** Texts as transformers' tokenizer hands them to a model, with {@code truncation=True}. */
public final class Inputs {
  /** No usable limit is lower: a pair may have four special pieces. */
  private static final int LEAST_LIMIT = 6;

  private final Tokenizer tokenizer;
  private final int encoderLimit;
  private final int limit;
  private final boolean hasSegments;

  Inputs(Backbone backbone) {
    tokenizer = backbone.tokenizer;
    encoderLimit = backbone.maxPieces();
    Config settings = Config.readIfPresent(backbone.folder.resolve("tokenizer_config.json"));
    settings.require("truncation_side", "right");
    limit = limit(settings, "model_max_length", limit(settings, "max_len", encoderLimit));
    hasSegments = hasSegments(settings, backbone.config);
  }

  /** The longest sequence that both the tokenizer's settings and the encoder allow. */
  public int limit() {
    return limit;
  }

  /** A length from a file of settings, where 1e30 stands for none. */
  int limit(Config settings, String key, int fallback) {
    JsonNode value = settings.get(key);
    if (value.isMissingNode() || value.isNull()) {
      return fallback;
    }
    if (value.doubleValue() < LEAST_LIMIT) {
      throw settings.mistaken(key, "a number of at least " + LEAST_LIMIT);
    }
    return (int) Math.min(value.doubleValue(), encoderLimit);
  }

  public Encoding of(String text, int maxPieces) {
    return withKnownSegments(tokenizer.encode(text, maxPieces));
  }

  /** As in transformers, an empty second text is none. */
  public Encoding of(String first, String second) {
    return second.isEmpty()
        ? of(first, limit)
        : withKnownSegments(tokenizer.encodePair(first, second, limit));
  }

  private Encoding withKnownSegments(Encoding input) {
    return hasSegments ? input : new Encoding(input.ids(), new int[input.ids().length]);
  }

  /** Unless the settings ask for them, only BERT's tokenizer class gives token_type_ids. */
  private static boolean hasSegments(Config settings, Config model) {
    JsonNode names = settings.get("model_input_names");
    if (names.isArray()) {
      return names.valueStream().anyMatch(name -> name.asText().equals("token_type_ids"));
    }
    return Stream.of(
            settings.get("tokenizer_class"), model.get("tokenizer_class"), model.get("model_type"))
        .filter(JsonNode::isTextual)
        .limit(1)
        .anyMatch(name -> name.asText().matches("(?i)(bert|electra)(Tokenizer(Fast)?)?"));
  }
}
