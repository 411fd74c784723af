package dev.stemma.transformer.internal.task;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.stemma.autograd.Var;
import dev.stemma.nn.Parameters;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.NamedTensors;
import dev.stemma.tensor.Offsets;
import dev.stemma.tensor.Safetensors;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.internal.Json;
import dev.stemma.transformer.Tokenizer.Encoding;
import dev.stemma.transformer.internal.checkpoint.CheckpointWriter.Content;
import dev.stemma.transformer.internal.checkpoint.Checkpoints;
import dev.stemma.transformer.internal.model.Backbone;
import dev.stemma.transformer.internal.model.Config;
import dev.stemma.transformer.internal.model.PoolingMode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What sentence-transformers does before and after an encoder, as a checkpoint's files set it. With
 * no such files, that is the mean of the pieces.
 */
public final class SentenceModules implements Top {
  private static final String MODULES = "modules.json";
  private static final String GENERAL = "config_sentence_transformers.json";
  private static final String ENCODER = "sentence_%s_config.json";
  private static final String POOLING = "1_Pooling";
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

  private final Backbone backbone;
  private final Inputs inputs;
  private final ArrayNode savedModules = Json.object().arrayNode();
  private final Map<String, JsonNode> savedSettings = new LinkedHashMap<>();
  private final List<PoolingMode> poolings;
  private final List<UnaryOperator<Var>> afterPooling = new ArrayList<>();

  /** By the subfolder that each is saved in, which its parameters' names start with. */
  private final Map<String, DenseModule> denses = new LinkedHashMap<>();

  private final Map<String, String> prompts = new LinkedHashMap<>();
  private final Prompt defaultPrompt;
  private final boolean poolsPrompt;
  private final boolean lowercases;
  private final int maxPieces;
  private final int dimension;

  public SentenceModules(
      Backbone backbone, Parameters parameters, Inputs inputs, Map<String, String> ownPrompts) {
    this.backbone = backbone;
    this.inputs = inputs;
    Path folder = backbone.folder;
    Predicate<String> fetch = file -> backbone.checkpoint.file(file).isPresent();
    boolean listed = fetch.test(MODULES);
    List<JsonNode> further = listed ? afterPooling(folder.resolve(MODULES)) : List.of();
    // The pooling's file is fetched last, here as in Python. With it, the folder is complete.
    String poolingFile = POOLING + "/config.json";
    boolean complete = Files.exists(folder.resolve(poolingFile));
    Predicate<String> has =
        file -> listed && (complete ? Files.exists(folder.resolve(file)) : fetch.test(file));

    Stream<String> olderNames =
        Stream.of("bert", "roberta", "distilbert", "xlm-roberta", "xlnet").map(ENCODER::formatted);
    Config encoder = firstOf(folder, olderNames, has);
    OVERRIDES.forEach(encoder::requireAbsent);
    encoder.require("transformer_task", "feature-extraction");
    maxPieces = inputs.limit(encoder, "max_seq_length", inputs.limit());
    lowercases = encoder.flag("do_lower_case", false);
    savedSettings.put(ENCODER.formatted("bert"), encoder.toJson());
    list("Transformer");

    Config general = firstOf(folder, Stream.of(GENERAL), has);
    if (listed && !has.test(poolingFile)) {
      throw DenseModule.missing(folder.resolve(poolingFile));
    }
    Config pooling = firstOf(folder, Stream.of(poolingFile), has);
    poolings = poolings(pooling);
    poolsPrompt = pooling.flag("include_prompt", true);
    savedSettings.put(
        poolingFile,
        listed
            ? pooling.toJson()
            : Json.object().put("word_embedding_dimension", backbone.width()));
    list("Pooling");

    int width = backbone.width() * poolings.size();
    for (JsonNode module : further) {
      String path = list(typeOf(module));
      if (typeOf(module).equals("Dense")) {
        var dense = new DenseModule(backbone.checkpoint, module.path("path").asText(), width);
        denses.put(path, parameters.names().under(path).add(dense));
        savedSettings.put(path + "/config.json", dense.config.toJson());
        afterPooling.add(dense::forward);
        width = dense.outputs;
      } else {
        afterPooling.add(SentenceModules::normalize);
      }
    }
    dimension = Math.min(width, general.size("truncate_dim", width));

    general.get("prompts").forEachEntry((name, text) -> prompts.put(name, text.asText("")));
    prompts.putAll(ownPrompts);
    defaultPrompt = new Prompt(prompts.getOrDefault(general.text("default_prompt_name", ""), ""));
    ObjectNode savedGeneral = general.toJson();
    prompts.forEach(savedGeneral.putObject("prompts")::put);
    savedSettings.put(GENERAL, savedGeneral);
    savedSettings.put(MODULES, savedModules);
  }

  /** Words that go before each text. */
  public final class Prompt {
    private final String words;
    private final int unpooled;

