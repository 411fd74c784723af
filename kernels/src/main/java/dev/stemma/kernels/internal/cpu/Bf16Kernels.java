package dev.stemma.kernels.internal.cpu;

import static dev.stemma.kernels.internal.cpu.loop.LoopTrial.compile;
import static dev.stemma.tensor.spi.Primitive.AND;
import static dev.stemma.tensor.spi.Primitive.BF16_PAIR;

import dev.stemma.kernels.internal.cpu.loop.Loop;
import dev.stemma.kernels.internal.cpu.loop.LoopEmitter;
import dev.stemma.kernels.internal.cpu.loop.Routine;
import dev.stemma.tensor.Expression;

/**
 * The loops of products in bf16, whose step is a pair of numbers that are neighbours in depth. They
 * round to the nearest, and may take subnormal numbers for zero.
 */
public final class Bf16Kernels {
  private final MicroKernel microKernel;
  private final Routine round;
  private final Routine pair;

  public Bf16Kernels(LoopEmitter target, MicroKernel microKernel) {
    this.microKernel = microKernel;
    Loop f = Loop.ofRows("round to bf16");
    Expression element = f.input();
    f.pointer().prefetch();
    f.pointer().storeBf16(element);
    round = compile(target, f);

    f = Loop.ofRows("pair in bf16");
    Expression both = f.input().apply(BF16_PAIR, f.input()).apply(AND, f.scalar());
    f.pointer().prefetch();
    f.pointer().prefetch();
    f.pointer().storePadded(both);
    pair = compile(target, f);
  }

  public MicroKernel microKernel() {
    return microKernel;
  }

  /** Rounds rows that run along the depth, and pads them with zeros to whole vectors. */
  public void round(long from, long fromRow, int rows, int columns, long to, long toRow) {
    round.call(columns, rows, from, fromRow, from + 2 * fromRow, fromRow, to, toRow);
  }

  /** Rounds rows that run across the depth, and interleaves each two. An odd one gets zeros. */
  public void pair(long from, long fromRow, int rows, int columns, long to, long toRow) {
    pair(from, fromRow, rows / 2, -1, columns, to, toRow);
    if (rows % 2 == 1) {
      pair(from + (rows - 1) * fromRow, 0, 1, 0xFFFF, columns, to + rows / 2 * toRow, 0);
    }
  }

  private void pair(
      long from, long fromRow, int pairs, int kept, int columns, long to, long toRow) {
    long two = 2 * fromRow;
    long ahead = from + Packing.ROWS_AHEAD * fromRow;
    pair.call(
        columns,
        pairs,
        from,
        two,
        from + fromRow,
        two,
        kept,
        ahead,
        two,
        ahead + fromRow,
        two,
        to,
        toRow,
        0,
        0,
        0);
  }
}
