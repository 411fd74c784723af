package dev.stemma.kernels.internal.cpu;

import static dev.stemma.kernels.internal.cpu.NativeMemory.FLOAT;

import dev.stemma.tensor.Formula;
import dev.stemma.tensor.spi.Unary;

/** Brings the operands of a large product into the precision and the layout that its tiles read. */
abstract sealed class Packer permits Fp32Packer, PairPacker, Int8Packer {
  /** The columns of a transposed operand that one task takes. */
  static final int SLICE = 256;

  private static final int SPARE_ROWS = 32;

  final Splitter workers;

  /** The columns of a panel. */
  final int panel;

  private final Scratch left;

  Packer(Splitter workers, int panel, Scratch left) {
    this.workers = workers;
    this.panel = panel;
    this.left = left;
  }

  /** The panels [steps, panel] of some columns, one after the other, and likewise their terms. */
  record Panels(long address, long panelBytes, long columnScales, long termBytes) {}

  /** As {@link WorkerPool#split}. */
  interface Splitter {
    void split(int items, long cellsEach, WorkerPool.Range range);
  }

  abstract int steps(int depth);

  /** The rows of a panel's terms, which begin with a scale for each column. */
  int termRows(int depth) {
    return 0;
  }

  /** Those of integers, whose tiles may need more than the scales. */
  final int termRows(MicroKernel tiles, int depth) {
    return 1 + Math.ceilDiv(tiles.termWords(steps(depth)), panel);
  }

  abstract MicroKernel microKernel(Worker worker);

  /** An activation, as exactly as these products deserve. */
  Formula formula(Unary f) {
    return f.formula();
  }

  /** The left operand [rows, depth] as [rows, steps]. It lasts until the next call. */
  abstract Matrix left(Matrix a, int rows, int depth);

  /** Packs the right operand [depth, columns], with room for whole groups of steps. */
  abstract void right(Worker worker, Matrix b, int depth, int columns, Panels to);

  /** Room for the left operand, with rows to spare for tiles that read past the last. */
  final Matrix reserveLeft(int rows, long rowWords) {
    // An odd number of cache lines to a row spreads the rows over the cache's sets.
    long stride = rowWords | Packing.GROUP;
    return new Matrix(
        left.reserve((rows + SPARE_ROWS) * stride + 2L * rows), stride * FLOAT, FLOAT);
  }

  /** Where that room has two words for each row, of which the first run is their scales. */
  static long rowScales(Matrix left, int rows) {
    return left.row(rows + SPARE_ROWS);
  }

  /** The room for a whole right operand: the terms of all its panels, and then the panels. */
  final long words(int depth, int columns) {
    long rows = (long) termRows(depth) + Packing.grouped(steps(depth));
    return Math.ceilDiv(columns, panel) * rows * panel;
  }

  final Panels panels(long room, int depth, int columns) {
    long termBytes = termRows(depth) * panelRow();
    return new Panels(
        room + Math.ceilDiv(columns, panel) * termBytes,
        Packing.grouped(steps(depth)) * panelRow(),
        room,
        termBytes);
  }

  /** Gives a product the panel that begins at one of so many columns. */
  final Product times(Product product, Panels panels, int column, int columns) {
    product.columnScales = scaleOf(panels, column);
    return product.timesPadded(
        columnOf(panels, column), panelRow(), Math.min(panel, columns - column));
  }

  /** Ends the packing of so many columns. */
  final void arrange(Worker worker, Panels panels, int depth, int columns) {
    for (int column = 0; column < columns; column += panel) {
      microKernel(worker)
          .arrange(columnOf(panels, column), steps(depth), scaleOf(panels, column) + panelRow());
    }
  }

  /** Where a column's scale is. */
  final long scaleOf(Panels panels, int column) {
    return panels.columnScales + column / panel * panels.termBytes + column % panel * FLOAT;
  }

  /** Where a column's steps begin. */
  final long columnOf(Panels panels, int column) {
    return panels.address + column / panel * panels.panelBytes + column % panel * FLOAT;
  }

  final long panelRow() {
    return panel * FLOAT;
  }
}