    private Prompt(String words) {
      this.words = words;
      unpooled =
          poolsPrompt || words.isEmpty()
              ? 0
              : pieces(words).ids().length - Math.min(1, inputs.tokenizer.suffix().length);
    }

    public TaskInput encode(String text) {
      TaskInput all = inputs.of(pieces(words.concat(text)));
      int first = Math.clamp(all.length() - 1, 0, unpooled);
      return new TaskInput(all.encoding(), Arrays.copyOfRange(all.rows(), first, all.length()));
    }

    private Encoding pieces(String text) {
      return inputs.tokenizer.encode(lowercases ? lowercase(text) : text, maxPieces);
    }
  }

  public int maxPieces() {
    return maxPieces;
  }

  public int dimension() {
    return dimension;
  }

  public Map<String, String> prompts() {
    return Collections.unmodifiableMap(prompts);
  }

  public Prompt defaultPrompt() {
    return defaultPrompt;
  }

  public Prompt prompt(String name) {
    String words = prompts.get(name);
    if (words == null) {
      throw new InvalidInputException(
          "%s has no prompt '%s', only %s. Give its words yourself."
              .formatted(backbone.checkpoint, name, prompts.keySet()));
    }
    return new Prompt(words);
  }

  @Override
  public Var forward(Var states, Offsets sequences, int[][] rows) {
    List<Var> parts = poolings.stream().map(p -> p.apply(states, sequences, rows)).toList();
    Var x = parts.size() == 1 ? parts.getFirst() : Var.cat(1, parts);
    for (UnaryOperator<Var> module : afterPooling) {
      x = module.apply(x);
    }
    return dimension == x.size(1) ? x : x.narrow(1, 0, dimension);
  }

  /** Each row over its length. A row of zeros stays. */
  public static Var normalize(Var x) {
    return x.div(x.mul(x).sum(1, true).add(1e-24f).sqrt());
  }

  @Override
  public void load() {
    Map<String, NamedTensors> files = new LinkedHashMap<>();
    try {
      denses.forEach((path, dense) -> files.put(path + ".", Checkpoints.open(dense.folder)));
      backbone.load(weights -> new AmendedTensors(weights, Set.of(), files));
    } finally {
      files.values().forEach(NamedTensors::close);
    }
  }

  @Override
  public void save(Path folder, Map<String, Tensor> weights) {
    Map<String, Content> files = new LinkedHashMap<>();
    savedSettings.forEach((name, settings) -> files.put(name, to -> Json.write(to, settings)));
    Map<String, Tensor> encoder = new LinkedHashMap<>(weights);
    for (String path : denses.keySet()) {
      Map<String, Tensor> own = new LinkedHashMap<>();
      weights.keySet().stream()
          .filter(name -> name.startsWith(path + "."))
          .forEach(name -> own.put(name.substring(path.length() + 1), encoder.remove(name)));
      files.put(path + "/model.safetensors", to -> Safetensors.write(to, own));
    }
    backbone.writer.write(folder, backbone.savedConfig(), encoder, files);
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
    List<String> types = modules.stream().limit(MOST_MODULES).map(SentenceModules::typeOf).toList();
    List<String> paths = modules.stream().limit(2).map(m -> m.path("path").asText()).toList();
    if (!String.join(" ", types).matches("Transformer Pooling( Dense| Normalize)*")
        || types.size() < modules.size()
        || !paths.equals(List.of("", POOLING))) {
      throw new InvalidInputException(
          ("%s: the modules are %s, and Stemma implements a Transformer in the model's own folder, "
                  + "Pooling in %s, and then Dense and Normalize. Choose another model.")
              .formatted(file, types, POOLING));
    }
    return modules.subList(2, modules.size());
  }

  private static String typeOf(JsonNode module) {
    return module.path("type").asText().replaceFirst("^sentence_transformers\\.(.*\\.)?", "");
  }

  /** Lists a module under the name that every release knows, and gives its subfolder. */
  private String list(String type) {
    int index = savedModules.size();
    String path = index == 0 ? "" : index + "_" + type;
    savedModules
        .addObject()
        .put("idx", index)
        .put("name", String.valueOf(index))
        .put("path", path)
        .put("type", "sentence_transformers.models." + type);
    return path;
  }

  private static List<PoolingMode> poolings(Config config) {
    Map<String, PoolingMode> known =
        MODES.stream().collect(Collectors.toMap(Mode::name, Mode::pooling));
    JsonNode named = config.get("pooling_mode");
    if (named.isArray() && !named.isEmpty()) {
      Config list = config.section("pooling_mode");
      return Stream.iterate(0, i -> i + 1)
          .limit(named.size())
          .map(i -> list.choice(i.toString(), null, known))
          .toList();
    }
    List<PoolingMode> flagged =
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
