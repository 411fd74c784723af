package dev.stemma.tensor.spi;

import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions.Precision;
import dev.stemma.tensor.Offsets;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * The operations that every device implements.
 *
 * <p>Callers check shapes, so implementations trust them; no dimension is zero. Tensors are F32
 * unless said otherwise, and aligned only to their cells. An output is overwritten and never read,
 * unless the operation "adds to" it. It shares no memory with an input, unless "in place" is
 * allowed. {@code dX} is the gradient of the loss by {@code x}. Operations take effect in order,
 * though perhaps after they return. On the CPU, equal inputs give equal bits.
 */
public interface Backend extends Device {
  /** The score of an arc to a head that does not exist. Finite, so sums and products stay so. */
  float MASKED = -1e9f;

  /** The operations of a device. */
  static Backend of(Device device) {
    return (Backend) device;
  }

  // Arithmetic

  /** What the device was opened with. */
  default Precision precision() {
    return Precision.FP32;
  }

  /** For {@link Autocast}, whose meaning it has. Returns the arithmetic that was in force. */
  default Precision setArithmetic(Precision arithmetic) {
    return Precision.FP32;
  }

  /** Whether {@link #pack} can make weights that are multiplied in int8. */
  default boolean hasInt8() {
    return false;
  }

  // Memory

  /** Where scopes get their memory. */
  MemoryPool pool();

  /** Copies bytes of any element type. {@code from} may be reused as soon as this returns. */
  void upload(MemorySegment from, Tensor to);

  /** Waits for earlier operations, and copies bytes of any element type. */
  void download(Tensor from, MemorySegment to);

  /** Waits for earlier operations. */
  void synchronize();

  // General operations

  /** Sets every cell. */
  void fill(Tensor x, float value);

  /** Copies a matrix. */
  void copy(Strided from, Strided to, int rows, int columns);

  /** y = f(x), in place if wished. */
  void unary(Unary f, Tensor x, Tensor y);

  /** dX = dY · f′(x), in place of dY if wished. */
  void unaryBackward(Unary f, Tensor x, Tensor dY, Tensor dX);

  /**
   * y = f(a, b), where an input with one row or one column is repeated to fill y. In place of an
   * input of y's shape if wished.
   */
  void binary(Binary f, Tensor a, Tensor b, Tensor y);

  /** Reduces each row of x [n, width] to one cell of y [n]. */
  void reduceRows(Reduction f, Tensor x, Tensor y);

  /** Adds the rows of x [n, width] to y [width]. */
  void addColumnSums(Tensor x, Tensor y);

  /** Multiplies each cell by its dropout factor, in place if wished. */
  void dropout(Tensor x, Dropout dropout, Tensor y);

  /**
   * Writes or adds weighted sums of source rows to target rows, leaving other rows as they are.
   * This is embedding lookup, pooling and, with the mix transposed, the backward pass of both.
   */
  void segmentSum(Tensor source, RowSegments mix, Tensor target, boolean add);

  // Matrix products

  /** Writes or adds a · b to c, with at most one of the two transposed first. */
  void matmul(Tensor a, boolean transposeA, Tensor b, boolean transposeB, Tensor c, boolean add);

  /**
   * y [n, out] = f(x [n, in] · weightᵀ + bias [out]).
   *
   * @param weight [out, in], or what {@link #pack} made of that
   * @param preactivation if given, receives the argument of f
   */
  void linear(
      Tensor x,
      Tensor weight,
      @Nullable Tensor bias,
      Unary f,
      @Nullable Tensor preactivation,
      Tensor y);

  /**
   * A weight [out, in] that will not change, in the form that {@link #linear} reads fastest. Its
   * shape and type are the device's own affair.
   */
  default Tensor pack(Scope scope, Tensor weight) {
    return weight;
  }

  // Fused operations

  /**
   * y = LayerNorm(dropout(x) + residual) · gain + bias, row by row.
   *
   * @param kept if given, receives what the backward pass needs
   */
  void addNorm(
      Tensor x,
      Dropout dropout,
      @Nullable Tensor residual,
      Tensor gain,
      Tensor bias,
      float epsilon,
      @Nullable Normalized kept,
      Tensor y);

  /** Writes dX, and dResidual if given. Adds to dGain and dBias. */
  void addNormBackward(
      Tensor dY,
      Normalized kept,
      Tensor gain,
      Dropout dropout,
      Tensor dX,
      @Nullable Tensor dResidual,
      Tensor dGain,
      Tensor dBias);

  /**
   * Writes each head's weighted sum of values to y [n, width].
   *
   * @param logSums [n, heads]: receives the log of each softmax's denominator
   */
  void attention(AttentionInputs inputs, Tensor y, Tensor logSums);

  /** Writes dQkv, and all of dRelative, which is given when the inputs have relative terms. */
  void attentionBackward(
      AttentionInputs inputs,
      Tensor y,
      Tensor logSums,
      Tensor dY,
      Tensor dQkv,
      AttentionInputs.@Nullable RelativeGradients dRelative);

  /**
   * The biaffine product at all arcs. With left = dependents · W already taken by {@link #linear},
   * scores[i, j] = left[i] · right[the j-th row of i's sentence], and {@link #MASKED} past the
   * sentence's end.
   *
   * @param left [n, size], as is right
   * @param scores [n, the longest length]
   */
  void pairwiseDots(Tensor left, Tensor right, Offsets sentences, Tensor scores);

  /** Writes dLeft and dRight. Cells of dScores past a sentence's end are ignored. */
  void pairwiseDotsBackward(
      Tensor left, Tensor right, Offsets sentences, Tensor dScores, Tensor dLeft, Tensor dRight);

  /**
   * The biaffine product at chosen arcs: scores[i, l] = (part l of left[i]) · right[i].
   *
   * @param left [n, labels * size]: dependents · W for each label
   * @param right [n, size]: each dependent's head
   * @param scores [n, labels]
   */
  void groupedDots(Tensor left, Tensor right, Tensor scores);

  /** Writes dLeft and dRight. */
  void groupedDotsBackward(Tensor left, Tensor right, Tensor dScores, Tensor dLeft, Tensor dRight);

  /**
   * losses[i] = -log softmax(logits[i])[targets[i]], and that loss's gradient in row i of dLogits.
   *
   * @param targets I32 [n]; a negative one gives a loss and a gradient of zero
   */
  void softmaxCrossEntropy(Tensor logits, Tensor targets, Tensor losses, Tensor dLogits);

  /**
   * losses[i] = the binary cross-entropies of row i, summed, and that loss's gradient in dLogits.
   *
   * @param targets shaped as logits, from 0 to 1; a negative cell counts for nothing
   */
  void sigmoidCrossEntropy(Tensor logits, Tensor targets, Tensor losses, Tensor dLogits);

  // Optimiser

  /**
   * Adds the squares of x's cells to total [1].
   *
   * @param rows I32, distinct: if given, only these rows count
   */
  void addSquares(Tensor x, @Nullable Tensor rows, Tensor total);

  /**
   * One clipped AdamW update, which also sets the gradients that it used to zero.
   *
   * @param rows I32, distinct: if given, other rows are left alone
   * @param squaredNorm [1]: of all the model's gradients
   */
  void adamW(AdamStep step, AdamStep.State state, @Nullable Tensor rows, Tensor squaredNorm);
}
