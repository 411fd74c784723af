package dev.stemma.nn;

import dev.stemma.tensor.NamedTensors;
import dev.stemma.tensor.Tensor;
import java.util.Map;
import java.util.function.DoubleSupplier;

/** Moves parameters against their gradients. For a new rule, extend {@link AbstractOptimizer}. */
public interface Optimizer extends AutoCloseable {
  /**
   * Takes one step on the backward passes since the last, and sets their gradients to zero. A
   * parameter that none of them reached stays as it is, with no decay and no momentum.
   *
   * @return the norm of all gradients before clipping. If it is not finite, neither are the
   *     parameters now.
   */
  float update();

  /**
   * As {@link #update}, but a GPU is not waited for until the norm is asked for. Ask after the next
   * step is queued, as {@link Tensor#toArrayLater} shows.
   */
  default DoubleSupplier updateLater() {
    float norm = update();
    return () -> norm;
  }

  /** Forgets the backward passes since the last update. */
  void discardGradients();

  /** What a checkpoint must hold, beside the parameters and the count of updates. */
  Map<String, Tensor> state();

  /** Goes on from a saved {@link #state}, as it was after that many updates. */
  void restore(NamedTensors saved, long updatesDone);

  /** Frees the state. The parameters stay. */
  @Override
  void close();
}
