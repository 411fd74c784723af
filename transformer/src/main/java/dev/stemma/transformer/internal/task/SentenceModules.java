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
import dev.stemma.transformer.internal.model.LastStates;
import dev.stemma.transformer.internal.model.PoolingMode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * What sentence-transformers does before and after an encoder, as a checkpoint's files set it. With
 * no such files, that is the mean of the pieces.
 */
public final class SentenceModules implements TaskLayers {
  private final Backbone backbone;
  private final TaskTokenizer inputs;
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
      Backbone backbone,
      Parameters parameters,
      TaskTokenizer inputs,
      Map<String, String> ownPrompts) {
    this.backbone = backbone;
    this.inputs = inputs;
    SentenceFiles files =
        SentenceFiles.read(backbone.folder, file -> backbone.checkpoint.file(file).isPresent());
    maxPieces = inputs.limit(files.encoder(), "max_seq_length", inputs.limit());
    lowercases = files.encoder().flag("do_lower_case", false);
    savedSettings.put(SentenceFiles.ENCODER.formatted("bert"), files.encoder().toJson());
    list("Transformer");

    poolings = files.poolings();
    poolsPrompt = files.pooling().flag("include_prompt", true);
    ObjectNode pooling = files.pooling().toJson();
    savedSettings.put(
        SentenceFiles.POOLING,
        pooling.isEmpty() ? pooling.put("word_embedding_dimension", backbone.width()) : pooling);
    list("Pooling");

    int width = backbone.width() * poolings.size();
    for (JsonNode module : files.further()) {
      String type = SentenceFiles.typeOf(module);
      String path = list(type);
      if (type.equals("Dense")) {
        var dense = new DenseModule(backbone.checkpoint, module.path("path").asText(), width);
        denses.put(path, parameters.names().under(path).add(dense));
        savedSettings.put(path + "/config.json", dense.config.toJson());
        afterPooling.add(dense::forward);
        width = dense.outputs;
      } else {
        afterPooling.add(SentenceModules::normalize);
      }
    }
    Config general = files.general();
    dimension = Math.min(width, general.size("truncate_dim", width));

    general.get("prompts").forEachEntry((name, text) -> prompts.put(name, text.asText("")));
    prompts.putAll(ownPrompts);
    defaultPrompt = new Prompt(prompts.getOrDefault(general.text("default_prompt_name", ""), ""));
    ObjectNode savedGeneral = general.toJson();
    prompts.forEach(savedGeneral.putObject("prompts")::put);
    savedSettings.put(SentenceFiles.GENERAL, savedGeneral);
    savedSettings.put(SentenceFiles.MODULES, savedModules);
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
  public Var forward(LastStates states, Offsets sequences, int[][] rows) {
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

  /** Character by character, as the tokenizers library does: a final sigma is like any other. */
  private static String lowercase(String text) {
    return text.replace('Σ', 'σ').toLowerCase(Locale.ROOT);
  }
}
