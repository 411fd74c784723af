package dev.stemma.kernels.internal.cpu.portable;

import static dev.stemma.kernels.internal.cpu.NativeMemory.ELEMENT;
import static dev.stemma.kernels.internal.cpu.NativeMemory.FLOAT;
import static dev.stemma.kernels.internal.cpu.NativeMemory.MASK;
import static dev.stemma.kernels.internal.cpu.NativeMemory.RAM;
import static dev.stemma.kernels.internal.cpu.portable.Vectors.FLOATS;
import static dev.stemma.kernels.internal.cpu.portable.Vectors.ORDER;
import static dev.stemma.kernels.internal.cpu.portable.Vectors.VECTOR;
import static jdk.incubator.vector.FloatVector.broadcast;
import static jdk.incubator.vector.FloatVector.fromMemorySegment;

import jdk.incubator.vector.FloatVector;

/**
 * The innermost loop of every matrix product: c = bias + a · b for six rows and a few vectors of
 * columns, with all the sums in registers. With fewer rows the last is computed several times.
 *
 * <p>Java cannot keep an array in registers, so each shape is written out in full. None may grow
 * much: HotSpot's first compiler gives up on a larger method, which then never reaches the second.
 *
 * <p>The breaks are never taken. They keep the compiler from loading all six elements of a first,
 * for which 16 registers are too few.
 */
final class Tile {
  static final int ROWS = 6;

  /** The most bytes from the first row of a to the last. Such offsets cost no addition. */
  static final long NEAR = (1 << 30) - 1;

  int rows;
  int depth;

  /** Cell (i, k) is at {@code a + i * aRow + k * aStep}. */
  long a;

  long aRow;
  long aStep;

  /** Row k is at {@code b + k * bStep}. */
  long b;

  long bStep;

  long bias;
  long c;
  long cRow;

