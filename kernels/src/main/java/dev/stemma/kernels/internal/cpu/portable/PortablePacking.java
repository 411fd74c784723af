package dev.stemma.kernels.internal.cpu.portable;

import static dev.stemma.kernels.internal.cpu.NativeMemory.FLOAT;
import static dev.stemma.kernels.internal.cpu.NativeMemory.MASK;
import static dev.stemma.kernels.internal.cpu.NativeMemory.RAM;
import static dev.stemma.kernels.internal.cpu.portable.Vectors.FLOATS;
import static dev.stemma.kernels.internal.cpu.portable.Vectors.LANES;
import static dev.stemma.kernels.internal.cpu.portable.Vectors.ORDER;
import static dev.stemma.kernels.internal.cpu.portable.Vectors.VECTOR;
import static jdk.incubator.vector.FloatVector.fromMemorySegment;

import dev.stemma.kernels.internal.cpu.NativeMemory;
import dev.stemma.kernels.internal.cpu.Packing;
import dev.stemma.kernels.internal.cpu.VectorOps;
import dev.stemma.tensor.spi.MemoryPool;
import jdk.incubator.vector.FloatVector;

/** Transposes by shuffling vectors. */
final class PortablePacking implements Packing {
  private final VectorOps ops;

  // Lanes that interleave the lower halves of two vectors, and their upper halves.
  private static final float[] LOWER = interleaving(0);
  private static final float[] UPPER = interleaving(LANES / 2);

  private final long halfway;

  PortablePacking(VectorOps ops, MemoryPool pool) {
    this.ops = ops;
    halfway = pool.allocate(GROUP * VECTOR).address();
  }

  @Override
  public void copy(long from, long fromRow, int rows, int columns, long to, long toRow) {
    long whole = Vectors.wholeVectors(columns);
    for (int row = 0; row < rows; row++) {
      long source = from + row * fromRow;
      long target = to + row * toRow;
      for (long i = 0; i != whole; i += VECTOR) {
        fromMemorySegment(FLOATS, RAM, (source + i) & MASK, ORDER)
            .intoMemorySegment(RAM, (target + i) & MASK, ORDER);
      }
    }
    for (int row = 0; columns % LANES != 0 && row < rows; row++) {
      FloatVector.zero(FLOATS).intoMemorySegment(RAM, to + row * toRow + whole, ORDER);
      ops.copy(from + row * fromRow + whole, to + row * toRow + whole, columns % LANES);
    }
  }

  @Override
  public void transpose(long from, long fromRow, int rows, int columns, long to, long toRow) {
    for (int row = 0; row < rows; row += GROUP) {
      long source = from + row * fromRow;
      long target = to + row * FLOAT;
      int last = Math.min(GROUP, rows - row) - 1;
      int column = 0;
      for (; column + LANES <= columns; column += LANES) {
        interleave(source + column * FLOAT, fromRow, last, halfway, GROUP * FLOAT);
        interleave(halfway, VECTOR, GROUP - 1, target + column * toRow, toRow);
      }
      for (; column < columns; column++) {
        gather(source + column * FLOAT, fromRow, last, target + column * toRow);
      }
    }
  }

  /**
   * Two perfect shuffles of the elements of 16 vectors, written as rows of 16 elements. A shuffle
   * rotates the bits of each element's index by one, so four of them swap its row and its column.
   */
  private static void interleave(long from, long fromRow, int last, long to, long toRow) {
    FloatVector lower = FloatVector.fromArray(FLOATS, LOWER, 0);
    FloatVector upper = FloatVector.fromArray(FLOATS, UPPER, 0);
    for (int i = 0; i < 4; i++, to += LANES / 4 * toRow) {
      FloatVector a =
          fromMemorySegment(FLOATS, RAM, (from + Math.min(i, last) * fromRow) & MASK, ORDER);
      FloatVector b =
          fromMemorySegment(FLOATS, RAM, (from + Math.min(i + 4, last) * fromRow) & MASK, ORDER);
      FloatVector c =
          fromMemorySegment(FLOATS, RAM, (from + Math.min(i + 8, last) * fromRow) & MASK, ORDER);
      FloatVector d =
          fromMemorySegment(FLOATS, RAM, (from + Math.min(i + 12, last) * fromRow) & MASK, ORDER);
      FloatVector acLower = lower.selectFrom(a, c);
      FloatVector acUpper = upper.selectFrom(a, c);
      FloatVector bdLower = lower.selectFrom(b, d);
      FloatVector bdUpper = upper.selectFrom(b, d);
      lower.selectFrom(acLower, bdLower).intoMemorySegment(RAM, to & MASK, ORDER);
      upper
          .selectFrom(acLower, bdLower)
          .intoMemorySegment(
              RAM, (to + LANES / GROUP * toRow + LANES % GROUP * FLOAT) & MASK, ORDER);
      lower
          .selectFrom(acUpper, bdUpper)
          .intoMemorySegment(
              RAM, (to + 2 * LANES / GROUP * toRow + 2 * LANES % GROUP * FLOAT) & MASK, ORDER);
      upper
          .selectFrom(acUpper, bdUpper)
          .intoMemorySegment(
              RAM, (to + 3 * LANES / GROUP * toRow + 3 * LANES % GROUP * FLOAT) & MASK, ORDER);
    }
  }

  private static void gather(long from, long fromRow, int last, long to) {
    for (int i = 0; i < GROUP; i++) {
      NativeMemory.set(to + i * FLOAT, NativeMemory.get(from + Math.min(i, last) * fromRow));
    }
  }

  private static float[] interleaving(int first) {
    float[] lanes = new float[LANES];
    for (int i = 0; i < LANES; i++) {
      int lane = first + i / 2 + i % 2 * LANES;
      lanes[i] = lane;
    }
    return lanes;
  }
}
