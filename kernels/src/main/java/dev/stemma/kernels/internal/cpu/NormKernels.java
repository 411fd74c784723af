package dev.stemma.kernels.internal.cpu;

import static dev.stemma.kernels.internal.cpu.NativeFunction.bits;
import static dev.stemma.kernels.internal.cpu.NativeMemory.FLOAT;
import static dev.stemma.kernels.internal.cpu.VectorOps.real;

import dev.stemma.kernels.internal.cpu.loop.Loop;
import dev.stemma.kernels.internal.cpu.loop.Routine;
import dev.stemma.tensor.Expression;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Dropout;
import dev.stemma.tensor.spi.Normalized;
import dev.stemma.tensor.spi.Primitive;
import org.jspecify.annotations.Nullable;

/** Dropout, residual and LayerNorm, a row at a time while it is in the nearest cache. */
final class NormKernels {
  private static final Loops.Description ADD = NormKernels::add;
  private static final Loops.Description SQUARES = NormKernels::squares;
  private static final Loops.Description NORMALIZE = NormKernels::normalize;
  private static final Loops.Description IDLE = NormKernels::idle;
  private static final Loops.Description GRADIENT = NormKernels::gradient;
  private static final Loops.Description PARAMETERS = NormKernels::parameters;

  private final WorkerPool workers;
  private final Loops loops;

  NormKernels(WorkerPool workers, Loops loops) {
    this.workers = workers;
    this.loops = loops;
  }

  /** Writes a + b, and returns the sum of that. */
  private static Loop add() {
    Loop f = Loop.ofRun("add and sum");
    Expression both = f.input().add(f.input());
    return f.output(both).returning(Primitive.ADD, both);
  }

  /** Of x and its mean. */
  private static Loop squares() {
    Loop f = Loop.ofRun("squared deviations");
    Expression centred = f.input().sub(f.scalar());
    return f.returning(Primitive.ADD, centred.mul(centred));
  }

  /** Takes x, its mean and its inverse deviation, the normalized row, the gain, the bias and y. */
  private static Loop normalize() {
    Loop f = Loop.ofRun("normalize");
    Expression normalized = f.input().sub(f.scalar()).mul(f.scalar());
    f.output(normalized);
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
    Matrix skipped = residual == null ? null : Matrix.of(residual);
    Matrix out = Matrix.of(y);
    Matrix normalized = kept == null ? null : Matrix.of(kept.rows());
    long deviations = kept == null ? 0 : kept.inverseDeviations().address();
    long gains = gain.address();
    long biases = bias.address();
    int width = x.columns();
    Routine add = loops.get(ADD);
    Routine squares = loops.get(SQUARES);
    Routine normalize = loops.get(NORMALIZE);
    workers.split(
        x.rows(),
        3L * width,
        (worker, from, to) -> {
          long spare = worker.scratch.reserve(width);
          for (int row = from; row < to; row++) {
            long sum = in.row(row);
            if (dropout.isActive()) {
              worker.ops.dropout(
                  sum, dropout, ElementKernels.dropoutIndex(dropout, row, width), 1, spare, width);
              sum = spare;
            }
            float total;
            if (skipped == null) {
              total = worker.ops.sum(sum, width);
            } else {
              total = real(add.call(width, sum, skipped.row(row), spare));
              sum = spare;
            }
            long mean = bits(total / width);
            float variance = real(squares.call(width, sum, mean)) / width;
            float inverseDeviation = (float) (1 / Math.sqrt(variance + epsilon));
            long middle = normalized == null ? spare : normalized.row(row);
            normalize.call(
                width, sum, mean, bits(inverseDeviation), middle, gains, biases, out.row(row));
            if (kept != null) {
              NativeMemory.set(deviations + row * FLOAT, inverseDeviation);
            }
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
