package dev.stemma.train.internal.experiment;

import dev.stemma.parser.Task;
import dev.stemma.parser.internal.model.Decoder;
import dev.stemma.train.internal.Hyperparameter;
import dev.stemma.train.internal.Pretraining;
import dev.stemma.train.internal.Recipe;
import dev.stemma.train.internal.TrainingConfig;
import dev.stemma.train.internal.Transfer;
import dev.stemma.train.internal.loop.SettingNames;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Unfolds a spec's settings, where a list means each of its values, into variants. */
final class SettingsGrid {
  static final String NO_TEACHER = "none";
  private static final int MOST_VARIANTS = 10_000;
  private static final List<String> HYPERPARAMETERS =
      Stream.of(Hyperparameter.values()).map(SettingNames::of).toList();
  private static final List<String> KEYS =
      Stream.of(
              List.of("encoder", "recipe", "decoder", "tasks", "apart", "multilingual"),
              HYPERPARAMETERS,
              Variant.STAGE_ONE_KEYS)
          .flatMap(List::stream)
          .toList();
  private static final List<String> FIXED_STAGE_ONE_KEYS =
      List.of("seed", "lr", "head-lr", "warmup", "dropout", "batch-words", "batch-sentences");

  private final SpecValue spec;
  private final Map<String, String> environment;
  private final Map<String, List<Path>> teachers = new LinkedHashMap<>();

  SettingsGrid(SpecValue spec, Map<String, String> environment) {
    this.spec = spec;
    this.environment = environment;
    spec.get("teachers")
        .members()
        .forEach((name, files) -> teachers.put(name, files.files(environment)));
    spec.get("stage-one").withKeys(FIXED_STAGE_ONE_KEYS);
  }

  List<Variant> variants() {
    Map<String, SpecValue> common = spec.get("settings").withKeys(KEYS).members();
    Map<String, SpecValue> systems = spec.get("systems").members();
    Set<Variant> variants = new LinkedHashSet<>();
    (systems.isEmpty() ? Map.of("", spec.get("settings")) : systems)
        .forEach(
            (system, own) -> {
              Map<String, SpecValue> settings = new LinkedHashMap<>(common);
              settings.putAll(own.withKeys(KEYS).members());
              combinations(settings).forEach(point -> variants.add(variant(system, point)));
            });
    return List.copyOf(variants);
  }

  private static List<Map<String, SpecValue>> combinations(Map<String, SpecValue> settings) {
    List<Map<String, SpecValue>> points = List.of(Map.of());
    for (Map.Entry<String, SpecValue> setting : settings.entrySet()) {
      List<Map<String, SpecValue>> longer = new ArrayList<>();
      for (Map<String, SpecValue> point : points) {
        for (SpecValue value : setting.getValue().items()) {
          longer.add(new LinkedHashMap<>(point));
          longer.getLast().put(setting.getKey(), value);
        }
      }
      if (longer.size() > MOST_VARIANTS) {
        throw setting.getValue().refusal("the grid has over 10,000 points. List fewer values.");
      }
      points = longer;
    }
    return points;
  }

  private Variant variant(String system, Map<String, SpecValue> point) {
    Recipe recipe = choice(point, "recipe", Recipe.class).orElse(Recipe.DEFAULT);
    TrainingConfig config =
        new TrainingConfig(
            recipe,
            choice(point, "decoder", Decoder.class).orElse(recipe.decoder()),
            tasks(point.get("tasks")),
            TrainingConfig.DEFAULT_SEED,
            overrides(point));
    Variant.StageOne stageOne = stageOne(point, config);
    Map<String, String> spelt = new LinkedHashMap<>();
    point.forEach((key, field) -> spelt.put(key, field.value().asText()));
    if (stageOne == null) {
      Variant.STAGE_ONE_KEYS.forEach(spelt::remove);
    }
    SpecValue encoder = point.getOrDefault("encoder", spec.get("settings").get("encoder"));
    boolean apart =
        isOn(
            point,
            "apart",
            config.tasks().containsAll(Set.of(Task.TREE, Task.GRAPH))
                && (stageOne == null || !stageOne.isLast()),
            "it needs a stage two with the tasks tree and graph. Add them.");
    boolean multilingual =
        isOn(
            point,
            "multilingual",
            stageOne == null,
            "it takes the place of stage one. Drop the teacher.");
    return new Variant(
        system,
        spelt,
        encoder.isPresent() ? encoder.folderOrName(environment) : null,
        config,
        apart,
        multilingual,
        stageOne);
  }

