package dev.stemma.train;

import dev.stemma.tensor.Device;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.train.internal.experiment.GridRuns;
import dev.stemma.train.internal.experiment.Spec;
import dev.stemma.train.internal.loop.Ranks;
import java.nio.file.Path;
import java.util.Map;

/** A grid of parsers that ends in a report, as {@code stemma experiment} does it. */
public final class Experiment {
  private final GridRuns runs;

  private Experiment(GridRuns runs) {
    this.runs = runs;
  }

  /**
   * Reads a spec, checks all its data and encoders, and writes nothing.
   *
   * @param variables what {@code ${NAME}} stands for in the spec, such as {@code System.getenv()}
   * @param folder for the runs and the report
   * @throws InvalidInputException naming the key of any mistake
   */
  public static Experiment plan(
      Device device, Path spec, Map<String, String> variables, Path folder) {
    return new Experiment(new GridRuns(Spec.read(spec, variables), folder, device));
  }

  /** What is left to do, in a sentence. */
  public String cost() {
    return runs.cost();
  }

  /** Does the runs that are not done yet, scores them, and returns the report's Markdown file. */
  public Path run(TrainingListener listener) {
    return runs.run(Ranks.heardOnFirst(listener));
  }
}
