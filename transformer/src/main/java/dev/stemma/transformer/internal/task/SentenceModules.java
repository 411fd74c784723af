package dev.stemma.transformer.internal.task;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.stemma.autograd.Elementwise;
import dev.stemma.autograd.Reductions;
import dev.stemma.autograd.Shapes;
import dev.stemma.autograd.Step;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.Offsets;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.internal.Json;
import dev.stemma.transformer.Tokenizer.Encoding;
import dev.stemma.transformer.internal.checkpoint.CheckpointWriter;
import dev.stemma.transformer.internal.model.Config;
import dev.stemma.transformer.internal.model.Pooling;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What sentence-transformers does before and after an encoder, as a checkpoint's files set it. With
 * no such files, that is the mean of the pieces.
 */
public final class SentenceModules {
  private static final String MODULES = "modules.json";
  private static final String GENERAL = "config_sentence_transformers.json";
  private static final String ENCODER = "sentence_%s_config.json";
  private static final String POOLING = "1_Pooling";
  private static final List<String> TYPES = List.of("Transformer", "Pooling", "Normalize");
  private static final List<String> PATHS = List.of("", POOLING, "2_Normalize");

  /** A pooling's name, and the switch that older files have for it. */
  private record Mode(Pooling pooling, String name, String flag) {}

  private static final List<Mode> MODES =
      List.of(
          new Mode(Pooling.CLS, "cls", "cls_token"),
          new Mode(Pooling.MAX, "max", "max_tokens"),
          new Mode(Pooling.MEAN, "mean", "mean_tokens"),
          new Mode(Pooling.MEAN_SQRT_LENGTH, "mean_sqrt_len_tokens", "mean_sqrt_len_tokens"),
          new Mode(Pooling.WEIGHTED_MEAN, "weightedmean", "weightedmean_tokens"),
          new Mode(Pooling.LAST, "lasttoken", "lasttoken"));

  private final Map<String, JsonNode> files = new LinkedHashMap<>();
  private final Inputs inputs;
  private final List<Pooling> poolings;
  private final boolean normalizes;
  private final boolean lowercases;
  private final String prompt;
  private final int maxPieces;
  private final int dimension;

  /** {@code fetch} brings a file into the model's folder, and says whether there is one. */
  public SentenceModules(TaskModel model, Predicate<String> fetch) {
    Path folder = model.backbone.folder;
    int width = model.backbone.width();
    boolean listed = fetch.test(MODULES);
    // The pooling's file is fetched last, here as in Python. With it, the folder is complete.
    String poolingFile = POOLING + "/config.json";
    boolean complete = Files.exists(folder.resolve(poolingFile));
    Predicate<String> has =
        file -> listed && (complete ? Files.exists(folder.resolve(file)) : fetch.test(file));
    normalizes = listed && listsNormalize(folder.resolve(MODULES));

    Stream<String> olderNames =
        Stream.of("bert", "roberta", "distilbert", "xlm-roberta", "xlnet").map(ENCODER::formatted);
    Config encoder = firstOf(folder, olderNames, has);
    Stream.of(
            "processing_kwargs",
            "model_args",
            "model_kwargs",
            "tokenizer_args",
            "processor_kwargs",
            "config_args",
            "config_kwargs")
        .forEach(encoder::requireAbsent);
    inputs = model.inputs;
    maxPieces = inputs.limit(encoder, "max_seq_length", inputs.limit());
    lowercases = encoder.flag("do_lower_case", false);

    Config general = firstOf(folder, Stream.of(GENERAL), has);
    if (listed && !has.test(poolingFile)) {
      throw new InvalidInputException(
          folder.resolve(poolingFile) + " is missing. Copy the model with its subfolders.");
    }
    Config pooling = firstOf(folder, Stream.of(poolingFile), has);
    poolings = poolings(pooling);

    prompt = general.get("prompts").path(general.get("default_prompt_name").asText()).asText("");
    if (!prompt.isEmpty()) {
      pooling.require("include_prompt", true);
    }
    int whole = width * poolings.size();
    dimension = Math.min(whole, general.size("truncate_dim", whole));

    files.put(MODULES, moduleList(normalizes ? 3 : 2));
    files.put(ENCODER.formatted("bert"), encoder.toJson());
    files.put(
        poolingFile,
        listed ? pooling.toJson() : Json.object().put("word_embedding_dimension", width));
    files.put(GENERAL, general.toJson());
  }

