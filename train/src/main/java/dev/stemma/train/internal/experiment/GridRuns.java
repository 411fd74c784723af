package dev.stemma.train.internal.experiment;

import dev.stemma.tensor.Device;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.train.TrainingListener;
import dev.stemma.train.internal.Trainer;
import dev.stemma.train.internal.loop.Ranks;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;

/** Does the runs of a spec that are not done yet, scores them, and writes the report. */
public final class GridRuns {
  /** A round figure for two CPU cores, to turn operations into time. */
  private static final double ASSUMED_FLOPS = 150e9;

  private final Spec spec;
  private final Path out;
  private final Device device;
  private final Planner planner;
  private final Evaluator evaluator;
  private final Map<Path, Run> runs = new LinkedHashMap<>();

  /** Checks all the data and encoders, and writes nothing. */
  public GridRuns(Spec spec, Path out, Device device) {
    if (Files.exists(out) && !Files.isDirectory(out)) {
      throw new InvalidInputException(out + ": this is a file. Name a folder.");
    }
    this.spec = spec;
    this.out = out;
    this.device = device;
    this.planner = new Planner(device, out, spec.treebanks());
    this.evaluator = new Evaluator(device, spec);
    for (Spec.Treebank treebank : spec.treebanks()) {
      for (long seed : spec.seeds()) {
        for (Variant variant : spec.variants()) {
          planner.plan(treebank, variant, seed).stream()
              .flatMap(Run::withFirst)
              .forEach(run -> runs.putIfAbsent(run.folder(), run));
        }
      }
    }
  }

  /** What is left to do, in a sentence. */
  public String cost() {
    List<Run> left = unfinished();
    double operations = left.stream().mapToDouble(Run::operations).sum();
    return String.format(
        Locale.ROOT,
        "%d of %d runs to do: about %,.0f words and %,.0f TFLOP, or %,.1f hours at %.0f GFLOP/s.",
        left.size(),
        runs.size(),
        left.stream().mapToDouble(Run::words).sum(),
        operations / 1e12,
        operations / ASSUMED_FLOPS / 3600,
        ASSUMED_FLOPS / 1e9);
  }

  /** Returns the report's Markdown file. */
  public Path run(TrainingListener listener) {
    List<Run> left = unfinished();
    for (int i = 0; i < left.size(); i++) {
      listener.noted("Run %d of %d, in %s".formatted(i + 1, left.size(), left.get(i).folder()));
      left.get(i).training().accept(new Trainer(device, listener));
    }
    listener.noted("Scoring");
    Ranks.onFirst(this::report);
    return out.resolve("report.md");
  }

  private void report() {
    List<Outcome> outcomes = new ArrayList<>();
    for (Spec.Treebank treebank : spec.treebanks()) {
      for (Variant variant : spec.variants()) {
        List<List<Path>> models =
            spec.seeds().stream()
                .map(
                    seed ->
                        planner.plan(treebank, variant, seed).stream().map(Run::folder).toList())
                .toList();
        List<Map<String, Score>> bySeed =
            models.stream().map(folders -> evaluator.score(folders, treebank)).toList();
        for (String set : treebank.scored().keySet()) {
          List<Score> scores =
              bySeed.stream().map(sets -> Objects.requireNonNull(sets.get(set))).toList();
          outcomes.add(new Outcome(treebank.name(), variant, set, scores, models));
        }
      }
    }
    new ExperimentReport(spec, outcomes).write(out);
  }

  private List<Run> unfinished() {
    return runs.values().stream().filter(run -> !run.isFinished()).toList();
  }
}
