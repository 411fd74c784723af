package dev.stemma.kernels.internal.cpu.x86;

import static dev.stemma.kernels.internal.cpu.NativeMemory.FLOAT;
import static dev.stemma.kernels.internal.cpu.x86.Assembler.Condition.EQUAL;
import static dev.stemma.kernels.internal.cpu.x86.Assembler.Condition.GREATER;
import static dev.stemma.kernels.internal.cpu.x86.Assembler.Condition.LESS;
import static dev.stemma.kernels.internal.cpu.x86.Assembler.Condition.NOT_LESS;
import static dev.stemma.kernels.internal.cpu.x86.Register.R10;
import static dev.stemma.kernels.internal.cpu.x86.Register.R8;
import static dev.stemma.kernels.internal.cpu.x86.Register.R9;
import static dev.stemma.kernels.internal.cpu.x86.Register.RAX;
import static dev.stemma.kernels.internal.cpu.x86.Register.RBX;
import static dev.stemma.kernels.internal.cpu.x86.Register.RCX;
import static dev.stemma.kernels.internal.cpu.x86.Register.RDI;
import static dev.stemma.kernels.internal.cpu.x86.Register.RSI;

import dev.stemma.kernels.internal.cpu.NativeFunction;
import dev.stemma.kernels.internal.cpu.Packing;
import dev.stemma.kernels.internal.cpu.loop.KernelFailure;
import dev.stemma.kernels.internal.cpu.loop.LoopEmitter;
import dev.stemma.kernels.internal.cpu.loop.Routine;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;

/** Transposes a square of vectors in registers, by swapping ever larger parts of them. */
final class GeneratedPacking implements Packing {
  private final int lanes;
  private final Routine copy;
  private final NativeFunction transpose;

  GeneratedPacking(LoopEmitter emitter) {
    lanes = emitter.lanes();
    copy = Packing.copyRows(emitter);
    transpose = transposition(lanes).load();
    tryTransposition();
  }

  @Override
  public void copy(long from, long fromRow, int rows, int columns, long to, long toRow) {
    copy.call(columns, rows, from, fromRow, from + ROWS_AHEAD * fromRow, fromRow, to, toRow);
  }

  @Override
  public void transpose(long from, long fromRow, int rows, int columns, long to, long toRow) {
    for (int row = 0; columns > 0 && row < Packing.grouped(rows); row += lanes) {
      long first = from + Math.min(row, rows - 1) * fromRow;
      long last = (Math.min(row + lanes, rows) - 1) * fromRow + from - first;
      transpose.call(first, fromRow, last, columns, to + row * FLOAT, toRow);
    }
  }

  /** Takes the source, its stride, the offset of its last row, columns, the target, its stride. */
  private static MachineCode transposition(int lanes) {
    Assembler x = new Assembler(lanes);
    Register[] arguments = {RSI, R8, R9, RCX, RDI, R10};
    for (int i = 0; i < arguments.length; i++) {
      x.load(arguments[i], x.argument(i));
    }
    x.compare(RCX, lanes);
    int few = x.jumpAhead(LESS);
    int top = x.here();
    int result = square(x, false);
    for (int column = 0; column < lanes; column++) {
      storeColumn(x, result, column);
    }
    x.add(RSI, x.vector);
    x.add(RCX, -lanes);
    x.compare(RCX, lanes);
    x.jumpBack(NOT_LESS, top);
    x.land(few);

    int[] exits = new int[lanes];
    for (int column = 0; column < lanes; column++) {
      x.compare(RCX, column);
      exits[column] = x.jumpAhead(EQUAL);
      if (column == 0) {
        x.move(RAX, RCX);
        x.setMask(RAX, RBX);
        square(x, true);
      }
      storeColumn(x, result, column);
    }
    for (int exit : exits) {
      x.land(exit);
    }
    return x.finish();
  }

  /** Returns the first register of the result. Each round moves to the other half of them. */
  private static int square(Assembler x, boolean masked) {
    x.move(RAX, 0);
    for (int row = 0; row < x.lanes; row++) {
      x.load(row, RSI.at(RAX, 1), masked);
      x.add(RAX, R8);
      x.compare(RAX, R9);
      x.moveIf(GREATER, RAX, R9);
    }
    int from = 0;
    for (int distance = 1; distance < x.lanes; distance *= 2, from ^= x.lanes) {
      for (int i = 0; i < x.lanes; i++) {
        int to = (from ^ x.lanes) + i;
        int first = from + (i & ~distance);
        int second = first + distance;
        boolean lower = (i & distance) == 0;
        if (distance == 1) {
          x.op(lower ? Op.VUNPCKLPS : Op.VUNPCKHPS, to, first, second);
        } else if (distance == 2) {
          x.op(lower ? Op.VPUNPCKLQDQ : Op.VPUNPCKHQDQ, to, first, second);
        } else if (x.lanes == 8) {
          x.op(Op.VPERM2F128, to, first, second, lower ? 0x20 : 0x31);
        } else {
          x.op(Op.VSHUFF32X4, to, first, second, lower ? 0x88 : 0xDD);
        }
      }
    }
    return from;
  }

  /** The first two rounds leave the two lowest bits of a column's number swapped. */
  private static void storeColumn(Assembler x, int result, int column) {
    x.store(RDI.at(0), result + ((column & ~3) | (column & 1) << 1 | (column & 2) >> 1));
    x.add(RDI, R10);
  }

  private void tryTransposition() {
    int rows = 15;
    int columns = 19;
    int[] from = new int[rows * columns];
    for (int i = 0; i < from.length; i++) {
      from[i] = i;
    }
    int[] expected = new int[(columns + 1) * GROUP];
    for (int i = 0; i < columns * GROUP; i++) {
      expected[i] = Math.min(i % GROUP, rows - 1) * columns + i / GROUP;
    }
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment to = arena.allocate(ValueLayout.JAVA_INT, expected.length);
      transpose(
          arena.allocateFrom(ValueLayout.JAVA_INT, from).address(),
          columns * FLOAT,
          rows,
          columns,
          to.address(),
          GROUP * FLOAT);
      if (!Arrays.equals(to.toArray(ValueLayout.JAVA_INT), expected)) {
        throw new KernelFailure("the transposition gives wrong results");
      }
    }
  }
}
