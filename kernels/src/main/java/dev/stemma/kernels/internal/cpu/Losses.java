package dev.stemma.kernels.internal.cpu;

import static dev.stemma.kernels.internal.cpu.NativeMemory.FLOAT;

import dev.stemma.tensor.Tensor;
import java.util.Objects;

/** The two cross-entropies, each with its gradient. */
final class Losses {
  private final WorkerPool workers;

  Losses(WorkerPool workers) {
    this.workers = workers;
  }

  void softmax(Tensor logits, Tensor targets, Tensor losses, Tensor dLogits) {
    Matrix in = Matrix.of(logits);
    Matrix gradient = Matrix.of(dLogits);
    long wanted = targets.address();
    long out = losses.address();
    int width = logits.columns();
    workers.split(
        logits.rows(),
        8L * width,
        (worker, from, to) -> {
          for (int row = from; row < to; row++) {
            int target = NativeMemory.getInt(wanted + (long) row * Integer.BYTES);
            if (target < 0) {
              worker.ops.fill(0, gradient.row(row), width);
            }
            NativeMemory.set(
                out + row * FLOAT,
                target < 0 ? 0 : softmaxRow(worker, in.row(row), target, gradient.row(row), width));
          }
        });
  }

  private static float softmaxRow(Worker worker, long logits, int target, long gradient, int n) {
    long chosen = Objects.checkIndex(target, n) * FLOAT;
    float max = worker.ops.max(logits, n);
    worker.ops.shiftAndScale(logits, -max, 1, gradient, n);
    worker.activations.probabilities(gradient, n);
    float sum = worker.ops.sum(gradient, n);
    worker.ops.scale(gradient, 1 / sum, gradient, n);
    NativeMemory.set(gradient + chosen, NativeMemory.get(gradient + chosen) - 1);
    return (float) StrictMath.log(sum) + (max - NativeMemory.get(logits + chosen));
  }

  void sigmoid(Tensor logits, Tensor targets, Tensor losses, Tensor dLogits) {
    Matrix in = Matrix.of(logits);
    Matrix wanted = Matrix.of(targets);
    Matrix gradient = Matrix.of(dLogits);
    long out = losses.address();
    int width = logits.columns();
    workers.split(
        logits.rows(),
        32L * width,
        (worker, from, to) -> {
          for (int row = from; row < to; row++) {
            NativeMemory.set(
                out + row * FLOAT,
                sigmoidRow(worker, in.row(row), wanted.row(row), gradient.row(row), width));
          }
        });
  }

  private static float sigmoidRow(Worker worker, long logits, long targets, long gradient, int n) {
    for (long i = 0; i < n * FLOAT; i += FLOAT) {
      NativeMemory.set(gradient + i, -Math.abs(NativeMemory.get(logits + i)));
    }
    worker.activations.probabilities(gradient, n);
    double loss = 0;
    for (long i = 0; i < n * FLOAT; i += FLOAT) {
      float x = NativeMemory.get(logits + i);
      float target = NativeMemory.get(targets + i);
      float odds = NativeMemory.get(gradient + i); // Of the less likely answer.
      if (target >= 0) {
        loss += Math.max(x, 0) - (double) x * target + StrictMath.log1p(odds);
        NativeMemory.set(gradient + i, (x < 0 ? odds : 1) / (1 + odds) - target);
      } else {
        NativeMemory.set(gradient + i, 0);
      }
    }
    return (float) loss;
  }
}
