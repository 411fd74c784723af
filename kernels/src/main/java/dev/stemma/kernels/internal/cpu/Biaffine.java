package dev.stemma.kernels.internal.cpu;

import static dev.stemma.kernels.internal.cpu.NativeMemory.FLOAT;

import dev.stemma.tensor.Offsets;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Backend;

/** The second half of the biaffine product: at all arcs of each sentence, or at chosen arcs. */
final class Biaffine {
  /** Heads are transposed this many at a time. */
  private static final int HEADS = 64;

  private final WorkerPool workers;

  Biaffine(WorkerPool workers) {
    this.workers = workers;
  }

  void arcs(Tensor left, Tensor right, Offsets sentences, Tensor scores) {
    Matrix dependents = Matrix.of(left);
    Matrix heads = Matrix.of(right);
    Matrix out = Matrix.of(scores);
    int size = left.columns();
    int longest = scores.columns();
    workers.split(
        sentences.count(),
        (long) longest * size,
        (worker, from, to) -> {
          long panel = worker.scratch.reserve((long) size * HEADS);
          for (int s = from; s < to; s++) {
            int start = sentences.start(s);
            int length = sentences.length(s);
            for (int head = 0; head < length; head += HEADS) {
              int width = Math.min(HEADS, length - head);
              long panelRow = Packing.grouped(width) * FLOAT;
              worker.packing.transpose(
                  heads.row(start + head), heads.rowStride(), width, size, panel, panelRow);
              worker
                  .product
                  .of(dependents.row(start), dependents.rowStride(), FLOAT, length, size)
                  .timesPadded(panel, panelRow, width)
                  .writeTo(out.at(start, head), out.rowStride());
            }
            for (int row = start; row < start + length; row++) {
              worker.ops.fill(Backend.MASKED, out.at(row, length), longest - length);
            }
          }
        });
  }

  void arcsBackward(
      Tensor left, Tensor right, Offsets sentences, Tensor dScores, Tensor dLeft, Tensor dRight) {
    Matrix dependents = Matrix.of(left);
    Matrix heads = Matrix.of(right);
    Matrix dOut = Matrix.of(dScores);
    Matrix dDependents = Matrix.of(dLeft);
    Matrix dHeads = Matrix.of(dRight);
    int size = left.columns();
    long stride = size * FLOAT;
    workers.split(
        sentences.count(),
        (long) sentences.longest() * size,
        (worker, from, to) -> {
          for (int s = from; s < to; s++) {
            int start = sentences.start(s);
            int length = sentences.length(s);
            worker
                .product
                .of(dOut.row(start), dOut.rowStride(), FLOAT, length, length)
                .times(heads.row(start), stride, size)
                .writeTo(dDependents.row(start), stride);
            worker
                .product
                .of(dOut.row(start), FLOAT, dOut.rowStride(), length, length)
                .times(dependents.row(start), stride, size)
                .writeTo(dHeads.row(start), stride);
          }
        });
  }

  void labels(Tensor left, Tensor right, Tensor scores) {
    Matrix parts = Matrix.of(left);
    Matrix heads = Matrix.of(right);
    Matrix out = Matrix.of(scores);
    int size = right.columns();
    int labels = scores.columns();
    workers.split(
        left.rows(),
        left.columns(),
        (worker, from, to) -> {
          for (int row = from; row < to; row++) {
            Matrix groups = new Matrix(parts.row(row), size * FLOAT, FLOAT);
            worker.ops.dots(
                groups, new Matrix(heads.row(row), 0, FLOAT), labels, size, out.row(row));
          }
        });
  }

  void labelsBackward(Tensor left, Tensor right, Tensor dScores, Tensor dLeft, Tensor dRight) {
    Matrix parts = Matrix.of(left);
    Matrix heads = Matrix.of(right);
    Matrix dOut = Matrix.of(dScores);
    Matrix dParts = Matrix.of(dLeft);
    Matrix dHeads = Matrix.of(dRight);
    int size = right.columns();
    int labels = dScores.columns();
    workers.split(
        left.rows(),
        left.columns(),
        (worker, from, to) -> {
          for (int row = from; row < to; row++) {
            long dHead = dHeads.row(row);
            worker.ops.fill(0, dHead, size);
            for (int label = 0; label < labels; label++) {
              float dScore = NativeMemory.get(dOut.at(row, label));
              worker.ops.scale(heads.row(row), dScore, dParts.at(row, label * size), size);
              worker.ops.addScaled(dHead, dScore, parts.at(row, label * size), dHead, size);
            }
          }
        });
  }
}
