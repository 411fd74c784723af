package dev.stemma.train.internal;

import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import dev.stemma.nn.Optimizer;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.NamedTensors;
import dev.stemma.tensor.Safetensors;
import dev.stemma.tensor.internal.files.AtomicFolder;
import dev.stemma.tensor.internal.files.Records;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;

/** A run's whole state: the model's files, the optimiser's state and the run's position. */
record Checkpoint(Path folder) {
  private static final String MOMENTS = "optimizer.safetensors";
  private static final String POSITION = "position.json";

  /**
   * Batches and dropout follow from the seed and the step, so no random state is saved.
   *
   * @param bestScore on the dev data, or {@link #NO_SCORE}
   * @param logBytes the length of the log at this step
   * @param adapting whether the run has the rates of an {@link Adaptation}
   */
  record Position(
      long steps,
      @JsonAlias("best_las") double bestScore,
      long logBytes,
      @JsonSetter(nulls = Nulls.AS_EMPTY) boolean adapting) {
    static final double NO_SCORE = -Double.MAX_VALUE;
    static final Position START = new Position(0, NO_SCORE, 0, false);

    Position {
      if (steps < 0 || logBytes < 0) {
        throw new IllegalArgumentException("a number is out of range");
      }
    }
  }

  /** Also if it is damaged: that must be refused, and not taken for a fresh start. */
  boolean exists() {
    return AtomicFolder.exists(folder) || Files.exists(folder.resolve(POSITION));
  }

  void save(Consumer<Path> model, Optimizer optimizer, Position position) {
    AtomicFolder.replace(
        folder,
        files -> {
          model.accept(files);
          Safetensors.write(files.resolve(MOMENTS), optimizer.state());
          Records.write(files.resolve(POSITION), position);
        });
  }

  /** Checks the files, and returns where they are. */
  Path open() {
    return AtomicFolder.open(folder);
  }

  static Position position(Path files) {
    return Records.read(files.resolve(POSITION), Position.class);
  }

  /** A parser's score is a percentage, and format 1 has -1 for none. */
  static Position parsersPosition(Path files) {
    Position read = position(files);
    if (read.bestScore > 100) {
      throw new InvalidInputException(
          files.resolve(POSITION) + ": a number is out of range. Restore the file from a copy.");
    }
    return read.bestScore >= 0
        ? read
        : new Position(read.steps, Position.NO_SCORE, read.logBytes, read.adapting);
  }

  /** Restores the optimiser from files that {@link #open} gave. */
  static void restore(Path files, Position position, Optimizer optimizer, long steps) {
    if (position.steps() >= steps) {
      throw new InvalidInputException(
          "%s: step %d is not before the run's last, %d. Restore the file from a copy, or use `overwrite()`."
              .formatted(files.resolve(POSITION), position.steps(), steps));
    }
    try (NamedTensors moments = Safetensors.open(files.resolve(MOMENTS))) {
      optimizer.restore(moments, position.steps());
    }
  }
}
