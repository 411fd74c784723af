package dev.stemma.kernels.internal.cpu;

import dev.stemma.tensor.Offsets;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.AttentionInputs;

/** Shares out attention by sequence and head. {@link AttentionBlock} does the arithmetic. */
final class FusedAttention {
  private final WorkerPool workers;

  FusedAttention(WorkerPool workers) {
    this.workers = workers;
  }

  void forward(AttentionInputs inputs, Tensor y, Tensor logSums) {
    Offsets sequences = inputs.queries();
    int heads = inputs.heads();
    workers.split(
        sequences.count() * heads,
        cost(inputs),
        (worker, from, to) -> {
          AttentionBlock block = new AttentionBlock(worker, inputs, y, logSums);
          for (int pair = from; pair < to; pair++) {
            for (int first = 0;
                first < sequences.length(pair / heads);
                first += AttentionBlock.QUERIES) {
              block.moveTo(pair / heads, pair % heads, first);
              block.forward();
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
          for (int pair = from; pair < to; pair++) {
            for (int s = pair / heads; s < pair / heads + together; s++) {
              for (int first = 0; first < sequences.length(s); first += AttentionBlock.QUERIES) {
                block.moveTo(s, pair % heads, first);
                block.backward(dOut, gradients);
              }
            }
          }
        });
  }

  private static long cost(AttentionInputs inputs) {
    long length = inputs.queries().total() / inputs.queries().count();
    return length * (inputs.keys().total() / inputs.keys().count() + 16L) * inputs.headSize() / 8;
  }
}
