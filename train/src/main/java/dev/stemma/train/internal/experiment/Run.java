package dev.stemma.train.internal.experiment;

import dev.stemma.train.internal.Trainer;
import dev.stemma.train.internal.loop.Destination;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One training. Its folder is named after all that decides its result, so variants that need the
 * same run share it, and a changed spec reuses what still holds.
 *
 * @param words about how many it trains on
 * @param operations about how many it takes, in floating point
 * @param first the run that must come before it, if any
 */
record Run(
    Path folder, double words, double operations, @Nullable Run first, Consumer<Trainer> training) {
  /** This run and the one before it, in order. */
  Stream<Run> withFirst() {
    return first == null ? Stream.of(this) : Stream.of(first, this);
  }

  boolean isFinished() {
    return Destination.isFinished(folder);
  }
}