  /** 24 sums, for processors with 32 vector registers. */
  void fourVectors() {
    FloatVector c00 = fromMemorySegment(FLOATS, RAM, bias, ORDER),
        c10 = c00,
        c20 = c00,
        c30 = c00,
        c40 = c00,
        c50 = c00;
    FloatVector c01 = fromMemorySegment(FLOATS, RAM, bias + VECTOR, ORDER),
        c11 = c01,
        c21 = c01,
        c31 = c01,
        c41 = c01,
        c51 = c01;
    FloatVector c02 = fromMemorySegment(FLOATS, RAM, bias + 2 * VECTOR, ORDER),
        c12 = c02,
        c22 = c02,
        c32 = c02,
        c42 = c02,
        c52 = c02;
    FloatVector c03 = fromMemorySegment(FLOATS, RAM, bias + 3 * VECTOR, ORDER),
        c13 = c03,
        c23 = c03,
        c33 = c03,
        c43 = c03,
        c53 = c03;
    int last = rows - 1;
    long a1 = (Math.min(1, last) * aRow) & NEAR;
    long a2 = (Math.min(2, last) * aRow) & NEAR;
    long a3 = (Math.min(3, last) * aRow) & NEAR;
    long a4 = (Math.min(4, last) * aRow) & NEAR;
    long a5 = (Math.min(5, last) * aRow) & NEAR;
    long leftStep = aStep, rightStep = bStep, end = a + depth * aStep;
    for (long left = a, right = b; left != end; left += leftStep, right += rightStep) {
      long column = left & MASK, row = right & MASK;
      FloatVector b0 = fromMemorySegment(FLOATS, RAM, row, ORDER);
      FloatVector b1 = fromMemorySegment(FLOATS, RAM, row + VECTOR, ORDER);
      FloatVector b2 = fromMemorySegment(FLOATS, RAM, row + 2 * VECTOR, ORDER);
      FloatVector b3 = fromMemorySegment(FLOATS, RAM, row + 3 * VECTOR, ORDER);
      FloatVector x = broadcast(FLOATS, RAM.get(ELEMENT, column));
      c00 = x.fma(b0, c00);
      c01 = x.fma(b1, c01);
      c02 = x.fma(b2, c02);
      c03 = x.fma(b3, c03);
      x = broadcast(FLOATS, RAM.get(ELEMENT, column + a1));
      c10 = x.fma(b0, c10);
      c11 = x.fma(b1, c11);
      c12 = x.fma(b2, c12);
      c13 = x.fma(b3, c13);
      x = broadcast(FLOATS, RAM.get(ELEMENT, column + a2));
      c20 = x.fma(b0, c20);
      c21 = x.fma(b1, c21);
      c22 = x.fma(b2, c22);
      c23 = x.fma(b3, c23);
      x = broadcast(FLOATS, RAM.get(ELEMENT, column + a3));
      c30 = x.fma(b0, c30);
      c31 = x.fma(b1, c31);
      c32 = x.fma(b2, c32);
      c33 = x.fma(b3, c33);
      x = broadcast(FLOATS, RAM.get(ELEMENT, column + a4));
      c40 = x.fma(b0, c40);
      c41 = x.fma(b1, c41);
      c42 = x.fma(b2, c42);
      c43 = x.fma(b3, c43);
      x = broadcast(FLOATS, RAM.get(ELEMENT, column + a5));
      c50 = x.fma(b0, c50);
      c51 = x.fma(b1, c51);
      c52 = x.fma(b2, c52);
      c53 = x.fma(b3, c53);
    }
    long out = c & MASK;
    c00.intoMemorySegment(RAM, out, ORDER);
    c01.intoMemorySegment(RAM, out + VECTOR, ORDER);
    c02.intoMemorySegment(RAM, out + 2 * VECTOR, ORDER);
    c03.intoMemorySegment(RAM, out + 3 * VECTOR, ORDER);
    out = (c + Math.min(1, last) * cRow) & MASK;
    c10.intoMemorySegment(RAM, out, ORDER);
    c11.intoMemorySegment(RAM, out + VECTOR, ORDER);
    c12.intoMemorySegment(RAM, out + 2 * VECTOR, ORDER);
    c13.intoMemorySegment(RAM, out + 3 * VECTOR, ORDER);
    out = (c + Math.min(2, last) * cRow) & MASK;
    c20.intoMemorySegment(RAM, out, ORDER);
    c21.intoMemorySegment(RAM, out + VECTOR, ORDER);
    c22.intoMemorySegment(RAM, out + 2 * VECTOR, ORDER);
    c23.intoMemorySegment(RAM, out + 3 * VECTOR, ORDER);
    out = (c + Math.min(3, last) * cRow) & MASK;
    c30.intoMemorySegment(RAM, out, ORDER);
    c31.intoMemorySegment(RAM, out + VECTOR, ORDER);
    c32.intoMemorySegment(RAM, out + 2 * VECTOR, ORDER);
    c33.intoMemorySegment(RAM, out + 3 * VECTOR, ORDER);
    out = (c + Math.min(4, last) * cRow) & MASK;
    c40.intoMemorySegment(RAM, out, ORDER);
    c41.intoMemorySegment(RAM, out + VECTOR, ORDER);
    c42.intoMemorySegment(RAM, out + 2 * VECTOR, ORDER);
    c43.intoMemorySegment(RAM, out + 3 * VECTOR, ORDER);
    out = (c + Math.min(5, last) * cRow) & MASK;
    c50.intoMemorySegment(RAM, out, ORDER);
    c51.intoMemorySegment(RAM, out + VECTOR, ORDER);
    c52.intoMemorySegment(RAM, out + 2 * VECTOR, ORDER);
    c53.intoMemorySegment(RAM, out + 3 * VECTOR, ORDER);
  }

