package dev.stemma.autograd;

import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions.Precision;
import dev.stemma.tensor.ElementType;
import dev.stemma.tensor.Offsets;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Backend;
import dev.stemma.tensor.spi.Dropout;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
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
  private final Backend backend;
  private final Tape tape;
  private final Deferred.Held held;
  private final @Nullable SplittableRandom random;

  private final int @Nullable [] places;
  private final @Nullable Offsets sequences;
  private @Nullable Tensor rowIndices;

  private Step(Device device, @Nullable SplittableRandom random) {
    this.scope = device.scope();
    this.backend = Backend.of(device);
    this.tape = new Tape(scope, random != null);
    this.held = new Deferred.Held();
    this.random = random;
    this.places = null;
    this.sequences = null;
  }

  private Step(Step whole, Backend backend, int @Nullable [] places, @Nullable Offsets sequences) {
    this.scope = whole.scope;
    this.backend = backend;
    this.tape = whole.tape;
    this.held = whole.held;
    this.random = whole.random;
    this.places = places;
    this.sequences = sequences;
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

  /**
   * This same step, with its matrix products in another arithmetic, as under PyTorch's {@code
   * autocast}. {@code AUTO} is the fastest of bf16, int16 and fp32. A step begins with the
   * precision that its device was opened with, or with fp32 if that was {@code AUTO}.
   */
  public Step withArithmetic(Precision arithmetic) {
    return new Step(this, backend.withArithmetic(arithmetic), places, sequences);
  }

  /** That of this step's products: never {@code AUTO}, nor one that the device lacks. */
  public Precision arithmetic() {
    return backend.arithmetic();
  }

  /** The owner of every result of this step. Make its inputs here too. */
  public Scope scope() {
    return scope;
  }

  /**
   * This same step, for tensors whose rows are these sequences. Its dropout gives a sequence a mask
   * by its {@link #place} alone, whatever else is in the pass. Attention and encoders do so
   * unasked.
   */
  public Step over(Offsets rows) {
    return rows.equals(sequences) ? this : new Step(this, backend, places, rows);
  }

  /**
   * This same step, for a part of a batch: its sequences have these places in the whole. Give all
   * parts the same seed and number, and splitting the batch changes no mask.
   */
  public Step withPlaces(int... placesInBatch) {
    return new Step(this, backend, placesInBatch.clone(), null);
  }

  /** The place of one of this pass's sequences in the whole batch. By default they count from 0. */
  public int place(int sequence) {
    return places == null ? sequence : places[sequence];
  }

  /**
   * Makes y the result of an operation of one's own on x.
   *
   * @param y computed where the tape does not see it: from {@link Tensor#detached}, or by a kernel
   * @param backward gives the gradient of x from that of y. It may use any operation, with this
   *     step.
   */
  public Tensor record(Tensor y, Tensor x, UnaryOperator<Tensor> backward) {
    return record(y, List.of(x), dY -> List.of(backward.apply(dY)));
  }

  /**
   * Records an operation of one's own on several inputs. {@code backward} gives a gradient for
   * each, in their order.
   */
  public Tensor record(Tensor y, List<Tensor> inputs, Function<Tensor, List<Tensor>> backward) {
    Tensor[] x = inputs.toArray(Tensor[]::new);
    Check check = check("record", x).typed(y, ElementType.F32);
    Consumer<Tensor> accumulate =
        dY -> {
          List<Tensor> dX = backward.apply(dY);
          check.require(
              dX.size() == x.length, "got %s gradients for %s inputs", dX.size(), x.length);
          for (int i = 0; i < x.length; i++) {
            check.floats(dX.get(i)).sameShape(x[i], dX.get(i));
            tape.addCopy(x[i], dX.get(i));
          }
        };
    return tape.record(y.detached(), accumulate, x);
  }

  /** Has {@link #backward} add the loss's gradient by {@code value} to {@code gradient}. */
  public void watch(Tensor value, Tensor gradient) {
    watch(value, gradient, () -> {});
  }

  /**
   * Watches a value, and runs {@code reached} if the backward pass comes to add to its gradient.
   */
  public void watch(Tensor value, Tensor gradient, Runnable reached) {
    check("watch")
        .typed(value, ElementType.F32)
        .typed(gradient, ElementType.F32)
        .require(isTraining(), "needs a training step")
        .sameShape(value, gradient);
    tape.watch(value, gradient);
    tape.onGradient(value, reached);
  }

  /** Runs the tape in reverse from a loss of one element. A step can do so once. */
  public void backward(Tensor loss) {
    backward(loss, _ -> {});
  }

  /**
   * Runs the tape in reverse, with a hook. Whenever some watched gradients have become final, it
   * hears which may still change, so that all others can be sent to other processes while the pass
   * goes on.
   */
  public void backward(Tensor loss, Consumer<List<Tensor>> unfinished) {
    check("backward", loss).require(loss.size() == 1, "takes a loss of one element, not %s", loss);
    tape.backward(loss, unfinished);
  }

  /**
   * Passes x through layers in turn. In inference, where nothing is kept for a backward pass, each
   * layer reuses the memory of those before it.
   */
  public <L> Tensor through(List<L> layers, Tensor x, BiFunction<L, Tensor, Tensor> apply) {
    held.flush();
    long mark = scope.mark();
    Tensor result = x;
    List<Tensor> kept = held.enter();
    try {
      for (L layer : layers) {
        result = apply.apply(layer, result);
        held.flush();
        if (!isTraining()) {
          scope.releaseSince(mark, Stream.concat(Stream.of(result), kept.stream()).toList());
        }
      }
    } finally {
      held.leave();
    }
    return result;
  }

  /** Ends the life of this step's tensors. Gradients in watched buffers stay. */
  @Override
  public void close() {
    scope.close();
  }

  Backend backend() {
    return backend;
  }

  boolean isOverSequences() {
    return sequences != null;
  }

  /** The sequences that this step is over, if they have so many rows. */
  @Nullable Offsets sequences(int rows) {
    return sequences != null && sequences.total() == rows ? sequences : null;
  }

  /** This step, but over no sequences if they have not so many rows. */
  Step forRows(int rows) {
    return sequences == null || sequences.total() == rows
        ? this
        : new Step(this, backend, places, null);
  }

  Tape tape() {
    return tape;
  }

  Deferred.Held held() {
    return held;
  }

  /** Begins an operation's checks with those of its float operands. */
  Check check(String operation, @Nullable Tensor... operands) {
    return new Check(operation, scope.device()).floats(operands);
  }

  /** The next mask of the random stream, for the rows of x. */
  Dropout nextDropout(Check check, Tensor x, float rate) {
    return nextDropout(check, x, x.rows(), rate);
  }

  /** The next mask, for an x that may not be computed yet. */
  Dropout nextDropout(Check check, Object x, int rows, float rate) {
    if (random == null || rate == 0) {
      return Dropout.NONE;
    }
    if (sequences != null) {
      check.packed(x, rows, sequences);
      if (rowIndices == null) {
        int count = places == null ? sequences.count() : places.length;
        check.require(
            count == sequences.count(), "has %s sequences and %s places", sequences.count(), count);
        rowIndices = rowIndices(sequences);
      }
    }
    return new Dropout(rate, random.nextInt(), rowIndices);
  }

  private Tensor rowIndices(Offsets rows) {
    int[] indices = new int[rows.total()];
    for (int s = 0; s < rows.count(); s++) {
      int first = new SplittableRandom(place(s)).nextInt();
      for (int i = 0; i < rows.length(s); i++) {
        indices[rows.start(s) + i] = first + i * Dropout.POSITION_STEP;
      }
    }
    return scope.ofInts(indices);
  }

  /** Room for a result. No operation takes a tensor without elements, so none makes one. */
  Tensor empty(int... shape) {
    Tensor result = scope.empty(shape);
    if (result.size() == 0) {
      throw new IllegalArgumentException("No operation gives a result of " + result);
    }
    return result;
  }

  Tensor emptyLike(Tensor tensor) {
    return scope.allocate(tensor.type(), tensor.shape());
  }

  /** x for a kernel that takes only fp32. */
  Tensor widened(Tensor x) {
    return x.type() == ElementType.BF16 ? Shapes.cast(this, x, ElementType.F32) : x;
  }

  /** x for a kernel that takes it in BF16 too, where {@link Backend#activationType} says so. */
  Tensor operand(Tensor x) {
    return staysNarrow(x) ? x : widened(x);
  }

  boolean staysNarrow(Tensor x) {
    return x.type() == ElementType.BF16 && narrows(x.columns()) && x.address() % 16 == 0;
  }

  /** Whether activations of this width are kept in BF16. */
  boolean narrows(int columns) {
    return columns % 8 == 0 && backend.activationType() == ElementType.BF16;
  }
}
