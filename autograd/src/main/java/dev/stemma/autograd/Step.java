package dev.stemma.autograd;

import dev.stemma.tensor.Device;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Backend;
import dev.stemma.tensor.spi.Dropout;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * One pass through a model: the scope that owns its tensors and, in training, the tape and the
 * random stream. Every operation takes a step, so there is no global state.
 *
 * {@snippet :
 * try (Step step = Step.training(device, seed, number)) {
 *   step.backward(model.loss(step, batch));
 * }
 * }
 */
public final class Step implements AutoCloseable {
  private final Scope scope;
  private final Tape tape;
  private final @Nullable SplittableRandom random;

  private Step(Device device, @Nullable SplittableRandom random) {
    this.scope = device.scope();
    this.tape = new Tape(scope);
    this.random = random;
  }

  /** A step that records a tape and drops out. The seed and the step's number fix its masks. */
  public static Step training(Device device, long seed, long number) {
    return new Step(device, new SplittableRandom(new SplittableRandom(seed).nextLong() + number));
  }

  /** A step with no tape and no dropout. */
  public static Step inference(Device device) {
    return new Step(device, null);
  }

  /** Whether this step records a tape and drops out. */
  public boolean isTraining() {
    return random != null;
  }

  /** The owner of every result of this step. Make its inputs here too. */
  public Scope scope() {
    return scope;
  }

  /** Has {@link #backward} add the loss's gradient by {@code value} to {@code gradient}. */
  public void watch(Tensor value, Tensor gradient) {
    Checks.require(isTraining(), "An inference step records no gradients");
    Checks.sameShape(value, gradient);
    tape.watch(value, gradient);
  }

  /** Runs the tape in reverse from a loss of one cell. A step can do so once. */
  public void backward(Tensor loss) {
    Checks.require(loss.size() == 1, "A loss has one cell, unlike %s", loss);
    tape.backward(loss);
  }

  /**
   * Passes x through layers in turn. In inference, where nothing is kept for a backward pass, each
   * layer reuses the memory of those before it.
   */
  public <L> Tensor through(List<L> layers, Tensor x, BiFunction<L, Tensor, Tensor> apply) {
    long mark = scope.mark();
    Tensor result = x;
    for (L layer : layers) {
      result = apply.apply(layer, result);
      if (!isTraining()) {
        scope.releaseSince(mark, List.of(result));
      }
    }
    return result;
  }

  /** Ends the life of this step's tensors. Gradients in watched buffers stay. */
  @Override
  public void close() {
    scope.close();
  }

  Backend backend() {
    return Backend.of(scope.device());
  }

  Tape tape() {
    return tape;
  }

  /** The next mask of the random stream. */
  Dropout nextDropout(float rate) {
    return random == null || rate == 0 ? Dropout.NONE : new Dropout(rate, random.nextInt());
  }

  /** Room for a result. No operation takes a tensor without cells, so none makes one. */
  Tensor empty(int... shape) {
    return Checks.floats(scope.empty(shape));
  }

  Tensor emptyLike(Tensor tensor) {
    return empty(Checks.floats(tensor).shape());
  }
}
