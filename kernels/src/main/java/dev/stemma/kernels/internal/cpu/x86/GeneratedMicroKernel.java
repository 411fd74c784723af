package dev.stemma.kernels.internal.cpu.x86;

import static dev.stemma.kernels.internal.cpu.NativeMemory.FLOAT;

import dev.stemma.kernels.internal.cpu.Int8Kernels;
import dev.stemma.kernels.internal.cpu.MicroKernel;
import dev.stemma.kernels.internal.cpu.NativeFunction;
import dev.stemma.kernels.internal.cpu.Packing;
import dev.stemma.kernels.internal.cpu.Product;
import dev.stemma.tensor.DeviceOptions.Precision;
import org.jspecify.annotations.Nullable;

/** Covers a product with generated tiles: the widest that fit, and a ragged one at the end. */
final class GeneratedMicroKernel implements MicroKernel {
  private final InstructionSet set;

  /** By rows - 1, and then by vectors, with the ragged tile at 0. */
  private final NativeFunction[][] tiles;

  private final @Nullable NativeFunction amx;

  GeneratedMicroKernel(InstructionSet set, Precision precision) {
    this.set = set;
    tiles = new NativeFunction[ROWS][set.tileVectors() + 1];
    for (int rows = 1; rows <= ROWS; rows++) {
      for (int vectors = 0; vectors <= set.tileVectors(); vectors++) {
        tiles[rows - 1][vectors] =
            new TileGenerator(set, precision, rows, Math.max(1, vectors), vectors == 0)
                .generate()
                .load();
      }
    }
    amx =
        set == InstructionSet.AMX && precision != Precision.FP32
            ? AmxGenerator.generate(precision).load()
            : null;
    TileTrial.require(set, precision, this);
  }

  @Override
  public void multiply(Product p) {
    if (amx != null) {
      amx.call(
          p.a,
          p.aRow,
          p.b,
          p.bStep,
          Math.ceilDiv(p.steps, Packing.GROUP),
          Math.ceilDiv(p.rows, AmxGenerator.BLOCK),
          Math.ceilDiv(p.columns, AmxGenerator.BLOCK),
          p.spare,
          p.c,
          p.cRow,
          p.rows,
          0,
          0,
          0,
          0,
          0);
    }
    int whole = p.rows / ROWS;
    for (int column = 0; column < p.columns; ) {
      int vectors = Math.min(set.tileVectors(), (p.columns - column) / set.lanes);
      if (whole > 0) {
        call(tiles[ROWS - 1][vectors], whole, p, 0, column);
      }
      if (p.rows % ROWS > 0) {
        call(tiles[p.rows % ROWS - 1][vectors], 1, p, whole * ROWS, column);
      }
      column += Math.max(1, vectors) * set.lanes;
    }
  }

  private static void call(NativeFunction tile, int count, Product p, int row, int column) {
    long across = column * FLOAT;
    tile.call(
        p.a + row * p.aRow,
        p.aRow,
        p.aStep,
        p.b + across,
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
        p.spare + (long) row * AmxGenerator.SUMS_ROW + across,
        0);
  }
}
