package dev.stemma.train;

import dev.stemma.train.internal.loop.SettingNames;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Predicate;
import java.util.stream.Gatherers;

/**
 * The training data of a {@link TrainingLoop}, as a {@code DataLoader} is in PyTorch. It may stream
 * from a file or a database. The loop goes through it once to count the steps, and then again on a
 * thread of its own, a step ahead of the model.
 *
 * @param <T> an example
 */
@FunctionalInterface
public interface Batches<T> {
  /**
   * Hands out an epoch's batches until the taker says false. The same epoch must give the same
   * batches every time, since that is how a resumed run finds its place.
   *
   * @param epoch counted from 0
   */
  void forEach(int epoch, Predicate<List<T>> taker);

  /** So many examples a batch, in an order that the seed and the epoch fix. None is left out. */
  static <T> Batches<T> shuffled(List<T> examples, int size, long seed) {
    SettingNames.requirePositive("A batch's size", size);
    List<T> all = List.copyOf(examples);
    return (epoch, taker) -> {
      List<T> order = new ArrayList<>(all);
      Collections.shuffle(
          order, new SplittableRandom(new SplittableRandom(seed).nextLong() + epoch));
      for (List<T> batch : order.stream().gather(Gatherers.windowFixed(size)).toList()) {
        if (!taker.test(batch)) {
          return;
        }
      }
    };
  }
}
