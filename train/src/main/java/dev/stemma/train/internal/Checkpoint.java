package dev.stemma.train.internal;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import dev.stemma.parser.internal.store.ModelFolder;
import dev.stemma.parser.internal.store.Records;
import dev.stemma.parser.internal.store.SealedFolder;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.NamedTensors;
import dev.stemma.tensor.Safetensors;
import java.nio.file.Files;
import java.nio.file.Path;

/** A run's whole state: a model's folder, with the optimiser's moments and the run's position. */
record Checkpoint(Path folder) {
  private static final String MOMENTS = "optimizer.safetensors";
  private static final String POSITION = "position.json";

  /**
   * Batches and dropout follow from the seed and the step, so no random state is saved.
   *
   * @param bestScore on the dev data, or below zero before the first score
   * @param logBytes the length of the log at this step
   * @param adapting whether the run has the rates of an {@link Adaptation}
   */
  record Position(
      long steps,
      @JsonProperty("best_las") double bestScore,
      long logBytes,
      @JsonSetter(nulls = Nulls.AS_EMPTY) boolean adapting) {
    static final double NO_SCORE = -1;

    Position {
      if (steps < 0 || logBytes < 0 || bestScore > 100) {
        throw new IllegalArgumentException("a number is out of range");
      }
    }
  }

  /** Also if it is damaged: that must be refused, and not taken for a fresh start. */
  boolean exists() {
    return SealedFolder.exists(folder) || Files.exists(folder.resolve(POSITION));
  }

  void save(Learner learner, Position position) {
    SealedFolder.replace(
        folder,
        files -> {
          ModelFolder.write(learner.model(), files);
          Safetensors.write(files.resolve(MOMENTS), learner.optimizer().moments());
          Records.write(files.resolve(POSITION), position);
        });
  }

  /** Checks the files, and returns where they are. */
  Path open() {
    return SealedFolder.open(folder);
  }

  static Position position(Path files) {
    return Records.read(files.resolve(POSITION), Position.class);
  }

  /** Restores the optimiser from files that {@link #open} gave. */
  static void restore(Path files, Position position, Learner learner, Plan plan) {
    if (position.steps() >= plan.steps()) {
      throw new InvalidInputException(
          "%s: step %d is not before the run's last, %d. Restore the file from a copy, or pass --overwrite."
              .formatted(files.resolve(POSITION), position.steps(), plan.steps()));
    }
    try (NamedTensors moments = Safetensors.open(files.resolve(MOMENTS))) {
      learner.optimizer().restore(moments, position.steps());
    }
  }
}
