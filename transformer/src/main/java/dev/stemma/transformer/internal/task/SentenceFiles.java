package dev.stemma.transformer.internal.task;

import com.fasterxml.jackson.databind.JsonNode;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.internal.Json;
import dev.stemma.transformer.internal.model.Config;
import dev.stemma.transformer.internal.model.PoolingMode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The settings that sentence-transformers keeps beside an encoder. A plain encoder's are empty.
 *
 * @param further the listed modules after the pooling
 */
public record SentenceFiles(
    Config encoder, Config general, Config pooling, List<JsonNode> further) {
  static final String MODULES = "modules.json";
  static final String GENERAL = "config_sentence_transformers.json";
  static final String ENCODER = "sentence_%s_config.json";
  static final String POOLING = "1_Pooling/config.json";
  private static final int MOST_MODULES = 16;
  private static final List<String> OVERRIDES =
      List.of(
          "model_args",
          "model_kwargs",
          "config_args",
          "config_kwargs",
          "tokenizer_args",
          "processor_kwargs",
          "processing_kwargs");

  /** A pooling's name, and the switch that older files have for it. */
  private record Mode(PoolingMode pooling, String name, String flag) {}

  private static final List<Mode> MODES =
      List.of(
          new Mode(PoolingMode.CLS, "cls", "cls_token"),
          new Mode(PoolingMode.MAX, "max", "max_tokens"),
          new Mode(PoolingMode.MEAN, "mean", "mean_tokens"),
          new Mode(PoolingMode.MEAN_SQRT_LENGTH, "mean_sqrt_len_tokens", "mean_sqrt_len_tokens"),
          new Mode(PoolingMode.WEIGHTED_MEAN, "weightedmean", "weightedmean_tokens"),
          new Mode(PoolingMode.LAST, "lasttoken", "lasttoken"));

  /** {@code fetch} brings a file into the model's folder, and says whether there is one. */
  public static SentenceFiles read(Path folder, Predicate<String> fetch) {
    if (!fetch.test(MODULES)) {
      return new SentenceFiles(Config.empty(), Config.empty(), Config.empty(), List.of());
    }
    List<JsonNode> further = afterPooling(folder.resolve(MODULES));
    // The pooling's file is fetched last, here as in Python. With it, the folder is complete.
    Predicate<String> has =
        Files.exists(folder.resolve(POOLING)) ? file -> Files.exists(folder.resolve(file)) : fetch;
    Stream<String> olderNames =
        Stream.of("bert", "roberta", "distilbert", "xlm-roberta", "xlnet").map(ENCODER::formatted);
    Config encoder = firstOf(folder, olderNames, has);
    OVERRIDES.forEach(encoder::requireAbsent);
    encoder.require("transformer_task", "feature-extraction");
    Config general = firstOf(folder, Stream.of(GENERAL), has);
    if (!has.test(POOLING)) {
      throw missing(folder.resolve(POOLING));
    }
    return new SentenceFiles(
        encoder, general, Config.readIfPresent(folder.resolve(POOLING)), further);
  }

  static InvalidInputException missing(Path file) {
    return new InvalidInputException(file + " is missing. Copy the model with its subfolders.");
  }

  List<PoolingMode> poolings() {
    Map<String, PoolingMode> known =
        MODES.stream().collect(Collectors.toMap(Mode::name, Mode::pooling));
    JsonNode named = pooling.get("pooling_mode");
    if (named.isArray() && !named.isEmpty()) {
      Config list = pooling.section("pooling_mode");
      return Stream.iterate(0, i -> i + 1)
          .limit(named.size())
          .map(i -> list.choice(i.toString(), null, known))
          .toList();
    }
    List<PoolingMode> flagged =
        MODES.stream()
            .filter(mode -> pooling.flag("pooling_mode_" + mode.flag(), false))
            .map(Mode::pooling)
            .toList();
    return named.isMissingNode() && !flagged.isEmpty()
        ? flagged
        : List.of(pooling.choice("pooling_mode", "mean", known));
  }

  private static Config firstOf(Path folder, Stream<String> names, Predicate<String> has) {
    return names
        .filter(has)
        .findFirst()
        .map(name -> Config.readIfPresent(folder.resolve(name)))
        .orElseGet(Config::empty);
  }

  /** The listed modules after the first two. */
  private static List<JsonNode> afterPooling(Path file) {
    List<JsonNode> modules = Json.read(file, Json.SMALL).valueStream().toList();
    List<String> types = modules.stream().limit(MOST_MODULES).map(SentenceFiles::typeOf).toList();
    List<String> paths = modules.stream().limit(2).map(m -> m.path("path").asText()).toList();
    if (!String.join(" ", types).matches("Transformer Pooling( Dense| Normalize)*")
        || types.size() < modules.size()
        || !paths.equals(List.of("", "1_Pooling"))) {
      throw new InvalidInputException(
          ("%s: the modules are %s, and Stemma implements a Transformer in the model's own folder, "
                  + "Pooling in 1_Pooling, and then Dense and Normalize. Choose another model.")
              .formatted(file, types));
    }
    return modules.subList(2, modules.size());
  }

  static String typeOf(JsonNode module) {
    return module.path("type").asText().replaceFirst("^sentence_transformers\\.(.*\\.)?", "");
  }
}
