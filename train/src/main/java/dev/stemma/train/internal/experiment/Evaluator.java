package dev.stemma.train.internal.experiment;

import dev.stemma.parser.Sentence;
import dev.stemma.parser.internal.Annotator;
import dev.stemma.parser.internal.ParsingPipeline;
import dev.stemma.parser.internal.model.Decoding;
import dev.stemma.parser.score.Scorer;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.internal.files.Disk;
import dev.stemma.tensor.internal.files.Records;
import dev.stemma.train.internal.data.GoldCorpus;
import dev.stemma.train.internal.data.RawText;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Scores finished runs. A score is kept beside its model, so each is worked out once. */
final class Evaluator {
  private final Device device;
  private final Spec spec;
  private final Map<List<Path>, GoldCorpus> sets = new HashMap<>();

  /** Reads and checks all that is to be scored. */
  Evaluator(Device device, Spec spec) {
    this.device = device;
    this.spec = spec;
    spec.treebanks().stream()
        .flatMap(treebank -> treebank.scored().values().stream())
        .forEach(files -> sets.computeIfAbsent(files, _ -> new GoldCorpus(files, null, Set.of())));
  }

  /**
   * The scores on each set of a treebank.
   *
   * @param models one, or a tree's and a graph's
   */
  Map<String, Score> score(List<Path> models, Spec.Treebank treebank) {
    Collection<List<Path>> all = treebank.scored().values();
    List<List<Path>> missing =
        all.stream().filter(files -> !Files.exists(kept(models, files))).toList();
    if (!missing.isEmpty()) {
      try (Annotator annotator =
          models.size() == 1
              ? Annotator.load(device, models.getFirst())
              : Annotator.load(device, models.getFirst())
                  .withGraphsOf(Annotator.load(device, models.getLast()))) {
        missing.forEach(
            files ->
                Disk.write(
                    kept(models, files),
                    Records.toJson(score(annotator, gold(files).trees())).toString()));
      }
    }
    Map<String, Score> scores = new LinkedHashMap<>();
    treebank
        .scored()
        .forEach((set, files) -> scores.put(set, Records.read(kept(models, files), Score.class)));
    return scores;
  }

  /** The input is bare, so that a column which is not predicted earns nothing. */
  private Score score(Annotator annotator, List<Sentence> gold) {
    List<Sentence> input =
        spec.rawText()
            ? RawText.segment(Objects.requireNonNull(annotator.segmenter()), gold)
            : gold.stream()
                .map(
                    s ->
                        new Sentence(
                            List.of(),
                            Sentence.of(s.forms()).words(),
                            s.multiwordTokens(),
                            List.of()))
                .toList();
    return Score.of(
        Scorer.score(
            gold, ParsingPipeline.parseAll(annotator, Decoding.DEFAULT, input), spec.scoring()));
  }

  private Path kept(List<Path> models, List<Path> files) {
    String identity =
        gold(files).stats().summary()
            + spec.scoring()
            + spec.rawText()
            + models.getFirst().getFileName();
    return models.getLast().resolve("scores").resolve(Planner.digest(identity) + ".json");
  }

  private GoldCorpus gold(List<Path> files) {
    return Objects.requireNonNull(sets.get(files));
  }
}
