package dev.stemma.kernels.internal.cpu;

import static dev.stemma.kernels.internal.cpu.NativeMemory.FLOAT;

/**
 * Rounds both operands as it copies them, and pads the depth with zeros to whole groups of steps.
 */
final class Bf16Packer extends Packer {
  private static final int GROUP = Packing.GROUP;

  private final Bf16Kernels kernels;

  Bf16Packer(Bf16Kernels kernels, WorkerPool workers, int panel, Scratch left) {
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
  Matrix left(Matrix a, int rows, int depth) {
    Matrix to = reserveLeft(rows, Packing.grouped(steps(depth)));
    if (a.columnStride() == FLOAT) {
      workers.split(
          rows,
          depth,
          (worker, first, end) ->
              round(
                  worker,
                  a.row(first),
                  a.rowStride(),
                  end - first,
                  depth,
                  to.row(first),
                  to.rowStride()));
      return to;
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
            kernels.pair(a.at(row, 2 * step), a.columnStride(), deep, width, pairs, stride);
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
      transposeColumns(worker, b, depth, columns, to);
    }
    arrange(worker, to, columns);
  }

  private void pairRows(Worker worker, Matrix b, int depth, int columns, Panels to) {
    for (int k = 0; k < depth; k += GROUP) {
      for (int column = 0; column < columns; column += panel) {
        kernels.pair(
            b.at(k, column),
            b.rowStride(),
            Math.min(GROUP, depth - k),
            Math.min(panel, columns - column),
            columnOf(to, column) + k / 2 * panelRow(),
            panelRow());
      }
    }
    for (int column = 0; column < columns; column += panel) {
      padSteps(worker, columnOf(to, column), panelRow(), depth);
    }
  }

  private void transposeColumns(Worker worker, Matrix b, int depth, int columns, Panels to) {
    int steps = Packing.grouped(steps(depth));
    long stride = (steps | GROUP) * FLOAT;
    long rounded = worker.staging.reserve(GROUP * stride / FLOAT);
    for (int column = 0; column < columns; column += GROUP) {
      int width = Math.min(GROUP, columns - column);
      round(worker, b.at(0, column), b.columnStride(), width, depth, rounded, stride);
      worker.packing.transpose(rounded, stride, width, steps, columnOf(to, column), panelRow());
    }
  }

  private void round(
      Worker worker, long from, long fromRow, int rows, int depth, long to, long toRow) {
    for (int row = 0; depth % (2 * GROUP) != 0 && row < rows; row++) {
      worker.ops.fill(0, to + row * toRow + (depth / 2 & -GROUP) * FLOAT, GROUP);
    }
    kernels.round(from, fromRow, rows, depth, to, toRow);
  }

  private void padSteps(Worker worker, long pairs, long stride, int depth) {
    int steps = steps(depth);
    worker.ops.fill(
        0, pairs + steps * stride, (int) ((Packing.grouped(steps) - steps) * stride / FLOAT));
  }
}
