package dev.stemma.tensor.spi;

import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions.Precision;
import dev.stemma.tensor.ElementType;
import dev.stemma.tensor.Formula;
import dev.stemma.tensor.Offsets;
import dev.stemma.tensor.ProcessGroup;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import java.lang.foreign.MemorySegment;
import java.util.function.DoubleConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The operations of a device. It must implement the general ones. A fused one is a faster spelling
 * of those, and its default is composed of them.
 *
 * <p>Callers check shapes, so implementations trust them; no dimension is zero. Tensors are F32
 * unless said otherwise, and aligned only to their elements. An output is overwritten and never
 * read, unless the operation "adds to" it. It shares no memory with an input, unless "in place" is
 * allowed. {@code dX} is the gradient of the loss by {@code x}. Operations take effect in order,
 * though perhaps after they return. On the CPU, equal inputs give equal bits.
 */
public interface Backend extends Device {
  /** The score of a pair that does not exist. Finite, so sums and products stay so. */
  float MASKED = -1e9f;

  /** The operations of a device, each of which takes its {@link #lock}. */
  static Backend of(Device device) {
    return Locking.around((Backend) device);
  }

  /** What keeps threads apart. An implementation takes it only to {@link #close}. */
  default DeviceLock lock() {
    return pool().lock();
  }

  // Arithmetic

  /** What the device was opened with. */
  default Precision precision() {
    return Precision.FP32;
  }

  /** That of these operations' products: never {@code AUTO}, nor one that the device lacks. */
  default Precision arithmetic() {
    return Precision.FP32;
  }

  /**
   * A view of this device and its memory, with products in the nearest arithmetic that it has. Here
   * {@code AUTO} is the fastest of bf16, int16 and fp32. This object does not change.
   */
  default Backend withArithmetic(Precision arithmetic) {
    return this;
  }

  /** Whether {@link #pack} takes I8 weights, and can make weights that are multiplied in int8. */
  default boolean hasInt8() {
    return false;
  }

  /** Whether its products are faster in int7 than in int8. */
  default boolean gainsByInt7() {
    return false;
  }

  /**
   * The type in which activations are best kept in this arithmetic. Only a device that says BF16 is
   * given such tensors in {@link #dropout}, {@link #matmul} and the fused operations that name
   * them. Their columns are a multiple of 8, they begin on a 16-byte boundary, and no product is
   * added to one.
   */
  default ElementType activationType() {
    return ElementType.F32;
  }

  // Memory

  /** Where scopes get their memory. */
  MemoryPool pool();

  /** Joins the other ranks' devices. Each rank must call this, and close the result. */
  default Communicator communicator(ProcessGroup group) {
    return group.inHostMemory();
  }

  /** Copies bytes of any element type. {@code from} may be reused as soon as this returns. */
  void upload(MemorySegment from, Tensor to);

  /** Waits for earlier operations, and copies bytes of any element type. */
  void download(Tensor from, MemorySegment to);

  /**
   * Queues a {@link #download} and returns at once. The result waits until {@code to} is filled,
   * but not for later operations, and any thread may run it.
   */
  default Runnable downloadLater(Tensor from, MemorySegment to) {
    download(from, to);
    return () -> {};
  }

  /** Waits for earlier operations. */
  void synchronize();

  /**
   * Hands a tensor's one element to a check, which throws if something is wrong. A device that
   * would have to wait may put that off until the next download or {@link #synchronize}.
   */
  default void verify(Tensor number, DoubleConsumer check) {
    check.accept(number.item());
  }

  // General operations. The views of the first four are F32 or BF16, and all arithmetic is fp32.

  /** y = f(x), where the operands broadcast to y's shape. In place of one of them if wished. */
  void map(Formula f, View y, View... x);

  /**
   * Reduces f(x) over the axes along which y would have to be repeated, as all are broadcast.
   *
   * @param add whether a sum is added to y
   */
  void reduce(Reduction reduction, Formula f, View y, boolean add, View... x);

  /**
   * Along axis 1, y[i, j, k] = x[i, indices[i, j, k], k]. An index outside x gives zero.
   *
   * @param indices I32, of y's shape
   */
  void gather(View x, int axis, View indices, View y);

  /** The reverse: adds x[i, j, k] to y[i, indices[i, j, k], k], if that exists. */
  void scatterAdd(View x, int axis, View indices, View y);

  /** Writes to y, I32 [n], each row's first column that holds a NaN, or else the maximum. */
  void argmaxRows(Tensor x, Tensor y);

  /** Multiplies each element by its dropout factor, in place if wished. */
  void dropout(Tensor x, Dropout dropout, Tensor y);

  /**
   * Writes or adds weighted sums of source rows to target rows, leaving other rows as they are.
   * This is pooling and, with the segments transposed, its backward pass.
   */
  void segmentSum(Tensor source, RowSegments segments, Tensor target, boolean add);

  /** Writes or adds a · b to c, with at most one of the two transposed first. */
  void matmul(Tensor a, boolean transposeA, Tensor b, boolean transposeB, Tensor c, boolean add);

  // Short forms of those

