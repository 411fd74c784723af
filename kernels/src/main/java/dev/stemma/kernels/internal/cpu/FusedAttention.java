package dev.stemma.kernels.internal.cpu;

import dev.stemma.tensor.DeviceOptions.Precision;
import dev.stemma.tensor.Offsets;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.AttentionInputs;

/**
 * Shares out attention by sequence and head. {@link AttentionBlock} and {@link NarrowAttention} do
 * the arithmetic.
 */
final class FusedAttention {
  private final WorkerPool workers;
  private final Kernels kernels;

  FusedAttention(WorkerPool workers, Kernels kernels) {
    this.kernels = kernels;
    this.workers = workers;
  }

  /**
   * @param narrow whether a long sequence's products may be in 16 bits
   */
  void forward(AttentionInputs inputs, boolean narrow, Tensor y, Tensor logSums) {
    int heads = inputs.heads();
    workers.split(
        inputs.queries().count() * heads,
        cost(inputs),
        (worker, from, to) -> {
          for (int pair = from, end; pair < to; pair = end) {
            int sequence = pair / heads;
            end = Math.min(to, (sequence + 1) * heads);
            if (narrow
                && NarrowAttention.suits(inputs, sequence)
                && kernels.fastestShallow() != Precision.FP32) {
              new NarrowAttention(worker, kernels, inputs, y, logSums)
                  .forward(sequence, pair % heads, end - pair);
            } else {
              new AttentionBlock(worker, inputs, y, logSums)
                  .cover(sequence, pair % heads, end - pair, AttentionBlock::forward);
            }
          }
        });
  }

  void backward(
      AttentionInputs inputs,
      Tensor y,
      Tensor logSums,
      Tensor dY,
      AttentionInputs.Gradients gradients) {
    Offsets sequences = inputs.queries();
    int heads = inputs.heads();
    // All sequences add to the gradient of a head's relative keys, so one thread takes them all.
    int together = gradients.relative() == null ? 1 : sequences.count();
    Matrix dOut = Matrix.of(dY);

    workers.split(
        sequences.count() / together * heads,
        2L * together * cost(inputs),
        (worker, from, to) -> {
          AttentionBlock block = new AttentionBlock(worker, inputs, y, logSums);
          for (int pair = from, end; pair < to; pair = end) {
            end = Math.min(to, (pair / heads + 1) * heads);
            for (int s = pair / heads; s < pair / heads + together; s++) {
              block.cover(s, pair % heads, end - pair, at -> at.backward(dOut, gradients));
            }
          }
        });
  }

  private static long cost(AttentionInputs inputs) {
    long length = inputs.queries().total() / inputs.queries().count();
    return length * (inputs.keys().total() / inputs.keys().count() + 16L) * inputs.headSize() / 8;
  }
}
