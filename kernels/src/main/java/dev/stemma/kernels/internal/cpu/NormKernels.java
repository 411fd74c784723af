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

  void backward(
      Tensor dY,
      Normalized kept,
      Tensor gain,
      Dropout dropout,
      Tensor dX,
      @Nullable Tensor dResidual) {
    Matrix dOut = Matrix.of(dY);
    Matrix normalized = Matrix.of(kept.rows());
    Matrix dIn = Matrix.of(dX);
    Matrix dSum = dResidual == null ? dIn : Matrix.of(dResidual);
    long deviations = kept.inverseDeviations().address();
    long gains = gain.address();
    int width = dY.columns();
    Routine idle = loops.get(IDLE);
    Routine gradient = loops.get(GRADIENT);
    workers.split(
        dY.rows(),
        3L * width,
        (worker, from, to) -> {
          long sums = worker.scratch.reserve(2);
          for (int row = from; row < to; row++) {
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
  }

  void addParameterGradients(Tensor dY, Normalized kept, Tensor dGain, Tensor dBias) {
    Matrix dOut = Matrix.of(dY);
    Matrix normalized = Matrix.of(kept.rows());
    long dGains = dGain.address();
    long dBiases = dBias.address();
    int rows = dY.rows();
    Routine parameters = loops.get(PARAMETERS);
    RowSums.forColumns(
        workers,
        dY,
        (worker, from, to) -> {
          int n = to - from;
          long gains = worker.scratch.reserve(2L * n);
          long biases = gains + n * FLOAT;
          worker.ops.fill(0, gains, 2 * n);
          for (int row = 0; row < rows; row += Product.BAND) {
            parameters.call(
                n,
                Math.min(Product.BAND, rows - row),
                dOut.at(row, from),
                dOut.rowStride(),
                normalized.at(row, from),
                normalized.rowStride(),
                gains,
                0,
                biases,
                0);
          }
          worker.ops.add(gains, dGains + from * FLOAT, dGains + from * FLOAT, n);
          worker.ops.add(biases, dBiases + from * FLOAT, dBiases + from * FLOAT, n);
        });
  }
}
