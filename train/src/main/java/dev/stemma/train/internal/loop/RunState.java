package dev.stemma.train.internal.loop;

import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.stemma.nn.Optimizer;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.NamedTensors;
import dev.stemma.tensor.Safetensors;
import dev.stemma.tensor.internal.Json;
import dev.stemma.tensor.internal.files.AtomicFolder;
import dev.stemma.tensor.internal.files.Records;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;

/**
 * A run's whole state: the model's files, the optimiser's state and the run's position. Batches and
 * dropout follow from the seed and the step, so no random state is saved.
 *
 * @param files where the model is
 * @param bestScore on the dev data, or {@link #NO_SCORE}
 * @param logBytes the length of the log at this step
 * @param notes what {@link RunFolder#notes} held
 */
public record RunState(Path files, long steps, double bestScore, long logBytes, JsonNode notes) {
  static final double NO_SCORE = -Double.MAX_VALUE;

  private static final String MOMENTS = "optimizer.safetensors";
  private static final String POSITION = "position.json";

  @JsonIgnoreProperties(ignoreUnknown = true)
  record Position(long steps, @JsonAlias("best_las") double bestScore, long logBytes) {}

  /** Also if it is damaged: that must be refused, and not taken for a fresh start. */
  static boolean exists(Path folder) {
    return AtomicFolder.exists(folder) || Files.exists(folder.resolve(POSITION));
  }

  static void write(
      Path folder, Consumer<Path> model, Optimizer optimizer, Position position, ObjectNode notes) {
    AtomicFolder.replace(
        folder,
        files -> {
          model.accept(files);
          Safetensors.write(files.resolve(MOMENTS), optimizer.state());
          Json.write(files.resolve(POSITION), Records.toJson(position).<ObjectNode>setAll(notes));
        });
  }

  static RunState open(Path folder) {
    Path files = AtomicFolder.open(folder);
    Path file = files.resolve(POSITION);
    Position at = Records.read(file, Position.class);
    JsonNode notes = Json.read(file);
    double percent = notes.path("best_las").asDouble(); // Format 1's score, with -1 for none.
    if (at.steps < 0 || at.logBytes < 0 || percent > 100) {
      throw new InvalidInputException(
          file + ": a number is out of range. Restore the file from a copy.");
    }
    return new RunState(files, at.steps, percent < 0 ? NO_SCORE : at.bestScore, at.logBytes, notes);
  }

  void restore(Optimizer optimizer, long stepsOfRun) {
    if (steps >= stepsOfRun) {
      throw new InvalidInputException(
          "%s: step %d is not before the run's last, %d. Restore the file from a copy, or use `overwrite()`."
              .formatted(files.resolve(POSITION), steps, stepsOfRun));
    }
    try (NamedTensors moments = Safetensors.open(files.resolve(MOMENTS))) {
      optimizer.restore(moments, steps);
    }
  }
}