  /** For the last rows, which in a single sentence are much of the work. */
  void fourVectorsOfThreeRows() {
    FloatVector c00 = fromMemorySegment(FLOATS, RAM, bias, ORDER), c10 = c00, c20 = c00;
    FloatVector c01 = fromMemorySegment(FLOATS, RAM, bias + VECTOR, ORDER), c11 = c01, c21 = c01;
    FloatVector c02 = fromMemorySegment(FLOATS, RAM, bias + 2 * VECTOR, ORDER),
        c12 = c02,
        c22 = c02;
    FloatVector c03 = fromMemorySegment(FLOATS, RAM, bias + 3 * VECTOR, ORDER),
        c13 = c03,
        c23 = c03;
    int last = rows - 1;
    long a1 = (Math.min(1, last) * aRow) & NEAR;
    long a2 = (Math.min(2, last) * aRow) & NEAR;
    long leftStep = aStep, rightStep = bStep, end = a + depth * aStep;
    for (long left = a, right = b; left != end; left += leftStep, right += rightStep) {
      long column = left & MASK, row = right & MASK;
      FloatVector b0 = fromMemorySegment(FLOATS, RAM, row, ORDER);
      FloatVector b1 = fromMemorySegment(FLOATS, RAM, row + VECTOR, ORDER);
      FloatVector b2 = fromMemorySegment(FLOATS, RAM, row + 2 * VECTOR, ORDER);
      FloatVector b3 = fromMemorySegment(FLOATS, RAM, row + 3 * VECTOR, ORDER);
      FloatVector x = broadcast(FLOATS, RAM.get(ELEMENT, column));
      c00 = x.fma(b0, c00);
      c01 = x.fma(b1, c01);
      c02 = x.fma(b2, c02);
      c03 = x.fma(b3, c03);
      x = broadcast(FLOATS, RAM.get(ELEMENT, column + a1));
      c10 = x.fma(b0, c10);
      c11 = x.fma(b1, c11);
      c12 = x.fma(b2, c12);
      c13 = x.fma(b3, c13);
      x = broadcast(FLOATS, RAM.get(ELEMENT, column + a2));
      c20 = x.fma(b0, c20);
      c21 = x.fma(b1, c21);
      c22 = x.fma(b2, c22);
      c23 = x.fma(b3, c23);
    }
    long out = c & MASK;
    c00.intoMemorySegment(RAM, out, ORDER);
    c01.intoMemorySegment(RAM, out + VECTOR, ORDER);
    c02.intoMemorySegment(RAM, out + 2 * VECTOR, ORDER);
    c03.intoMemorySegment(RAM, out + 3 * VECTOR, ORDER);
    out = (c + Math.min(1, last) * cRow) & MASK;
    c10.intoMemorySegment(RAM, out, ORDER);
    c11.intoMemorySegment(RAM, out + VECTOR, ORDER);
    c12.intoMemorySegment(RAM, out + 2 * VECTOR, ORDER);
    c13.intoMemorySegment(RAM, out + 3 * VECTOR, ORDER);
    out = (c + Math.min(2, last) * cRow) & MASK;
    c20.intoMemorySegment(RAM, out, ORDER);
    c21.intoMemorySegment(RAM, out + VECTOR, ORDER);
    c22.intoMemorySegment(RAM, out + 2 * VECTOR, ORDER);
    c23.intoMemorySegment(RAM, out + 3 * VECTOR, ORDER);
  }

  /** 12 sums. */
  void twoVectors() {
    FloatVector c00 = fromMemorySegment(FLOATS, RAM, bias, ORDER),
        c10 = c00,
        c20 = c00,
        c30 = c00,
        c40 = c00,
        c50 = c00;
    FloatVector c01 = fromMemorySegment(FLOATS, RAM, bias + VECTOR, ORDER),
        c11 = c01,
        c21 = c01,
        c31 = c01,
        c41 = c01,
        c51 = c01;
    int last = rows - 1;
    long a1 = (Math.min(1, last) * aRow) & NEAR;
    long a2 = (Math.min(2, last) * aRow) & NEAR;
    long a3 = (Math.min(3, last) * aRow) & NEAR;
    long a4 = (Math.min(4, last) * aRow) & NEAR;
    long a5 = (Math.min(5, last) * aRow) & NEAR;
    long leftStep = aStep, rightStep = bStep, end = a + depth * aStep;
    for (long left = a, right = b; left != end; left += leftStep, right += rightStep) {
      long column = left & MASK, row = right & MASK;
      FloatVector b0 = fromMemorySegment(FLOATS, RAM, row, ORDER);
      FloatVector b1 = fromMemorySegment(FLOATS, RAM, row + VECTOR, ORDER);
      FloatVector x = broadcast(FLOATS, RAM.get(ELEMENT, column));
      c00 = x.fma(b0, c00);
      c01 = x.fma(b1, c01);
      x = broadcast(FLOATS, RAM.get(ELEMENT, column + a1));
      c10 = x.fma(b0, c10);
      c11 = x.fma(b1, c11);
      if (right == 1) {
        break;
      }
      x = broadcast(FLOATS, RAM.get(ELEMENT, column + a2));
      c20 = x.fma(b0, c20);
      c21 = x.fma(b1, c21);
      x = broadcast(FLOATS, RAM.get(ELEMENT, column + a3));
      c30 = x.fma(b0, c30);
      c31 = x.fma(b1, c31);
      if (right == 2) {
        break;
      }
      x = broadcast(FLOATS, RAM.get(ELEMENT, column + a4));
      c40 = x.fma(b0, c40);
      c41 = x.fma(b1, c41);
      x = broadcast(FLOATS, RAM.get(ELEMENT, column + a5));
      c50 = x.fma(b0, c50);
      c51 = x.fma(b1, c51);
    }
    long out = c & MASK;
    c00.intoMemorySegment(RAM, out, ORDER);
    c01.intoMemorySegment(RAM, out + VECTOR, ORDER);
    out = (c + Math.min(1, last) * cRow) & MASK;
    c10.intoMemorySegment(RAM, out, ORDER);
    c11.intoMemorySegment(RAM, out + VECTOR, ORDER);
    out = (c + Math.min(2, last) * cRow) & MASK;
    c20.intoMemorySegment(RAM, out, ORDER);
    c21.intoMemorySegment(RAM, out + VECTOR, ORDER);
    out = (c + Math.min(3, last) * cRow) & MASK;
    c30.intoMemorySegment(RAM, out, ORDER);
    c31.intoMemorySegment(RAM, out + VECTOR, ORDER);
    out = (c + Math.min(4, last) * cRow) & MASK;
    c40.intoMemorySegment(RAM, out, ORDER);
    c41.intoMemorySegment(RAM, out + VECTOR, ORDER);
    out = (c + Math.min(5, last) * cRow) & MASK;
    c50.intoMemorySegment(RAM, out, ORDER);
    c51.intoMemorySegment(RAM, out + VECTOR, ORDER);
  }

