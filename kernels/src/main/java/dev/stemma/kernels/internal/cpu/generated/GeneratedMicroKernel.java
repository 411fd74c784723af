package dev.stemma.kernels.internal.cpu.generated;

import static dev.stemma.kernels.internal.cpu.NativeMemory.FLOAT;

import dev.stemma.kernels.internal.cpu.Int8Kernels;
import dev.stemma.kernels.internal.cpu.MicroKernel;
import dev.stemma.kernels.internal.cpu.NativeFunction;
import dev.stemma.kernels.internal.cpu.Packing;
import dev.stemma.kernels.internal.cpu.Product;
import dev.stemma.kernels.internal.cpu.loop.Routine;
import dev.stemma.tensor.DeviceOptions.Precision;
import org.jspecify.annotations.Nullable;

/** Covers a product with generated tiles: the widest that fit, and a ragged one at the end. */
final class GeneratedMicroKernel implements MicroKernel {
  private final int lanes;
  private final int widest;
  private final int together;
  private final boolean hasRowScales;
  private final boolean winograd;

  /** By rows - 1, and then by vectors, with the ragged tile at 0. */
  private final NativeFunction[][] tiles;

  private final @Nullable MicroKernel bareSums;
  private final @Nullable Routine arrangement;
  private final @Nullable Routine rowTerms;
  private final @Nullable Routine panelTerms;

  GeneratedMicroKernel(Target target, Precision asked) {
    Precision precision = target.tilesFor(asked);
    winograd = target.usesWinograd(precision);
    lanes = target.lanes();
    widest = target.tileVectors();
    together = target.stepsTogether(precision);
    hasRowScales = precision == Precision.INT16;
    tiles = new NativeFunction[ROWS][widest + 1];
    for (int rows = 1; rows <= ROWS; rows++) {
      for (int vectors = 0; vectors <= widest; vectors++) {
        var shape = new TileShape(precision, rows, Math.max(1, vectors), vectors == 0);
        tiles[rows - 1][vectors] = target.tile(shape).load();
      }
    }
    bareSums = target.bareSums(precision);
    arrangement = target.arrangement(precision);
    rowTerms = load(target.rowTerms(precision));
    panelTerms = load(target.panelTerms(precision));
    TileTrial.require(target, precision, this);
  }

  private static @Nullable Routine load(@Nullable MachineCode code) {
    return code == null ? null : code.load();
  }

  @Override
  public boolean addsOperands() {
    return winograd;
  }

  @Override
  public int termWords(int steps) {
    return winograd ? widest * lanes : panelTerms != null ? steps / Int8Kernels.GROUP_STEPS + 2 : 0;
  }

  @Override
  public void arrange(long panel, int steps, long terms) {
    if (panelTerms != null) {
      panelTerms.call(panel, steps, TileShape.third(steps), terms);
    }
    if (arrangement != null) {
      arrangement.call((long) Packing.grouped(steps) * widest * lanes, panel, panel);
    }
  }

  @Override
  public void arrangeDigits(long rows, long stride, int steps) {
    if (rowTerms != null) {
      rowTerms.call(rows, stride, Int8Kernels.plane(steps), ROWS, TileShape.third(steps));
    }
  }

  @Override
  public void multiply(Product p) {
    if (bareSums != null) {
      bareSums.multiply(p);
    }
    if (hasRowScales && rowTerms != null && !p.hasRowTerms) { // They differ from pass to pass.
      rowTerms.call(p.a, p.aRow, 0, p.rows, TileShape.third(p.steps), p.spare);
      p.hasRowTerms = true;
    }
    for (int column = 0; column < p.columns; ) {
      int vectors = Math.min(widest, (p.columns - column) / lanes);
      for (int row = 0; row < p.rows; ) {
        int height = Math.min(ROWS, p.rows - row);
        int count = (p.rows - row) / height;
        call(height, vectors, count, p, row, column);
        row += count * height;
      }
      column += Math.max(1, vectors) * lanes;
    }
  }

  private void call(int height, int vectors, int count, Product p, int row, int column) {
    // Each row fetches its share of the next panel, so that the memory is never idle or overrun.
    int pace = p.ahead == 0 ? 0 : Math.ceilDiv((int) p.bStep * height, p.rows);
    long ahead =
        p.ahead == 0
            ? p.b
            : p.ahead + (long) (row / ROWS) * p.steps * Math.ceilDiv((int) p.bStep * ROWS, p.rows);
    long across = column * FLOAT;
    tiles[height - 1][vectors].call(
        p.a + row * p.aRow,
        p.aRow,
        winograd
            ? TileShape.third(p.steps)
            : panelTerms != null ? p.columnScales + p.bStep : p.aStep,
        p.b + across * together,
        p.bStep,
        p.steps,
        p.c + row * p.cRow + across,
        p.cRow,
        count,
        vectors == widest ? pace : p.columns - column,
        p.add ? 1 : 0,
        p.bias == 0 ? 0 : p.bias + across,
        hasRowScales ? p.rowScales + row * FLOAT : Int8Kernels.plane(p.steps),
        p.columnScales + across,
        p.spare + (long) row * Product.SPARE_ROW + (winograd ? 0 : across),
        ahead);
  }
}