  public int maxPieces() {
    return maxPieces;
  }

  public int dimension() {
    return dimension;
  }

  public Encoding encode(String text) {
    String prompted = prompt.concat(text);
    return inputs.of(lowercases ? lowercase(prompted) : prompted, maxPieces);
  }

  /** From [all pieces, hidden] to [sequences, dimension]. */
  public Tensor apply(Step step, Tensor states, Offsets sequences) {
    List<Tensor> parts = poolings.stream().map(p -> p.apply(step, states, sequences)).toList();
    Tensor pooled = parts.size() == 1 ? parts.getFirst() : Shapes.concatenate(step, parts, 1);
    Tensor whole = normalizes ? normalize(step, pooled) : pooled;
    return dimension == whole.columns() ? whole : Shapes.slice(step, whole, 0, dimension);
  }

  /** Each row over its length. A row of zeros stays. */
  public static Tensor normalize(Step step, Tensor x) {
    Tensor squares = Reductions.rowSums(step, Elementwise.multiply(step, x, x));
    return Elementwise.divide(
        step, x, Elementwise.sqrt(step, Elementwise.add(step, squares, 1e-24f)));
  }

  public Map<String, CheckpointWriter.Content> files() {
    Map<String, CheckpointWriter.Content> saved = new LinkedHashMap<>();
    files.forEach((name, settings) -> saved.put(name, to -> Json.write(to, settings)));
    return saved;
  }

  private static Config firstOf(Path folder, Stream<String> names, Predicate<String> has) {
    return names
        .filter(has)
        .findFirst()
        .map(name -> Config.readIfPresent(folder.resolve(name)))
        .orElseGet(Config::empty);
  }

  private static boolean listsNormalize(Path file) {
    List<JsonNode> modules = Json.read(file, Json.SMALL).valueStream().toList();
    List<String> types =
        modules.stream()
            .map(m -> m.path("type").asText().replaceFirst("^sentence_transformers\\.(.*\\.)?", ""))
            .toList();
    List<String> paths = modules.stream().limit(2).map(m -> m.path("path").asText()).toList();
    if (!(types.equals(TYPES) || types.equals(TYPES.subList(0, 2)))
        || !paths.equals(PATHS.subList(0, 2))) {
      throw new InvalidInputException(
          ("%s: the modules are %s, and Stemma implements a Transformer in the model's own folder, "
                  + "Pooling in %s, and perhaps Normalize. Choose another model.")
              .formatted(file, types, POOLING));
    }
    return types.equals(TYPES);
  }

  /** Under the names that every release of sentence-transformers knows. */
  private static JsonNode moduleList(int count) {
    ArrayNode list = Json.object().arrayNode();
    for (int i = 0; i < count; i++) {
      list.addObject()
          .put("idx", i)
          .put("name", String.valueOf(i))
          .put("path", PATHS.get(i))
          .put("type", "sentence_transformers.models." + TYPES.get(i));
    }
    return list;
  }

  private static List<Pooling> poolings(Config config) {
    Map<String, Pooling> known =
        MODES.stream().collect(Collectors.toMap(Mode::name, Mode::pooling));
    JsonNode named = config.get("pooling_mode");
    if (named.isArray() && !named.isEmpty()) {
      Config list = config.section("pooling_mode");
      return Stream.iterate(0, i -> i + 1)
          .limit(named.size())
          .map(i -> list.choice(i.toString(), null, known))
          .toList();
    }
    List<Pooling> flagged =
        MODES.stream()
            .filter(mode -> config.flag("pooling_mode_" + mode.flag(), false))
            .map(Mode::pooling)
            .toList();
    return named.isMissingNode() && !flagged.isEmpty()
        ? flagged
        : List.of(config.choice("pooling_mode", "mean", known));
  }

  /** Character by character, as the tokenizers library does: a final sigma is like any other. */
  private static String lowercase(String text) {
    return text.replace('Σ', 'σ').toLowerCase(Locale.ROOT);
  }
}