  /** As {@link #twoVectors} with fewer instructions, for dense a and b of even depth. */
  void twoVectorsInPairs() {
    FloatVector c00 = fromMemorySegment(FLOATS, RAM, bias, ORDER),
        c10 = c00,
        c20 = c00,
        c30 = c00,
        c40 = c00,
        c50 = c00;
    FloatVector c01 = fromMemorySegment(FLOATS, RAM, bias + VECTOR, ORDER),
        c11 = c01,
        c21 = c01,
        c31 = c01,
        c41 = c01,
        c51 = c01;
    int last = rows - 1;
    long a1 = (Math.min(1, last) * aRow) & NEAR;
    long a2 = (Math.min(2, last) * aRow) & NEAR;
    long a3 = (Math.min(3, last) * aRow) & NEAR;
    long a4 = (Math.min(4, last) * aRow) & NEAR;
    long a5 = (Math.min(5, last) * aRow) & NEAR;
    long end = b + depth * VECTOR * 2;
    for (long left = a, right = b; right != end; left += 2 * FLOAT, right += 4 * VECTOR) {
      long column = left & MASK, row = right & MASK;
      FloatVector b0 = fromMemorySegment(FLOATS, RAM, row, ORDER);
      FloatVector b1 = fromMemorySegment(FLOATS, RAM, row + VECTOR, ORDER);
      FloatVector x = broadcast(FLOATS, RAM.get(ELEMENT, column));
      c00 = x.fma(b0, c00);
      c01 = x.fma(b1, c01);
      x = broadcast(FLOATS, RAM.get(ELEMENT, column + a1));
      c10 = x.fma(b0, c10);
      c11 = x.fma(b1, c11);
      if (right == 1) {
        break;
      }
      x = broadcast(FLOATS, RAM.get(ELEMENT, column + a2));
      c20 = x.fma(b0, c20);
      c21 = x.fma(b1, c21);
      x = broadcast(FLOATS, RAM.get(ELEMENT, column + a3));
      c30 = x.fma(b0, c30);
      c31 = x.fma(b1, c31);
      if (right == 2) {
        break;
      }
      x = broadcast(FLOATS, RAM.get(ELEMENT, column + a4));
      c40 = x.fma(b0, c40);
      c41 = x.fma(b1, c41);
      x = broadcast(FLOATS, RAM.get(ELEMENT, column + a5));
      c50 = x.fma(b0, c50);
      c51 = x.fma(b1, c51);
      if (right == 3) {
        break;
      }
      column = (left + FLOAT) & MASK;
      b0 = fromMemorySegment(FLOATS, RAM, row + 2 * VECTOR, ORDER);
      b1 = fromMemorySegment(FLOATS, RAM, row + 3 * VECTOR, ORDER);
      x = broadcast(FLOATS, RAM.get(ELEMENT, column));
      c00 = x.fma(b0, c00);
      c01 = x.fma(b1, c01);
      x = broadcast(FLOATS, RAM.get(ELEMENT, column + a1));
      c10 = x.fma(b0, c10);
      c11 = x.fma(b1, c11);
      if (right == 4) {
        break;
      }
      x = broadcast(FLOATS, RAM.get(ELEMENT, column + a2));
      c20 = x.fma(b0, c20);
      c21 = x.fma(b1, c21);
      x = broadcast(FLOATS, RAM.get(ELEMENT, column + a3));
      c30 = x.fma(b0, c30);
      c31 = x.fma(b1, c31);
      if (right == 5) {
        break;
      }
      x = broadcast(FLOATS, RAM.get(ELEMENT, column + a4));
      c40 = x.fma(b0, c40);
      c41 = x.fma(b1, c41);
      x = broadcast(FLOATS, RAM.get(ELEMENT, column + a5));
      c50 = x.fma(b0, c50);
      c51 = x.fma(b1, c51);
    }
    long out = c & MASK;
    c00.intoMemorySegment(RAM, out, ORDER);
    c01.intoMemorySegment(RAM, out + VECTOR, ORDER);
    out = (c + Math.min(1, last) * cRow) & MASK;
    c10.intoMemorySegment(RAM, out, ORDER);
    c11.intoMemorySegment(RAM, out + VECTOR, ORDER);
    out = (c + Math.min(2, last) * cRow) & MASK;
    c20.intoMemorySegment(RAM, out, ORDER);
    c21.intoMemorySegment(RAM, out + VECTOR, ORDER);
    out = (c + Math.min(3, last) * cRow) & MASK;
    c30.intoMemorySegment(RAM, out, ORDER);
    c31.intoMemorySegment(RAM, out + VECTOR, ORDER);
    out = (c + Math.min(4, last) * cRow) & MASK;
    c40.intoMemorySegment(RAM, out, ORDER);
    c41.intoMemorySegment(RAM, out + VECTOR, ORDER);
    out = (c + Math.min(5, last) * cRow) & MASK;
    c50.intoMemorySegment(RAM, out, ORDER);
    c51.intoMemorySegment(RAM, out + VECTOR, ORDER);
  }

