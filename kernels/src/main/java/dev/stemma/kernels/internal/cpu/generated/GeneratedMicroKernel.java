package dev.stemma.kernels.internal.cpu.generated;

import static dev.stemma.kernels.internal.cpu.NativeMemory.FLOAT;

import dev.stemma.kernels.internal.cpu.Int8Kernels;
import dev.stemma.kernels.internal.cpu.MicroKernel;
import dev.stemma.kernels.internal.cpu.NativeFunction;
import dev.stemma.kernels.internal.cpu.Product;
import dev.stemma.kernels.internal.cpu.loop.Routine;
import dev.stemma.tensor.DeviceOptions.Precision;
import org.jspecify.annotations.Nullable;

/** Covers a product with generated tiles: the widest that fit, and a ragged one at the end. */
final class GeneratedMicroKernel implements MicroKernel {
  private final int lanes;
  private final int widest;
  private final int together;
  private final boolean hasNorms;
  private final boolean hasRowScales;

  /** By rows - 1, and then by vectors, with the ragged tile at 0. */
  private final NativeFunction[][] tiles;

  private final @Nullable MicroKernel bareSums;
  private final @Nullable Routine arrangement;

  GeneratedMicroKernel(Target target, Precision precision) {
    lanes = target.lanes();
    widest = target.tileVectors();
    together = target.stepsTogether(precision);
    hasNorms = precision == Precision.INT8 && target.digitBits() < Byte.SIZE;
    hasRowScales = precision == Precision.INT16;
    tiles = new NativeFunction[ROWS][widest + 1];
    for (int rows = 1; rows <= ROWS; rows++) {
      for (int vectors = 0; vectors <= widest; vectors++) {
        tiles[rows - 1][vectors] =
            target.tile(new TileShape(precision, rows, Math.max(1, vectors), vectors == 0)).load();
      }
    }
    bareSums = target.bareSums(precision);
    arrangement = target.arrangement(precision);
    TileTrial.require(target, precision, this);
  }

  @Override
  public void arrange(long panels, int words) {
    if (arrangement != null) {
      arrangement.call(words, panels, panels);
    }
  }

  @Override
  public void multiply(Product p) {
    if (bareSums != null) {
      bareSums.multiply(p);
    }
    // All tiles share in fetching the next panel, so that the memory is never idle or overrun.
    long pace = p.ahead == 0 ? 0 : Math.ceilDiv(p.bStep, Math.max(2, Math.ceilDiv(p.rows, ROWS)));
    for (int column = 0; column < p.columns; ) {
      int vectors = Math.min(widest, (p.columns - column) / lanes);
      for (int row = 0; row < p.rows; ) {
        int height = Math.min(ROWS, p.rows - row);
        int count = (p.rows - row) / height;
        call(tiles[height - 1][vectors], count, p, row, column, vectors == widest ? pace : -1);
        row += count * height;
      }
      column += Math.max(1, vectors) * lanes;
    }
  }

  private void call(NativeFunction tile, int count, Product p, int row, int column, long pace) {
    long across = column * FLOAT;
    tile.call(
        p.a + row * p.aRow,
        p.aRow,
        hasNorms ? p.columnScales + p.bStep : p.aStep,
        p.b + across * together,
        p.bStep,
        p.steps,
        p.c + row * p.cRow + across,
        p.cRow,
        count,
        pace < 0 ? p.columns - column : pace,
        p.add ? 1 : 0,
        p.bias == 0 ? 0 : p.bias + across,
        hasRowScales ? p.rowScales + row * FLOAT : Int8Kernels.plane(p.steps),
        p.columnScales + across,
        p.spare + (long) row * Product.SPARE_ROW + across,
        pace > 0 ? p.ahead + row / ROWS * pace * p.steps : p.b);
  }
}
