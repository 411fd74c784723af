package dev.stemma.kernels.internal.cpu;

import static dev.stemma.kernels.internal.cpu.NativeMemory.FLOAT;

import dev.stemma.tensor.Formula;
import dev.stemma.tensor.internal.Series;
import dev.stemma.tensor.spi.Unary;

/**
 * Rounds activations and weights to whole numbers. Both must have rows that run along the depth.
 */
final class Int8Packer extends Packer {
  private static final int GROUP = Packing.GROUP;

  private static final Formula COARSE_GELU = Formula.of("coarse gelu", Series::coarseGelu);

  private final Int8Kernels kernels;

  Int8Packer(Int8Kernels kernels, Splitter workers, int panel, Scratch left) {
    super(workers, panel, left);
    this.kernels = kernels;
  }

  @Override
  int steps(int depth) {
    return Math.ceilDiv(depth, 4);
  }

  @Override
  MicroKernel microKernel(Worker worker) {
    return kernels.microKernel();
  }

  @Override
  Formula formula(Unary f) {
    return f == Unary.GELU ? COARSE_GELU : f.formula();
  }

  @Override
  Matrix left(Matrix a, int rows, int depth) {
    int tile = MicroKernel.ROWS;
    Matrix to = reserveLeft(rows, kernels.rowBytes(depth) / FLOAT);
    workers.split(
        Math.ceilDiv(rows, tile),
        (long) tile * depth,
        (worker, first, end) -> {
          for (int row = first * tile; row < end * tile; row += tile) {
            kernels.quantizeTile(
                worker.ops,
                a.row(row),
                a.rowStride(),
                Math.min(tile, rows - row),
                depth,
                to.row(row),
                to.rowStride());
          }
        });
    return to;
  }

  @Override
  int termRows(int depth) {
    return termRows(kernels.microKernel(), depth);
  }

  /** Weights in int8 are always packed beforehand, a panel at a time. */
  @Override
  void right(Worker worker, Matrix b, int depth, int columns, Panels to) {
    long stride = kernels.rowBytes(depth);
    long levels = worker.staging.reserve(GROUP * stride / FLOAT);
    for (int column = 0; column < columns; column += GROUP) {
      int width = Math.min(GROUP, columns - column);
      kernels.quantizeWeights(
          b.at(0, column),
          b.columnStride(),
          width,
          depth,
          levels,
          stride,
          to.columnScales() + column * FLOAT);
      worker.packing.transpose(
          levels, stride, width, steps(depth), columnOf(to, column), panelRow());
    }
    arrange(worker, to, depth, columns);
  }

  /** Whether the levels of an 8-bit file can be packed as they are. */
  boolean takesStored() {
    return kernels.highestLevel() == Byte.MAX_VALUE;
  }

  /** As {@link #right} for one panel, from rows of levels as an 8-bit file has them. */
  void stored(Worker worker, long levels, long scales, int depth, int columns, Panels to) {
    long rows = levels;
    long stride = depth;
    if (depth % 4 != 0) {
      // A row's last step would reach into the next row, and at the end past the tensor.
      stride = steps(depth) * FLOAT;
      rows = worker.staging.reserve((long) columns * steps(depth));
      for (int i = 0; i < columns; i++) {
        NativeMemory.copyBytes(levels + (long) i * depth, rows + i * stride, depth);
      }
    }
    worker.packing.transpose(rows, stride, columns, steps(depth), to.address(), panelRow());
    worker.ops.copy(scales, to.columnScales(), columns);
    arrange(worker, to, depth, columns);
  }
}