  /** Sets every element. */
  default void fill(Tensor x, float value) {
    map(Unary.IDENTITY.formula().with(value), View.of(x));
  }

  /** Copies one matrix. */
  default void copy(Strided from, Strided to, int rows, int columns) {
    map(Unary.IDENTITY.formula(), to.view(rows, columns), from.view(rows, columns));
  }

  /** y = f(x), for as many elements, in place if wished. */
  default void unary(Unary f, Tensor x, Tensor y) {
    map(f.formula(), View.of(y), View.of(x, y.shape()));
  }

  /** y = f(a, b), as matrices: an input with one row or one column is repeated to fill y. */
  default void binary(Binary f, Tensor a, Tensor b, Tensor y) {
    map(f.formula(), View.matrix(y), View.matrix(a), View.matrix(b));
  }

  /** Adds the rows of x [n, width] to y [width]. */
  default void addColumnSums(Tensor x, Tensor y) {
    reduce(Reduction.SUM, Unary.IDENTITY.formula(), View.of(y, x.columns()), true, View.matrix(x));
  }

  // Fused operations

  /** A {@link #matmul} for each matrix of the last two axes. The axes before those are equal. */
  default void batchedMatmul(
      Tensor a, boolean transposeA, Tensor b, boolean transposeB, Tensor c, boolean add) {
    for (long i = 0; i < c.rows() / c.size(-2); i++) {
      matmul(
          Composed.matrix(a, i),
          transposeA,
          Composed.matrix(b, i),
          transposeB,
          Composed.matrix(c, i),
          add);
    }
  }

  /**
   * y [n, out] = f(x [n, in] · weightᵀ + bias [out]).
   *
   * @param weight [out, in]
   * @param preactivation if given, receives the argument of f. It has the type of y, and if that is
   *     BF16 it lacks the bias, which would cost another pass
   */
  default void linear(
      Tensor x,
      Tensor weight,
      @Nullable Tensor bias,
      Unary f,
      @Nullable Tensor preactivation,
      Tensor y) {
    Tensor sums = preactivation == null ? y : preactivation;
    matmul(x, false, weight, true, sums, false);
    try (Scope scope = scope()) {
      Tensor biased =
          sums.type() == ElementType.F32 || bias == null ? sums : scope.empty(y.shape());
      if (bias != null) {
        binary(Binary.ADD, sums, bias, biased);
      }
      unary(f, biased, y);
    }
  }

  /** A linear layer, and then dropout of y. */
  default void linear(
      Tensor x,
      Tensor weight,
      @Nullable Tensor bias,
      Unary f,
      Dropout dropout,
      @Nullable Tensor preactivation,
      Tensor y) {
    linear(x, weight, bias, f, preactivation, y);
    if (dropout.isActive()) {
      dropout(y, dropout, y);
    }
  }

  /**
   * dX = dY · f′(x + bias), in place of dY if wished, and adds the rows of that to dBias. Each of
   * x, dY and dX is F32 or BF16. For the identity, x is not read.
   */
  default void activationBackward(
      Unary f, Tensor x, @Nullable Tensor bias, Tensor dY, Tensor dX, @Nullable Tensor dBias) {
    Composed.activationBackward(this, f, x, bias, dY, dX, dBias);
  }

  /** An activation's backward pass, where dY is the gradient after dropout. */
  default void activationBackward(
      Unary f,
      Tensor x,
      @Nullable Tensor bias,
      Dropout dropout,
      Tensor dY,
      Tensor dX,
      @Nullable Tensor dBias) {
    try (Scope scope = scope()) {
      Tensor kept = dY;
      if (dropout.isActive()) {
        kept = dX.type() == ElementType.F32 ? dX : scope.empty(dX.shape());
        if (dY.type() != ElementType.F32) {
          unary(Unary.IDENTITY, dY, kept);
        }
        dropout(dY.type() == ElementType.F32 ? dY : kept, dropout, kept);
      }
      activationBackward(f, x, bias, kept, dX, dBias);
    }
  }

  /**
   * The k greatest elements of each row of x [n, width], the greatest first and among equals the
   * leftmost. A NaN ranks as infinity.
   *
   * @param values [n, k], where k is at most the width
   * @param indices I32 [n, k]: their columns
   */
  default void topK(Tensor x, Tensor values, Tensor indices) {
    Composed.topK(x, values, indices);
  }

  /**
   * Expands an I8 matrix to floats.
   *
   * @param rows I32: if given, row i of y is that row of x
   */
  default void dequantize(Tensor x, @Nullable Tensor rows, Tensor y) {
    if (rows == null) {
      y.set(x.toArray());
      return;
    }
    int[] chosen = rows.toIntArray();
    int width = x.columns();
    for (int i = 0; i < chosen.length; i++) {
      y.region((long) i * width, width).set(x.region((long) chosen[i] * width, width).toArray());
    }
  }

  /**
   * A weight [out, in] that will not change, in the form that multiplies fastest in this
   * arithmetic. It is F32, or I8 if the device {@link #hasInt8}.
   */
  default PackedMatrix pack(Scope scope, Tensor weight) {
    return new PackedMatrix(Precision.FP32, weight.rows(), weight.columns(), weight);
  }

