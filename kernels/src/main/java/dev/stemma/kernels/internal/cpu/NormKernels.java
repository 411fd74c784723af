package dev.stemma.kernels.internal.cpu;

import static dev.stemma.kernels.internal.cpu.NativeMemory.FLOAT;

import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Dropout;
import dev.stemma.tensor.spi.Normalized;
import org.jspecify.annotations.Nullable;

/** Dropout, residual and LayerNorm, a row at a time while it is in the nearest cache. */
final class NormKernels {
  private final WorkerPool workers;

  NormKernels(WorkerPool workers) {
    this.workers = workers;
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
    Matrix normalized = kept == null ? out : Matrix.of(kept.rows());
    long deviations = kept == null ? 0 : kept.inverseDeviations().address();
    long gains = gain.address();
    long biases = bias.address();
    int width = x.columns();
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
            if (skipped != null) {
              worker.ops.add(sum, skipped.row(row), spare, width);
              sum = spare;
            }
            worker.ops.shiftAndScale(sum, -worker.ops.sum(sum, width) / width, 1, spare, width);
            float variance = worker.ops.dot(spare, spare, width) / width;
            float inverseDeviation = (float) (1 / Math.sqrt(variance + epsilon));
            worker.ops.scale(spare, inverseDeviation, normalized.row(row), width);
            worker.ops.multiplyAdd(normalized.row(row), gains, biases, out.row(row), width);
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
    workers.split(
        dY.rows(),
        3L * width,
        (worker, from, to) -> {
          long spare = worker.scratch.reserve(width);
          for (int row = from; row < to; row++) {
            worker.ops.multiply(dOut.row(row), gains, spare, width);
            // Moving along the mean, or along the row itself, changes nothing: take both out.
            float mean = worker.ops.sum(spare, width) / width;
            float along = worker.ops.dot(spare, normalized.row(row), width) / width;
            worker.ops.addScaled(spare, -along, normalized.row(row), spare, width);
            worker.ops.shiftAndScale(
                spare, -mean, NativeMemory.get(deviations + row * FLOAT), dSum.row(row), width);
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
    RowSums.forColumns(
        workers,
        dY,
        (worker, from, to) -> {
          int n = to - from;
          long gains = worker.scratch.reserve(2L * n);
          long biases = gains + n * FLOAT;
          worker.ops.fill(0, gains, 2 * n);
          for (int row = 0; row < rows; row++) {
            worker.ops.multiplyAdd(dOut.at(row, from), normalized.at(row, from), gains, gains, n);
            worker.ops.add(dOut.at(row, from), biases, biases, n);
          }
          worker.ops.add(gains, dGains + from * FLOAT, dGains + from * FLOAT, n);
          worker.ops.add(biases, dBiases + from * FLOAT, dBiases + from * FLOAT, n);
        });
  }
}
