package dev.stemma.transformer.internal.task;

import com.fasterxml.jackson.databind.JsonNode;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.transformer.EncoderOptions;
import dev.stemma.transformer.Tokenizer;
import dev.stemma.transformer.Tokenizer.Encoding;
import dev.stemma.transformer.Tokenizer.Pair;
import dev.stemma.transformer.internal.model.Backbone;
import dev.stemma.transformer.internal.model.Config;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Texts as transformers' tokenizer hands them to a model, with {@code truncation=True}. */
public final class TaskTokenizer {
  /** No usable limit is lower: a pair may have four special pieces. */
  private static final int LEAST_LIMIT = 6;

  final Tokenizer tokenizer;
  private final boolean limitIsChosen;
  private final int encoderLimit;
  private final int limit;
  private final boolean hasSegments;

  public TaskTokenizer(Backbone backbone, EncoderOptions options) {
    tokenizer = backbone.tokenizer;
    encoderLimit = backbone.maxPieces();
    limitIsChosen = options.maxPieces().isPresent();
    if (options.maxPieces().orElse(LEAST_LIMIT) < LEAST_LIMIT) {
      throw new InvalidInputException("`withMaxPieces` must be at least " + LEAST_LIMIT + ".");
    }
    Config settings = Config.readIfPresent(backbone.folder.resolve("tokenizer_config.json"));
    settings.require("truncation_side", "right");
    limit = limit(settings, "model_max_length", limit(settings, "max_len", encoderLimit));
    hasSegments = hasSegments(settings, backbone.config);
  }

  /**
   * The longest sequence that the encoder allows, and the user or else the tokenizer's settings.
   */
  public int limit() {
    return limit;
  }

  /** A length from a file of settings, where 1e30 stands for none. */
  int limit(Config settings, String key, int fallback) {
    JsonNode value = settings.get(key);
    if (limitIsChosen || value.isMissingNode() || value.isNull()) {
      return fallback;
    }
    if (value.doubleValue() < LEAST_LIMIT) {
      throw settings.mistaken(key, "a number of at least " + LEAST_LIMIT);
    }
    return (int) Math.min(value.doubleValue(), encoderLimit);
  }

  /** As in transformers, an empty second text is none. */
  public TaskInput of(String first, String second) {
    return of(
        second.isEmpty()
            ? tokenizer.encode(first, limit)
            : tokenizer.encodePair(first, second, limit));
  }

  /** A pair whose second text stays whole: transformers' {@code only_first}. */
  public TaskInput cutFirst(String first, String second) {
    // In twice the room, a second text that fits at all is not cut.
    Pair pair =
        tokenizer.encodePairWithOffsets(
            first, second, (int) Math.min(2L * limit, Integer.MAX_VALUE));
    int[] texts = pair.sequenceIds();
    int[] ofFirst = IntStream.range(0, texts.length).filter(i -> texts[i] == 0).toArray();
    int excess = texts.length - limit;
    if (excess <= 0) {
      return of(pair.encoding());
    }
    if (excess >= ofFirst.length) {
      throw new InvalidInputException(
          "A hypothesis leaves its text no room in %d pieces. Shorten it.".formatted(limit));
    }
    int cut = ofFirst[ofFirst.length - excess];
    int[] kept = IntStream.range(0, limit).map(i -> i < cut ? i : i + excess).toArray();
    return of(
        new Encoding(
            IntStream.of(kept).map(i -> pair.encoding().ids()[i]).toArray(),
            IntStream.of(kept).map(i -> pair.encoding().segments()[i]).toArray()));
  }

  /** With no segments, unless transformers would give the model some. */
  public TaskInput of(Encoding encoding) {
    int[] ids = encoding.ids();
    return new TaskInput(hasSegments ? encoding : new Encoding(ids, new int[ids.length]));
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
