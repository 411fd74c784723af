package dev.stemma.kernels.internal.cpu;

import static dev.stemma.kernels.internal.cpu.NativeMemory.FLOAT;

import dev.stemma.kernels.internal.cpu.loop.Routine;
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
  private final Loops loops;

  Elementwise(WorkerPool workers, Loops loops) {
    this.loops = loops;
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
    Routine loop = loops.get(new MapLoop(f.formula(), 0));
    forRuns(workers, x, (_, at, n) -> loop.call(n, 1, out + at, 0, in + at));
  }

  void unaryBackward(Unary f, Tensor x, Tensor dY, Tensor dX) {
    long in = x.address();
    long dOut = dY.address();
    long dIn = dX.address();
    Routine loop = loops.get(new MapLoop(f.gradient(), 0));
    forRuns(workers, x, (_, at, n) -> loop.call(n, 1, dIn + at, 0, dOut + at, 0, in + at));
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
    int repeated = (left.columnStride() == 0 ? 1 : 0) | (right.columnStride() == 0 ? 2 : 0);
    Routine loop = loops.get(new MapLoop(f.formula(), repeated));
    int width = y.columns();
    workers.split(
        y.rows(),
        width,
        (_, from, to) ->
            loop.call(
                width,
                to - from,
                out.row(from),
                out.rowStride(),
                left.row(from),
                left.rowStride(),
                right.row(from),
                right.rowStride()));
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