  private static boolean isOn(
      Map<String, SpecValue> point, String key, boolean allowed, String otherwise) {
    SpecValue field = point.get(key);
    if (field == null || !field.truth(false)) {
      return false;
    }
    if (!allowed) {
      throw field.refusal(otherwise);
    }
    return true;
  }

  private static Set<Task> tasks(@Nullable SpecValue names) {
    if (names == null) {
      return Set.of(Task.TREE);
    }
    List<String> spelt = List.of(names.text().split(",", -1));
    Set<Task> tasks =
        names.checked(
            () ->
                spelt.stream()
                    .map(name -> SettingNames.parse(Task.class, name))
                    .collect(Collectors.toSet()));
    if (tasks.equals(Set.of(Task.SEGMENT))) {
      throw names.refusal("an experiment trains an encoder. Add another task.");
    }
    return tasks;
  }

  private Variant.@Nullable StageOne stageOne(Map<String, SpecValue> point, TrainingConfig second) {
    SpecValue size = point.get("pretrain-sentences");
    long sentences = size == null ? Pretraining.ALL_SENTENCES : size.wholeNumber(1);
    Decoder decoder = choice(point, "pretrain-decoder", Decoder.class).orElse(null);
    Transfer transfer = choice(point, "transfer", Transfer.class).orElse(Transfer.ENCODER);
    SpecValue stageTwo = point.get("stage-two");
    boolean isLast = stageTwo != null && !stageTwo.truth(true);
    SpecValue teacher = point.get("teacher");
    if (teacher == null || teacher.text().equals(NO_TEACHER)) {
      return null;
    }
    List<Path> files = teachers.get(teacher.text());
    if (files == null) {
      throw teacher.refusal(
          "'" + teacher.text() + "' is not under teachers. Add it, or give none.");
    }
    if (isLast && transfer == Transfer.UNION) {
      throw teacher.refusal("a union has one stage. Drop stage-two.");
    }
    Pretraining data = new Pretraining(files, sentences, decoder, transfer);
    TrainingConfig config =
        second.forStageOne(teacher.checked(() -> data.decoderBefore(second.decoder())));

    SpecValue fixed = spec.get("stage-one");
    Map<Hyperparameter, Double> overrides = new HashMap<>(config.overrides());
    overrides.putAll(overrides(fixed.members()));
    boolean hasOwnSeed = fixed.get("seed").isPresent();
    long seed = hasOwnSeed ? fixed.get("seed").wholeNumber(0) : config.seed();
    return new Variant.StageOne(
        data,
        new TrainingConfig(config.recipe(), config.decoder(), Set.of(Task.TREE), seed, overrides),
        hasOwnSeed,
        isLast);
  }

  private static Map<Hyperparameter, Double> overrides(Map<String, SpecValue> point) {
    Map<Hyperparameter, Double> overrides = new EnumMap<>(Hyperparameter.class);
    for (Hyperparameter hyperparameter : Hyperparameter.values()) {
      SpecValue field = point.get(SettingNames.of(hyperparameter));
      if (field != null) {
        double value = field.number();
        overrides.put(hyperparameter, field.checked(() -> hyperparameter.check(value)));
      }
    }
    return overrides;
  }

  private static <E extends Enum<E>> Optional<E> choice(
      Map<String, SpecValue> point, String key, Class<E> type) {
    return Optional.ofNullable(point.get(key)).map(field -> field.choice(type));
  }
}
