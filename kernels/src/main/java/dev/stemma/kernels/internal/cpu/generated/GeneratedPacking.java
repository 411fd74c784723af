package dev.stemma.kernels.internal.cpu.generated;

import static dev.stemma.kernels.internal.cpu.NativeMemory.FLOAT;

import dev.stemma.kernels.internal.cpu.NativeFunction;
import dev.stemma.kernels.internal.cpu.Packing;
import dev.stemma.kernels.internal.cpu.loop.KernelFailure;
import dev.stemma.kernels.internal.cpu.loop.Routine;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;

/** Copies with a loop, and transposes as many rows at a time as a vector has lanes. */
final class GeneratedPacking implements Packing {
  private final int lanes;
  private final Routine copy;
  private final NativeFunction transpose;

  GeneratedPacking(Target target) {
    lanes = target.lanes();
    copy = Packing.copyRows(target);
    transpose = target.transposition().load();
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
