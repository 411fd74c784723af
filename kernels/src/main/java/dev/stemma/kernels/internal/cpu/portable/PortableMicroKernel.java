package dev.stemma.kernels.internal.cpu.portable;

import static dev.stemma.kernels.internal.cpu.NativeMemory.FLOAT;
import static dev.stemma.kernels.internal.cpu.NativeMemory.MASK;
import static dev.stemma.kernels.internal.cpu.NativeMemory.RAM;
import static dev.stemma.kernels.internal.cpu.portable.Vectors.FLOATS;
import static dev.stemma.kernels.internal.cpu.portable.Vectors.LANES;
import static dev.stemma.kernels.internal.cpu.portable.Vectors.ORDER;
import static dev.stemma.kernels.internal.cpu.portable.Vectors.VECTOR;
import static jdk.incubator.vector.FloatVector.fromMemorySegment;

import dev.stemma.kernels.internal.cpu.MicroKernel;
import dev.stemma.kernels.internal.cpu.Product;
import dev.stemma.kernels.internal.cpu.Scratch;
import dev.stemma.kernels.internal.cpu.VectorOps;
import dev.stemma.tensor.spi.MemoryPool;

/** Covers a product with {@link Tile}s, which read and write whole vectors only. */
final class PortableMicroKernel implements MicroKernel {
  /** Whether there are 32 vector registers: with AVX-512 and on Arm. */
  static final boolean WIDE = LANES >= 16 || "aarch64".equals(System.getProperty("os.arch"));

  /** The columns of the widest tile. */
  static final int TILE_COLUMNS = (WIDE ? 4 : 2) * LANES;

  private static final long TILE_ROW = TILE_COLUMNS * FLOAT;

  private final Tile tile = new Tile();
  private final long zeros;
  private final long raggedBias;
  private final long staged;
  private final Scratch raggedRight;

  private final VectorOps ops;
  private final PortablePacking packing;

  PortableMicroKernel(VectorOps ops, MemoryPool pool) {
    this.ops = ops;
    packing = new PortablePacking(ops, pool);
    zeros = pool.allocate((2 + Tile.ROWS) * TILE_ROW).address();
    raggedBias = zeros + TILE_ROW;
    staged = raggedBias + TILE_ROW;
    raggedRight = new Scratch(pool);
    RAM.asSlice(zeros, TILE_ROW).fill((byte) 0);
  }

  @Override
  public void multiply(Product p) {
    if (Math.min(Tile.ROWS - 1, p.rows - 1) * p.aRow > Tile.NEAR) {
      throw new IllegalArgumentException(
          "Rows of " + p.aRow / FLOAT + " elements are too long for a product");
    }
    tile.aRow = p.aRow;
    tile.aStep = p.aStep;
    tile.depth = p.steps;
    for (int column = 0; column < p.columns; ) {
      int rest = p.columns - column;
      int readable = p.padded ? Math.ceilDiv(rest, LANES) : rest / LANES;
      int vectors = WIDE && readable >= 4 ? 4 : readable >= 2 ? 2 : 1;
      int width = Math.min(rest, vectors * LANES);
      tile.b = p.b + column * FLOAT;
      tile.bStep = p.bStep;
      tile.bias = p.bias == 0 ? zeros : p.bias + column * FLOAT;
      if (width % LANES != 0) {
        padOperands(p, width);
      }
      strip(p, vectors, width, p.c + column * FLOAT, p.cRow, p.add);
      column += width;
    }
  }

  /** Columns that do not fill a vector are copied to where a whole one can be read. */
  private void padOperands(Product p, int width) {
    packing.copy(tile.bias, 0, 1, width, raggedBias, 0);
    tile.bias = raggedBias;
    if (!p.padded) {
      long copy = raggedRight.reserve((long) tile.depth * LANES);
      packing.copy(tile.b, p.bStep, tile.depth, width, copy, VECTOR);
      tile.b = copy;
      tile.bStep = VECTOR;
    }
  }

  /** A tile only writes whole vectors, so other results go by way of {@link #staged}. */
  private void strip(Product p, int vectors, int width, long c, long cRow, boolean add) {
    boolean direct = !add && width % LANES == 0;
    tile.cRow = direct ? cRow : TILE_ROW;
    for (int row = 0; row < p.rows; row += Tile.ROWS) {
      long target = c + row * cRow;
      tile.rows = Math.min(Tile.ROWS, p.rows - row);
      tile.a = p.a + row * tile.aRow;
      tile.c = direct ? target : staged;
      multiply(vectors);
      if (add) {
        addStaged(width, target, cRow);
      } else if (!direct) {
        for (int i = 0; i < tile.rows; i++) {
          ops.copy(staged + i * TILE_ROW, target + i * cRow, width);
        }
      }
    }
  }

  private void multiply(int vectors) {
    if (vectors == 4 && tile.rows <= 3) {
      tile.fourVectorsOfThreeRows();
    } else if (vectors == 4) {
      tile.fourVectors();
    } else if (vectors == 1) {
      tile.oneVector();
    } else if (!WIDE && tile.aStep == FLOAT && tile.bStep == TILE_ROW && tile.depth % 2 == 0) {
      tile.twoVectorsInPairs();
    } else {
      tile.twoVectors();
    }
  }

  private void addStaged(int width, long c, long cRow) {
    long whole = Vectors.wholeVectors(width);
    long sums = staged;
    for (int row = 0; row < tile.rows; row++, c += cRow, sums += TILE_ROW) {
      for (long i = 0; i != whole; i += VECTOR) {
        fromMemorySegment(FLOATS, RAM, (c + i) & MASK, ORDER)
            .add(fromMemorySegment(FLOATS, RAM, (sums + i) & MASK, ORDER))
            .intoMemorySegment(RAM, (c + i) & MASK, ORDER);
      }
      if (width % LANES != 0) {
        ops.add(c + whole, sums + whole, c + whole, width % LANES);
      }
    }
  }
}
