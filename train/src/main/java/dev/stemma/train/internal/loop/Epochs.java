package dev.stemma.train.internal.loop;

import dev.stemma.tensor.InvalidInputException;
import dev.stemma.train.Batches;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;

/**
 * The batches of a whole run.
 *
 * @param steps of each epoch; a limit on steps may cut the last one short
 */
public record Epochs<T>(Batches<T> batches, List<Long> steps) {
  /** Goes through the run once, and shows each batch with its epoch. */
  public static <T> Epochs<T> count(
      Batches<T> batches, int mostEpochs, long mostSteps, ObjIntConsumer<List<T>> each) {
    List<Long> steps = new ArrayList<>();
    for (long left = mostSteps; steps.size() < mostEpochs && left > 0; left -= steps.getLast()) {
      steps.add(walk(batches, steps.size(), 0, left, batch -> each.accept(batch, steps.size())));
      if (steps.getLast() == 0) {
        throw new InvalidInputException(
            "Epoch %d has no batch. Give some examples.".formatted(steps.size()));
      }
    }
    return new Epochs<>(batches, List.copyOf(steps));
  }

  public long total() {
    return steps.stream().mapToLong(Long::longValue).sum();
  }

  public int count() {
    return steps.size();
  }

  /** Hands out every batch but the first so many. */
  void forEachAfter(long done, Consumer<List<T>> action) {
    long toSkip = done;
    for (int epoch = 0; epoch < steps.size(); epoch++) {
      long length = steps.get(epoch);
      if (toSkip < length && walk(batches, epoch, toSkip, length, action) < length) {
        throw new InvalidInputException(
            "The training data has changed during the run. Restore it, and go on with `resume()`.");
      }
      toSkip -= length;
    }
  }

  /** Returns how many batches it came to, which is {@code to} unless the epoch ends first. */
  private static <T> long walk(
      Batches<T> batches, int epoch, long from, long to, Consumer<List<T>> action) {
    long[] seen = {0};
    batches.forEach(
        epoch,
        batch -> {
          if (seen[0] < to && seen[0]++ >= from) {
            action.accept(batch);
          }
          return seen[0] < to;
        });
    return seen[0];
  }
}