  /** 6 sums, for the last columns. */
  void oneVector() {
    FloatVector c00 = fromMemorySegment(FLOATS, RAM, bias, ORDER),
        c10 = c00,
        c20 = c00,
        c30 = c00,
        c40 = c00,
        c50 = c00;
    int last = rows - 1;
    long a1 = (Math.min(1, last) * aRow) & NEAR;
    long a2 = (Math.min(2, last) * aRow) & NEAR;
    long a3 = (Math.min(3, last) * aRow) & NEAR;
    long a4 = (Math.min(4, last) * aRow) & NEAR;
    long a5 = (Math.min(5, last) * aRow) & NEAR;
    long leftStep = aStep, rightStep = bStep, end = a + depth * aStep;
    for (long left = a, right = b; left != end; left += leftStep, right += rightStep) {
      long column = left & MASK, row = right & MASK;
      FloatVector b0 = fromMemorySegment(FLOATS, RAM, row, ORDER);
      FloatVector x = broadcast(FLOATS, RAM.get(ELEMENT, column));
      c00 = x.fma(b0, c00);
      x = broadcast(FLOATS, RAM.get(ELEMENT, column + a1));
      c10 = x.fma(b0, c10);
      x = broadcast(FLOATS, RAM.get(ELEMENT, column + a2));
      c20 = x.fma(b0, c20);
      x = broadcast(FLOATS, RAM.get(ELEMENT, column + a3));
      c30 = x.fma(b0, c30);
      x = broadcast(FLOATS, RAM.get(ELEMENT, column + a4));
      c40 = x.fma(b0, c40);
      x = broadcast(FLOATS, RAM.get(ELEMENT, column + a5));
      c50 = x.fma(b0, c50);
    }
    long out = c & MASK;
    c00.intoMemorySegment(RAM, out, ORDER);
    out = (c + Math.min(1, last) * cRow) & MASK;
    c10.intoMemorySegment(RAM, out, ORDER);
    out = (c + Math.min(2, last) * cRow) & MASK;
    c20.intoMemorySegment(RAM, out, ORDER);
    out = (c + Math.min(3, last) * cRow) & MASK;
    c30.intoMemorySegment(RAM, out, ORDER);
    out = (c + Math.min(4, last) * cRow) & MASK;
    c40.intoMemorySegment(RAM, out, ORDER);
    out = (c + Math.min(5, last) * cRow) & MASK;
    c50.intoMemorySegment(RAM, out, ORDER);
  }
}
