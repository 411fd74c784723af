package dev.stemma.kernels.internal.cpu;

import static dev.stemma.kernels.internal.cpu.NativeMemory.FLOAT;

import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Binary;
import dev.stemma.tensor.spi.Dropout;
import dev.stemma.tensor.spi.Strided;
import dev.stemma.tensor.spi.Unary;

/** Operations in which each element of the result has its own elements of the inputs. */
final class Elementwise {
  /**
   * Tensors are shared out in blocks of this many elements, so that their size may pass an int's.
   */
  private static final int BLOCK = 2_048;

  private final WorkerPool workers;

  Elementwise(WorkerPool workers) {
    this.workers = workers;
  }

  /** Work on n elements that begin {@code offset} bytes into each tensor. */
  interface Run {
    void on(Worker worker, long offset, int n);
  }

  /** Covers all the elements of a tensor with runs. */
  static void forRuns(WorkerPool workers, Tensor x, Run run) {
    long size = x.size();
    workers.split(
        Math.toIntExact(Math.ceilDiv(size, BLOCK)),
        BLOCK,
        (worker, from, to) -> {
          for (long first = (long) from * BLOCK; first < (long) to * BLOCK; first += BLOCK) {
            run.on(worker, first * FLOAT, (int) Math.min(BLOCK, size - first));
          }
        });
  }

  void fill(Tensor x, float value) {
    long out = x.address();
    forRuns(workers, x, (worker, offset, n) -> worker.ops.fill(value, out + offset, n));
  }

  void unary(Unary f, Tensor x, Tensor y) {
    long in = x.address();
    long out = y.address();
    forRuns(
        workers,
        x,
        (worker, offset, n) -> worker.activations.apply(f, in + offset, out + offset, n));
  }

  void unaryBackward(Unary f, Tensor x, Tensor dY, Tensor dX) {
    long in = x.address();
    long dOut = dY.address();
    long dIn = dX.address();
    forRuns(
        workers,
        x,
        (worker, offset, n) ->
            worker.activations.backward(f, in + offset, dOut + offset, dIn + offset, n));
  }

  /** The dropout index of a row's first element. Without row indices, rows are so far apart. */
  static int dropoutIndex(Dropout dropout, int row, int step) {
    Tensor indices = dropout.rowIndices();
    return indices == null
        ? row * step
        : NativeMemory.getInt(indices.address() + (long) row * Integer.BYTES);
  }

  void dropout(Tensor x, Dropout dropout, Tensor y) {
    if (dropout.rowIndices() != null) {
      Matrix source = Matrix.of(x);
      Matrix target = Matrix.of(y);
      int width = x.columns();
      workers.split(
          x.rows(),
          width,
          (worker, from, to) -> {
            for (int row = from; row < to; row++) {
              int first = dropoutIndex(dropout, row, width);
              worker.ops.dropout(source.row(row), dropout, first, 1, target.row(row), width);
            }
          });
      return;
    }
    long in = x.address();
    long out = y.address();
    forRuns(
        workers,
        x,
        (worker, offset, n) ->
            worker.ops.dropout(in + offset, dropout, (int) (offset / FLOAT), 1, out + offset, n));
  }

  void binary(Binary f, Tensor a, Tensor b, Tensor y) {
    Matrix left = Matrix.repeating(a);
    Matrix right = Matrix.repeating(b);
    Matrix out = Matrix.of(y);
    if (a.size() == y.size() && b.size() == y.size()) {
      forRuns(
          workers,
          y,
          (worker, offset, n) ->
              worker.ops.binary(
                  f, left.address() + offset, right.address() + offset, out.address() + offset, n));
      return;
    }
    int width = y.columns();
    workers.split(
        y.rows(),
        width,
        (worker, from, to) -> {
          long spare = worker.scratch.reserve(2L * width);
          for (int row = from; row < to; row++) {
            worker.ops.binary(
                f,
                wholeRow(worker, left, row, width, spare),
                wholeRow(worker, right, row, width, spare + width * FLOAT),
                out.row(row),
                width);
          }
        });
  }

  private static long wholeRow(Worker worker, Matrix x, int row, int width, long spare) {
    if (x.columnStride() != 0) {
      return x.row(row);
    }
    worker.ops.fill(NativeMemory.get(x.row(row)), spare, width);
    return spare;
  }

  void copy(Strided from, Strided to, int matrices, int rows, int columns) {
    Matrix source = Matrix.of(from);
    Matrix target = Matrix.of(to);
    workers.split(
        Math.multiplyExact(matrices, rows),
        columns,
        (worker, first, end) -> {
          for (int line = first; line < end; line++) {
            long in = source.row(line % rows) + line / rows * FLOAT * from.matrixStride();
            long out = target.row(line % rows) + line / rows * FLOAT * to.matrixStride();
            if (source.columnStride() == FLOAT && target.columnStride() == FLOAT) {
              worker.ops.copy(in, out, columns);
            } else {
              for (int c = 0; c < columns; c++) {
                NativeMemory.set(
                    out + c * target.columnStride(),
                    NativeMemory.get(in + c * source.columnStride()));
              }
            }
          }
        });
  }
}
