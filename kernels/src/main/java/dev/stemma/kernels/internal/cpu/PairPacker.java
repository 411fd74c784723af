package dev.stemma.kernels.internal.cpu;

import static dev.stemma.kernels.internal.cpu.NativeMemory.FLOAT;

/**
 * Rounds both operands as it copies them, and pads the depth with zeros to whole groups of steps.
 */
final class PairPacker extends Packer {
  private static final int GROUP = Packing.GROUP;

  private final PairKernels kernels;

  PairPacker(PairKernels kernels, Splitter workers, int panel, Scratch left) {
    super(workers, panel, left);
    this.kernels = kernels;
  }

  @Override
  int steps(int depth) {
    return Math.ceilDiv(depth, 2);
  }

  @Override
  MicroKernel microKernel(Worker worker) {
    return kernels.microKernel();
  }

  @Override
  int termRows(int depth) {
    return kernels.hasScales() ? termRows(kernels.microKernel(), depth) : 0;
  }

  @Override
  Matrix left(Matrix a, int rows, int depth) {
    Matrix to = reserveLeft(rows, Packing.grouped(steps(depth)));
    long scales = rowScales(to, rows);
    long inverses = scales + rows * FLOAT;
    if (a.columnStride() == FLOAT) {
      workers.split(
          rows,
          depth,
          (worker, first, end) ->
              round(
                  worker,
                  a.from(first, 0),
                  end - first,
                  depth,
                  to.from(first, 0),
                  scales + first * FLOAT,
                  inverses + first * FLOAT));
      return to;
    }
    Matrix lying = a.transposed();
    if (kernels.hasScales()) {
      workers.split(
          Math.ceilDiv(rows, SLICE / 2),
          (long) depth * SLICE / 2,
          (worker, first, end) -> {
            int row = first * SLICE / 2;
            kernels.measureColumns(
                worker.ops,
                lying.from(0, row),
                depth,
                Math.min(rows, end * SLICE / 2) - row,
                scales + row * FLOAT,
                inverses + row * FLOAT);
          });
    }
    int groups = Math.ceilDiv(steps(depth), GROUP);
    long stride = (SLICE + GROUP) * FLOAT;
    workers.split(
        Math.ceilDiv(rows, SLICE) * groups,
        2L * GROUP * SLICE,
        (worker, first, end) -> {
          long pairs = worker.staging.reserve(GROUP * stride / FLOAT);
          for (int piece = first; piece < end; piece++) {
            int row = piece / groups * SLICE;
            int step = piece % groups * GROUP;
            int deep = Math.min(2 * GROUP, depth - 2 * step);
            int width = Math.min(SLICE, rows - row);
            kernels.pair(
                lying.from(2 * step, row), deep, width, inverses + row * FLOAT, pairs, stride);
            padSteps(worker, pairs, stride, deep);
            worker.packing.transpose(pairs, stride, GROUP, width, to.at(row, step), to.rowStride());
          }
        });
    return to;
  }

  @Override
  void right(Worker worker, Matrix b, int depth, int columns, Panels to) {
    if (b.columnStride() == FLOAT) {
      pairRows(worker, b, depth, columns, to);
    } else {
      transposeColumns(worker, b.transposed(), depth, columns, to);
    }
    arrange(worker, to, depth, columns);
  }

  private void pairRows(Worker worker, Matrix b, int depth, int columns, Panels to) {
    long inverses = worker.staging.reserve(2L * columns);
    long scales = inverses + columns * FLOAT;
    kernels.measureColumns(worker.ops, b, depth, columns, scales, inverses);
    for (int column = 0; kernels.hasScales() && column < columns; column += panel) {
      worker.ops.copy(
          scales + column * FLOAT, scaleOf(to, column), Math.min(panel, columns - column));
    }
    for (int k = 0; k < depth; k += GROUP) {
      for (int column = 0; column < columns; column += panel) {
        kernels.pair(
            b.from(k, column),
            Math.min(GROUP, depth - k),
            Math.min(panel, columns - column),
            inverses + column * FLOAT,
            columnOf(to, column) + k / 2 * panelRow(),
            panelRow());
      }
    }
    for (int column = 0; column < columns; column += panel) {
      padSteps(worker, columnOf(to, column), panelRow(), depth);
    }
  }

  private void transposeColumns(Worker worker, Matrix lying, int depth, int columns, Panels to) {
    int steps = Packing.grouped(steps(depth));
    long stride = (steps | GROUP) * FLOAT;
    Matrix rounded =
        new Matrix(worker.staging.reserve(GROUP * stride / FLOAT + GROUP), stride, FLOAT);
    for (int column = 0; column < columns; column += GROUP) {
      int width = Math.min(GROUP, columns - column);
      long scales = scaleOf(to, column);
      round(worker, lying.from(column, 0), width, depth, rounded, scales, rounded.row(GROUP));
      worker.packing.transpose(
          rounded.address(), stride, width, steps, columnOf(to, column), panelRow());
    }
  }

  private void round(
      Worker worker, Matrix from, int rows, int depth, Matrix to, long scales, long inverses) {
    for (int row = 0; depth % (2 * GROUP) != 0 && row < rows; row++) {
      worker.ops.fill(0, to.at(row, depth / 2 & -GROUP), GROUP);
    }
    kernels.round(from, rows, depth, to, scales, inverses);
  }

  private void padSteps(Worker worker, long pairs, long stride, int depth) {
    int steps = steps(depth);
    worker.ops.fill(
        0, pairs + steps * stride, (int) ((Packing.grouped(steps) - steps) * stride / FLOAT));
  }
}