  /** As {@link #linear}, with a weight that this device has packed. */
  default void packedLinear(
      Tensor x, PackedMatrix weight, @Nullable Tensor bias, Unary f, Tensor y) {
    linear(x, weight.memory(), bias, f, null, y);
  }

  /**
   * y = LayerNorm(dropout(x + xBias) + residual) · gain + bias, row by row. x may be BF16.
   *
   * @param kept if given, receives what the backward pass needs
   */
  default void addNorm(
      Tensor x,
      @Nullable Tensor xBias,
      Dropout dropout,
      @Nullable Tensor residual,
      Tensor gain,
      Tensor bias,
      float epsilon,
      @Nullable Normalized kept,
      Tensor y) {
    Composed.addNorm(this, x, xBias, dropout, residual, gain, bias, epsilon, kept, y);
  }

  /**
   * Writes dX, which may be BF16, and dResidual if given. Adds to dXBias if given, and to dGain and
   * dBias, of which both or neither are given.
   */
  default void addNormBackward(
      Tensor dY,
      Normalized kept,
      Tensor gain,
      Dropout dropout,
      Tensor dX,
      @Nullable Tensor dXBias,
      @Nullable Tensor dResidual,
      @Nullable Tensor dGain,
      @Nullable Tensor dBias) {
    Composed.addNormBackward(this, dY, kept, gain, dropout, dX, dXBias, dResidual, dGain, dBias);
  }

  /**
   * Writes each head's weighted sum of values to y [n, width]. All of q, k, v and y may be BF16, if
   * the size of a head is a multiple of 4.
   *
   * @param qkvBias [3 * width]: if given, q, k and v are parts of one tensor, and this is added to
   *     it
   * @param logSums [n, heads]: receives the log of each softmax's denominator
   */
  default void attention(
      AttentionInputs inputs, @Nullable Tensor qkvBias, Tensor y, Tensor logSums) {
    ComposedAttention.forEach(this, inputs, qkvBias, head -> head.forward(y, logSums));
  }

  /** Writes all the gradients. Those of q, k and v have y's type, as has dY. */
  default void attentionBackward(
      AttentionInputs inputs,
      @Nullable Tensor qkvBias,
      Tensor y,
      Tensor logSums,
      Tensor dY,
      AttentionInputs.Gradients gradients) {
    gradients.clearSums(this);
    ComposedAttention.forEach(this, inputs, qkvBias, head -> head.backward(dY, gradients));
  }

  /**
   * A batched product over packed sequences: scores[i, j] = left[i] · right[the j-th row of i's
   * sequence], and {@link #MASKED} past the sequence's end.
   *
   * @param left [n, size], as is right
   * @param scores [n, the longest length]
   */
  default void pairwiseDots(Tensor left, Tensor right, Offsets sequences, Tensor scores) {
    Composed.pairwiseDots(this, left, right, sequences, scores);
  }

  /** Writes dLeft and dRight. Elements of dScores past a sequence's end are ignored. */
  default void pairwiseDotsBackward(
      Tensor left, Tensor right, Offsets sequences, Tensor dScores, Tensor dLeft, Tensor dRight) {
    Composed.pairwiseDotsBackward(this, left, right, sequences, dScores, dLeft, dRight);
  }

  /**
   * scores[i, g] = (group g of left[i]) · right[i].
   *
   * @param left [n, groups * size]
   * @param right [n, size]
   * @param scores [n, groups]
   */
  default void groupedDots(Tensor left, Tensor right, Tensor scores) {
    Composed.groupedDots(this, left, right, scores);
  }

  /** Writes dLeft and dRight. */
  default void groupedDotsBackward(
      Tensor left, Tensor right, Tensor dScores, Tensor dLeft, Tensor dRight) {
    Composed.groupedDotsBackward(this, left, right, dScores, dLeft, dRight);
  }

  /**
   * losses[i] = -log softmax(logits[i])[targets[i]], and that loss's gradient in row i of dLogits.
   *
   * @param targets I32 [n]; a negative one gives a loss and a gradient of zero
   */
  default void softmaxCrossEntropy(Tensor logits, Tensor targets, Tensor losses, Tensor dLogits) {
    Composed.softmaxCrossEntropy(this, logits, targets, losses, dLogits);
  }

  /**
   * Adds the squares of x's elements to total [1].
   *
   * @param rows I32, distinct: if given, only these rows count
   */
  default void addSquares(Tensor x, @Nullable Tensor rows, Tensor total) {
    Composed.addSquares(this, x, rows, total);
  }

  /**
   * One clipped AdamW update, which also sets the gradients that it used to zero.
   *
   * @param rows I32, distinct: if given, other rows are left alone
   * @param squaredNorm [1]: of all the model's gradients
   */
  default void adamW(
      AdamStep step, AdamStep.State state, @Nullable Tensor rows, Tensor squaredNorm) {
    Composed.adamW(this, step, state, rows, squaredNorm);
  }
}
