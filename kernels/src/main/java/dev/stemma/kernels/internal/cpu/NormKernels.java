package dev.stemma.kernels.internal.cpu;

import static dev.stemma.kernels.internal.cpu.NativeFunction.bits;
import static dev.stemma.kernels.internal.cpu.NativeMemory.FLOAT;

import dev.stemma.kernels.internal.cpu.loop.Loop;
import dev.stemma.kernels.internal.cpu.loop.Routine;
import dev.stemma.tensor.Expression;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Dropout;
import dev.stemma.tensor.spi.Normalized;
import dev.stemma.tensor.spi.Primitive;
import org.jspecify.annotations.Nullable;

/** Dropout, residual and LayerNorm, a few rows at a time while they are in the nearest cache. */
final class NormKernels {
  /** The rows of one call. The processor overlaps their sums, each of which ends in a long wait. */
  private static final int ROWS = 4;

  /** The rows of one partial sum of the parameters' gradients. */
  private static final int CHUNK = 32;

  private static final Loops.Description SUM = () -> sum(false);
  private static final Loops.Description ADD = () -> sum(true);

  private static final Loops.Description SQUARES = NormKernels::squares;
  private static final Loops.Description NORMALIZE = () -> normalize(false);
  private static final Loops.Description NORMALIZE_AND_KEEP = () -> normalize(true);
  private static final Loops.Description IDLE = NormKernels::idle;
  private static final Loops.Description GRADIENT = NormKernels::gradient;
  private static final Loops.Description PARAMETERS = NormKernels::parameters;

  private final WorkerPool workers;
  private final Loops loops;

  NormKernels(WorkerPool workers, Loops loops) {
    this.workers = workers;
    this.loops = loops;
  }

  /** Takes x, the residual, where their sum goes, and each row's total. */
  private static Loop sum(boolean adds) {
    Loop f = Loop.ofRows(adds ? "add and sum" : "sum rows");
    Expression x = f.input();
    Expression both = x.add(f.input());
    Loop.Pointer to = f.pointer();
    if (adds) {
      to.store(both);
    }
    f.pointer().reduce(Primitive.ADD, adds ? both : x);
    return f;
  }

  /** Of x from its mean. */
  private static Loop squares() {
    Loop f = Loop.ofRows("squared deviations");
    Expression centred = f.input().sub(f.pointer().perRow());
    f.pointer().reduce(Primitive.ADD, centred.mul(centred));
    return f;
  }

  /** Takes x, its mean and its inverse deviation, the normalized rows, the gain, the bias and y. */
  private static Loop normalize(boolean keeps) {
    Loop f = Loop.ofRows("normalize");
    Expression normalized = f.input().sub(f.pointer().perRow()).mul(f.pointer().perRow());
    Loop.Pointer kept = f.pointer();
    if (keeps) {
      kept.store(normalized);
    }
    return f.output(normalized.fma(f.input(), f.input()));
  }

  /** The sums of dY · gain, and of that times the normalized row. */
  private static Loop idle() {
    Loop f = Loop.ofRun("LayerNorm's idle shares");
    Expression slope = f.input().mul(f.input());
    Expression along = slope.mul(f.input());
    f.pointer().reduce(Primitive.ADD, slope);
    f.pointer().reduce(Primitive.ADD, along);
    return f;
  }

  /** Takes dY, the gain, the normalized row, the means of those sums, and the inverse deviation. */
  private static Loop gradient() {
    Loop f = Loop.ofRun("LayerNorm's gradient");
    Expression slope = f.input().mul(f.input());
    Expression normalized = f.input();
    return f.output(slope.sub(f.scalar()).sub(normalized.mul(f.scalar())).mul(f.scalar()));
  }

  /** Takes dY, the normalized rows, and one row each of the gain's and the bias's gradients. */
  private static Loop parameters() {
    Loop f = Loop.ofRows("LayerNorm's parameters");
    Expression dY = f.input();
    Expression normalized = f.input();
    Loop.Pointer gains = f.pointer();
    Loop.Pointer biases = f.pointer();
    gains.store(dY.fma(normalized, gains.load()));
    biases.store(dY.add(biases.load()));
    return f;
  }

