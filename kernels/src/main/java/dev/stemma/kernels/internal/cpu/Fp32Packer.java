package dev.stemma.kernels.internal.cpu;

import static dev.stemma.kernels.internal.cpu.NativeMemory.FLOAT;

/** Copies the right operand, and reads the left where it lies if it can. */
final class Fp32Packer extends Packer {
  Fp32Packer(Splitter workers, int panel, Scratch left) {
    super(workers, panel, left);
  }

  @Override
  int steps(int depth) {
    return depth;
  }

  @Override
  MicroKernel microKernel(Worker worker) {
    return worker.microKernel;
  }

  /**
   * A wide tile has time to read a transposed operand in place, unless a stride of whole pages
   * crowds it into a few sets of the cache.
   */
  @Override
  Matrix left(Matrix a, int rows, int depth) {
    boolean crowded = rows >= 1_024 && Integer.bitCount(rows) == 1;
    if (a.columnStride() == FLOAT || (panel > Packing.GROUP && !crowded)) {
      return a;
    }
    Matrix to = reserveLeft(rows, Packing.grouped(depth));
    int groups = Math.ceilDiv(depth, Packing.GROUP);
    workers.split(
        Math.ceilDiv(rows, SLICE) * groups,
        (long) SLICE * Packing.GROUP,
        (worker, first, end) -> {
          for (int piece = first; piece < end; piece++) {
            int row = piece / groups * SLICE;
            int k = piece % groups * Packing.GROUP;
            worker.packing.transpose(
                a.at(row, k),
                a.columnStride(),
                Math.min(Packing.GROUP, depth - k),
                Math.min(SLICE, rows - row),
                to.at(row, k),
                to.rowStride());
          }
        });
    return to;
  }

  @Override
  void right(Worker worker, Matrix b, int depth, int columns, Panels to) {
    boolean byRows = b.columnStride() == FLOAT;
    int slice = byRows ? 8 : depth; // Either way, memory is read along its rows.
    for (int k = 0; k < depth; k += slice) {
      for (int column = 0; column < columns; column += panel) {
        int width = Math.min(panel, columns - column);
        long target = columnOf(to, column) + k * panelRow();
        if (byRows) {
          worker.packing.copy(
              b.at(k, column),
              b.rowStride(),
              Math.min(slice, depth - k),
              width,
              target,
              panelRow());
        } else {
          worker.packing.transpose(
              b.at(0, column), b.columnStride(), width, depth, target, panelRow());
        }
      }
    }
  }
}
