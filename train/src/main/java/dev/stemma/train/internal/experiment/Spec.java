package dev.stemma.train.internal.experiment;

import dev.stemma.parser.score.Metric;
import dev.stemma.parser.score.Scorer;
import dev.stemma.train.internal.TrainingConfig;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An experiment: every variant is trained on every treebank with every seed.
 *
 * @param rawText whether models are scored on text that they split themselves
 * @param plotted the setting along the plot's horizontal axis, if any
 */
public record Spec(
    String title,
    List<Treebank> treebanks,
    List<Variant> variants,
    List<Long> seeds,
    Scorer.Options scoring,
    boolean rawText,
    Metric metric,
    @Nullable String plotted) {
  private static final List<String> KEYS =
      List.of(
          "title",
          "treebanks",
          "teachers",
          "settings",
          "systems",
          "stage-one",
          "seeds",
          "scoring",
          "plot");

  /**
   * Gold data.
   *
   * @param encoder for the variants that name none
   * @param sample how many of the training trees to draw, the same ones for every run; 0 for all
   */
  record Treebank(
      String name,
      @Nullable String encoder,
      List<Path> train,
      List<Path> dev,
      Map<String, List<Path>> tests,
      long sample,
      boolean allowUnknownWords) {
    static final String DEV = "dev";

    String encoderFor(Variant variant) {
      String chosen = variant.encoder();
      return chosen == null ? Objects.requireNonNull(encoder) : chosen;
    }

    /** What is scored: the dev files if there are any, and the tests. */
    Map<String, List<Path>> scored() {
      Map<String, List<Path>> sets =
          new LinkedHashMap<>(dev.isEmpty() ? Map.of() : Map.of(DEV, dev));
      sets.putAll(tests);
      return sets;
    }
  }

  /** Reads a spec, and refuses any mistake in it by its key. */
  public static Spec read(Path file, Map<String, String> environment) {
    SpecValue spec = SpecValue.root(file).withKeys(KEYS);
    List<Treebank> treebanks = new ArrayList<>();
    spec.get("treebanks")
        .members()
        .forEach((name, data) -> treebanks.add(treebank(name, data, environment)));
    if (treebanks.isEmpty()) {
      throw spec.get("treebanks").refusal("name at least one.");
    }
    List<Variant> variants = new SettingsGrid(spec, environment).variants();
    List<Long> seeds = spec.get("seeds").items().stream().map(seed -> seed.wholeNumber(0)).toList();
    SpecValue scoring =
        spec.get("scoring")
            .withKeys(List.of("no-punct", "subtypes", "collapse", "raw-text", "metric"));
    boolean rawText = scoring.get("raw-text").truth(false);
    for (Variant variant : variants) {
      if (variant.encoder() == null
          && (variant.multilingual() || treebanks.stream().anyMatch(t -> t.encoder == null))) {
        spec.get("settings").get("encoder").required();
      }
      if (rawText && !variant.segments()) {
        throw scoring
            .get("raw-text")
            .refusal("a model could not split text. Add segment to every run's tasks.");
      }
    }
    return new Spec(
        spec.get("title").text(),
        treebanks,
        variants,
        seeds.isEmpty() ? List.of(TrainingConfig.DEFAULT_SEED) : seeds,
        new Scorer.Options(
            scoring.get("no-punct").truth(false),
            scoring.get("subtypes").truth(false),
            scoring.get("collapse").truth(false)),
        rawText,
        scoring.get("metric").isPresent() ? scoring.get("metric").choice(Metric.class) : Metric.LAS,
        plotted(spec.get("plot"), variants));
  }

  private static Treebank treebank(String name, SpecValue data, Map<String, String> environment) {
    data.withKeys(List.of("encoder", "train", "dev", "tests", "sample", "allow-unknown-words"));
    Map<String, List<Path>> tests = new LinkedHashMap<>();
    data.get("tests").members().forEach((test, files) -> tests.put(test, files.files(environment)));
    if (tests.containsKey(Treebank.DEV)) {
      throw data.get("tests").refusal("the name 'dev' is taken. Choose another.");
    }
    Treebank treebank =
        new Treebank(
            name,
            data.get("encoder").isPresent() ? data.get("encoder").folderOrName(environment) : null,
            data.get("train").required().files(environment),
            data.get("dev").files(environment),
            tests,
            data.get("sample").isPresent() ? data.get("sample").wholeNumber(1) : 0,
            data.get("allow-unknown-words").truth(false));
    if (treebank.scored().isEmpty()) {
      throw data.refusal("nothing would be scored. Add dev or tests.");
    }
    return treebank;
  }

  private static @Nullable String plotted(SpecValue name, List<Variant> variants) {
    if (!name.isPresent()) {
      return null;
    }
    if (variants.stream().noneMatch(variant -> variant.settings().containsKey(name.text()))) {
      throw name.refusal("no run has the setting '" + name.text() + "'. Name one from settings.");
    }
    return name.text();
  }
}
