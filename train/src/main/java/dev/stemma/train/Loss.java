package dev.stemma.train;

import dev.stemma.autograd.Step;
import dev.stemma.tensor.OutOfDeviceMemoryException;
import dev.stemma.tensor.Tensor;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.ToIntFunction;

/**
 * What a {@link TrainingLoop} lowers. It is a sum, which the loop divides by the number of terms in
 * the whole batch. So a batch gives the same gradient however it is split.
 *
 * @param <T> an example
 * @param <E> an example that is ready for the model
 */
public interface Loss<T, E> {
  /** A loss with one term for each example, as a classifier's has. */
  static <T> Loss<T, T> of(BiFunction<Step, List<T>, Tensor> sum) {
    return of(sum, _ -> 1);
  }

  /** A loss with so many terms for an example, as a tagger's has one for each word. */
  static <T> Loss<T, T> of(BiFunction<Step, List<T>, Tensor> sum, ToIntFunction<T> terms) {
    return new Loss<>() {
      @Override
      public T prepare(T example) {
        return example;
      }

      @Override
      public Tensor sum(Step step, List<T> examples) {
        return sum.apply(step, examples);
      }

      @Override
      public int terms(T example) {
        return terms.applyAsInt(example);
      }
    };
  }

  /** Work that needs no device, such as tokenizing. It runs while the step before does. */
  E prepare(T example);

  /** The loss of some of a batch's examples, summed over their terms: a tensor of one element. */
  Tensor sum(Step step, List<E> examples);

  /** How many terms an example adds to the sum. */
  default int terms(T example) {
    return 1;
  }

  /** What an example counts towards {@link TrainingLoop.Builder#passSize}, such as its pieces. */
  default int size(E example) {
    return 1;
  }

  /** What to throw when one example alone is too much for the device. It may name a remedy. */
  default RuntimeException doesNotFit(E example, OutOfDeviceMemoryException cause) {
    return cause;
  }
}