  void forward(
      Tensor x,
      Dropout dropout,
      @Nullable Tensor residual,
      Tensor gain,
      Tensor bias,
      float epsilon,
      @Nullable Normalized kept,
      Tensor y) {
    Matrix in = Matrix.of(x);
    Matrix skipped = Matrix.of(residual == null ? x : residual);
    Matrix out = Matrix.of(y);
    Matrix normalized = Matrix.of(kept == null ? y : kept.rows());
    long keptDeviations = kept == null ? 0 : kept.inverseDeviations().address();
    long gains = gain.address();
    long biases = bias.address();
    int width = x.columns();
    long stride = in.rowStride();
    Routine sum = loops.get(residual == null ? SUM : ADD);
    Routine squares = loops.get(SQUARES);

    Routine normalize = loops.get(kept == null ? NORMALIZE : NORMALIZE_AND_KEEP);
    workers.split(
        x.rows(),
        3L * width,
        (worker, from, to) -> {
          long means = worker.scratch.reserve(2 * Packing.GROUP + (long) ROWS * width);
          long spare = means + 2 * Packing.GROUP * FLOAT;
          for (int row = from; row < to; row += ROWS) {
            int rows = Math.min(ROWS, to - row);
            long at = dropout.isActive() ? spare : in.row(row);
            for (int i = 0; dropout.isActive() && i < rows; i++) {
              int index = ElementKernels.dropoutIndex(dropout, row + i, width);
              worker.ops.dropout(in.row(row + i), dropout, index, 1, spare + i * stride, width);
            }
            sum.call(
                width, rows, at, stride, skipped.row(row), stride, spare, stride, means, FLOAT);
            for (int i = 0; i < rows; i++) {
              NativeMemory.set(means + i * FLOAT, NativeMemory.get(means + i * FLOAT) / width);
            }
            at = residual == null ? at : spare;
            long inverses =
                kept == null ? means + Packing.GROUP * FLOAT : keptDeviations + row * FLOAT;
            squares.call(width, rows, at, stride, means, FLOAT, inverses, FLOAT);
            for (int i = 0; i < rows; i++) {
              float variance = NativeMemory.get(inverses + i * FLOAT) / width;
              NativeMemory.set(inverses + i * FLOAT, (float) (1 / Math.sqrt(variance + epsilon)));
            }
            normalize.call(
                width,
                rows,
                at,
                stride,
                means,
                FLOAT,
                inverses,
                FLOAT,
                normalized.row(row),
                stride,
                gains,
                0,
                biases,
                0,
                out.row(row),
                stride);
          }
        });
  }

  /**
   * A thread sums the parameters' gradients over the rows that it has, in chunks of a fixed size.
   */
  void backward(
      Tensor dY,
      Normalized kept,
      Tensor gain,
      Dropout dropout,
      Tensor dX,
      @Nullable Tensor dResidual,
      @Nullable Tensor dGain,
      @Nullable Tensor dBias) {
    Matrix dOut = Matrix.of(dY);
    Matrix normalized = Matrix.of(kept.rows());
    Matrix dIn = Matrix.of(dX);
    Matrix dSum = dResidual == null ? dIn : Matrix.of(dResidual);
    long deviations = kept.inverseDeviations().address();
    long gains = gain.address();
    int width = dY.columns();
    Routine idle = loops.get(IDLE);
    Routine gradient = loops.get(GRADIENT);
    Routine parameters = loops.get(PARAMETERS);
    boolean learns = dGain != null && dBias != null;
    int chunks = Math.ceilDiv(dY.rows(), CHUNK);
    Matrix parts =
        new Matrix(workers.shared().reserve(2L * width * chunks), 2 * FLOAT * width, FLOAT);
    int rows = dY.rows();
    workers.split(
        chunks,
        4L * CHUNK * width,
        (worker, from, to) -> {
          long sums = worker.scratch.reserve(2);
          for (int row = from * CHUNK; row < Math.min(rows, to * CHUNK); row++) {
            if (learns && row % CHUNK == 0) {
              long part = parts.row(row / CHUNK);
              worker.ops.fill(0, part, 2 * width);
              parameters.call(
                  width,
                  Math.min(CHUNK, rows - row),
                  dOut.row(row),
                  dOut.rowStride(),
                  normalized.row(row),
                  normalized.rowStride(),
                  part,
                  0,
                  part + width * FLOAT,
                  0);
            }
            // Moving along the mean, or along the row itself, changes nothing: take both out.
            idle.call(width, dOut.row(row), gains, normalized.row(row), sums, sums + FLOAT);
            gradient.call(
                width,
                dOut.row(row),
                gains,
                normalized.row(row),
                bits(NativeMemory.get(sums) / width),
                bits(NativeMemory.get(sums + FLOAT) / width),
                NativeMemory.getInt(deviations + row * FLOAT),
                dSum.row(row));
            if (dropout.isActive()) {
              worker.ops.dropout(
                  dSum.row(row),
                  dropout,
                  ElementKernels.dropoutIndex(dropout, row, width),
                  1,
                  dIn.row(row),
                  width);
            } else if (dResidual != null) {
              worker.ops.copy(dSum.row(row), dIn.row(row), width);
            }
          }
        });
    if (dGain != null && dBias != null) {
      VectorOps ops = loops.ops;
      for (int chunk = 1; chunk < chunks; chunk++) {
        ops.add(parts.row(0), parts.row(chunk), parts.row(0), 2 * width);
      }
      ops.add(parts.row(0), dGain.address(), dGain.address(), width);
      ops.add(parts.at(0, width), dBias.address(), dBias.address(), width);
    }
  }
}
