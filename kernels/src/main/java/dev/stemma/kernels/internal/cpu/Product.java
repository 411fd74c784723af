package dev.stemma.kernels.internal.cpu;

import static dev.stemma.kernels.internal.cpu.Ram.FLOAT;
import static dev.stemma.kernels.internal.cpu.Ram.FLOATS;
import static dev.stemma.kernels.internal.cpu.Ram.LANES;
import static dev.stemma.kernels.internal.cpu.Ram.MASK;
import static dev.stemma.kernels.internal.cpu.Ram.ORDER;
import static dev.stemma.kernels.internal.cpu.Ram.RAM;
import static dev.stemma.kernels.internal.cpu.Ram.VECTOR;
import static jdk.incubator.vector.FloatVector.fromMemorySegment;

import dev.stemma.tensor.internal.MemoryPool;

/**
 * One thread's matrix product, on operands where they lie: name the left and the right, then say
 * where the result goes. It is reused, so the many small products of attention allocate nothing.
 *
 * <p>Each cell is one chain of fused multiply-adds in the order of depth. So its bits do not depend
 * on the tile, the thread or the other rows of the batch.
 */
final class Product {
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

  private long a;
  private long b;
  private long bStep;
  private int rows;
  private int columns;
  private boolean padded;

  Product(MemoryPool pool) {
    zeros = pool.allocate((2 + Tile.ROWS) * TILE_ROW).address();
    raggedBias = zeros + TILE_ROW;
    staged = raggedBias + TILE_ROW;
    raggedRight = new Scratch(pool);
    RAM.asSlice(zeros, TILE_ROW).fill((byte) 0);
  }

  /** The left operand [rows, depth], with any strides. */
  Product of(long address, long rowStride, long columnStride, int rows, int depth) {
    if (Math.min(Tile.ROWS - 1, rows - 1) * rowStride > Tile.NEAR) {
      throw new IllegalArgumentException(
          "Rows of " + rowStride / FLOAT + " cells are too long for a product");
    }
    this.a = address;
    this.rows = rows;
    tile.aRow = rowStride;
    tile.aStep = columnStride;
    tile.depth = depth;
    return this;
  }

  /** The right operand [depth, columns], whose rows are runs of cells. */
  Product times(long address, long rowStride, int columns) {
    this.b = address;
    this.bStep = rowStride;
    this.columns = columns;
    this.padded = false;
    return this;
  }

  /** As {@link #times}, for rows that {@link Packing} has padded to whole vectors. */
  Product timesPadded(long address, long rowStride, int columns) {
    times(address, rowStride, columns).padded = true;
    return this;
  }

  void writeTo(long c, long cRow) {
    into(c, cRow, false, 0);
  }

  /**
   * Writes or adds the product to c.
   *
   * @param bias the address of cells to add to each row, or 0
   */
  void into(long c, long cRow, boolean add, long bias) {
    for (int column = 0; column < columns; ) {
      int rest = columns - column;
      int readable = padded ? Math.ceilDiv(rest, LANES) : rest / LANES;
      int vectors = WIDE && readable >= 4 ? 4 : readable >= 2 ? 2 : 1;
      int width = Math.min(rest, vectors * LANES);
      tile.b = b + column * FLOAT;
      tile.bStep = bStep;
      tile.bias = bias == 0 ? zeros : bias + column * FLOAT;
      if (width % LANES != 0) {
        padOperands(width);
      }
      strip(vectors, width, c + column * FLOAT, cRow, add);
      column += width;
    }
  }

  /** Columns that do not fill a vector are copied to where a whole one can be read. */
  private void padOperands(int width) {
    Packing.copy(tile.bias, 0, 1, width, raggedBias, 0);
    tile.bias = raggedBias;
    if (!padded) {
      long copy = raggedRight.reserve((long) tile.depth * LANES);
      Packing.copy(tile.b, bStep, tile.depth, width, copy, VECTOR);
      tile.b = copy;
      tile.bStep = VECTOR;
    }
  }

  /** A tile only writes whole vectors, so other results go by way of {@link #staged}. */
  private void strip(int vectors, int width, long c, long cRow, boolean add) {
    boolean direct = !add && width % LANES == 0;
    tile.cRow = direct ? cRow : TILE_ROW;
    for (int row = 0; row < rows; row += Tile.ROWS) {
      long target = c + row * cRow;
      tile.rows = Math.min(Tile.ROWS, rows - row);
      tile.a = a + row * tile.aRow;
      tile.c = direct ? target : staged;
      multiply(vectors);
      if (add) {
        addStaged(width, target, cRow);
      } else if (!direct) {
        for (int i = 0; i < tile.rows; i++) {
          Spans.copy(staged + i * TILE_ROW, target + i * cRow, width);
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
    long whole = Ram.wholeVectors(width);
    long sums = staged;
    for (int row = 0; row < tile.rows; row++, c += cRow, sums += TILE_ROW) {
      for (long i = 0; i != whole; i += VECTOR) {
        fromMemorySegment(FLOATS, RAM, (c + i) & MASK, ORDER)
            .add(fromMemorySegment(FLOATS, RAM, (sums + i) & MASK, ORDER))
            .intoMemorySegment(RAM, (c + i) & MASK, ORDER);
      }
      if (width % LANES != 0) {
        Spans.add(c + whole, sums + whole, c + whole, width % LANES);
      }
    }
  }
}
