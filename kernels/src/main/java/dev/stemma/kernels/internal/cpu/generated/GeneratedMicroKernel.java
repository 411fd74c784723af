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

  /** By rows - 1, and then by vectors, with the ragged tile at 0. */
  private final NativeFunction[][] tiles;

  private final @Nullable MicroKernel bareSums;
  private final @Nullable Routine arrangement;

  GeneratedMicroKernel(Target target, Precision precision) {
    lanes = target.lanes();
    widest = target.tileVectors();
    together = target.stepsTogether(precision);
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
    for (int column = 0; column < p.columns; ) {
      int vectors = Math.min(widest, (p.columns - column) / lanes);
      for (int row = 0; row < p.rows; ) {
        // Each of the first two tiles fetches half of the next panel. The others fetch nothing new.
        boolean fetches = p.ahead != 0 && row < 2 * ROWS;
        long ahead = fetches ? p.ahead + row / ROWS * (p.steps * p.bStep / 2) : p.b;
        int height = Math.min(ROWS, p.rows - row);
        int count = fetches ? 1 : (p.rows - row) / height;
        call(tiles[height - 1][vectors], count, p, row, column, ahead);
        row += count * height;
      }
      column += Math.max(1, vectors) * lanes;
    }
  }

  private void call(NativeFunction tile, int count, Product p, int row, int column, long ahead) {
    long across = column * FLOAT;
    tile.call(
        p.a + row * p.aRow,
        p.aRow,
        p.aStep,
        p.b + across * together,
        p.bStep,
        p.steps,
        p.c + row * p.cRow + across,
        p.cRow,
        count,
        p.columns - column,
        p.add ? 1 : 0,
        p.bias == 0 ? 0 : p.bias + across,
        Int8Kernels.plane(p.steps),
        p.columnScales + across,
        p.spare + (long) row * Product.SPARE_ROW + across,
        ahead);
  }
}
