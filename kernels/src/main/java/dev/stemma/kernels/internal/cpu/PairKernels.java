package dev.stemma.kernels.internal.cpu;

import static dev.stemma.kernels.internal.cpu.NativeMemory.FLOAT;
import static dev.stemma.kernels.internal.cpu.loop.Loop.integer;
import static dev.stemma.kernels.internal.cpu.loop.LoopTrial.compile;
import static dev.stemma.tensor.Expression.primitive;
import static dev.stemma.tensor.spi.Primitive.ADD;
import static dev.stemma.tensor.spi.Primitive.AND;
import static dev.stemma.tensor.spi.Primitive.BF16_PAIR;
import static dev.stemma.tensor.spi.Primitive.SHIFT_LEFT;
import static dev.stemma.tensor.spi.Primitive.TO_INT;
import static dev.stemma.tensor.spi.Primitive.XOR;

import dev.stemma.kernels.internal.cpu.loop.Loop;
import dev.stemma.kernels.internal.cpu.loop.LoopEmitter;
import dev.stemma.kernels.internal.cpu.loop.Routine;
import dev.stemma.tensor.DeviceOptions.Precision;
import dev.stemma.tensor.Expression;
import org.jspecify.annotations.Nullable;

/**
 * The loops of products in 16 bits, whose step is a pair of numbers that are neighbours in depth.
 * They round to the nearest, and may take subnormal numbers for zero.
 *
 * <p>In int16, each line along the depth is first scaled to a norm of 32,767, or half of that for
 * tiles that add their operands. So every number fits, and by Cauchy and Schwarz every sum fits in
 * 32 bits. The lines' scales and their inverses each lie in a run of their own. bf16 has neither.
 */
public final class PairKernels {
  /** A smaller number counts as this in a norm, so that its square is not subnormal. */
  private static final float LEAST = 1e-18f;

  /** The rows that stay in the nearest cache between their two passes. */
  private static final int ROWS_AT_ONCE = 4;

  private record Norms(Routine ofRows, Routine ofColumns, Routine scales) {}

  private final MicroKernel microKernel;
  private final Routine round;
  private final Routine pair;
  private final @Nullable Norms norms;

  public PairKernels(LoopEmitter target, Precision precision, MicroKernel microKernel) {
    this.microKernel = microKernel;
    boolean whole = precision == Precision.INT16;
    Loop f = Loop.ofRows("round to " + precision);
    Expression element = f.input();
    Expression inverse = f.pointer().perRow();
    f.pointer().prefetch();
    if (whole) {
      f.pointer().storeShort(level(element, inverse));
    } else {
      f.pointer().storeBf16(element);
    }
    round = compile(target, f);

    f = Loop.ofRows("pair in " + precision);
    Expression first = f.input();
    Expression second = f.input();
    inverse = f.input();
    Expression both =
        whole
            ? level(first, inverse)
                .apply(AND, integer(0xFFFF))
                .apply(XOR, primitive(SHIFT_LEFT, 16, level(second, inverse)))
            : first.apply(BF16_PAIR, second);
    Expression kept = f.scalar();
    f.pointer().prefetch();
    f.pointer().prefetch();
    f.pointer().storePadded(both.apply(AND, kept));
    pair = compile(target, f);
    norms = whole ? norms(target, microKernel.addsOperands() ? 16_383 : 32_767) : null;
  }

  private static Expression level(Expression x, Expression inverse) {
    return x.mul(inverse).apply(TO_INT);
  }

  private static Norms norms(LoopEmitter target, int norm) {
    Loop rows = Loop.ofRows("squares of rows");
    Expression size = rows.input().abs().maximum(LEAST);
    rows.pointer().prefetch();
    rows.pointer().reduce(ADD, size.mul(size));

    Loop columns = Loop.ofRows("squares of columns");
    size = columns.input().abs().maximum(LEAST);
    columns.pointer().prefetch();
    Loop.Pointer sums = columns.pointer();
    sums.store(size.fma(size, sums.load()));

    Loop scales = Loop.ofRun("scales of int16");
    sums = scales.pointer();
    Expression scale = sums.load().sqrt().mul(1f / norm);
    sums.store(scale);
    scales.output(scale.reciprocal());
    return new Norms(compile(target, rows), compile(target, columns), compile(target, scales));
  }

  public MicroKernel microKernel() {
    return microKernel;
  }

  boolean hasScales() {
    return norms != null;
  }

  /** Rounds rows that run along the depth, and pads them with zeros to whole vectors. */
  void round(Matrix from, int rows, int columns, Matrix to, long scales, long inverses) {
    long stride = from.rowStride();
    int atOnce = norms == null ? rows : ROWS_AT_ONCE;
    for (int row = 0; row < rows; row += atOnce) {
      int count = Math.min(atOnce, rows - row);
      long x = from.row(row);
      long ahead = x + 2 * stride;
      long inverse = inverses + row * FLOAT;
      if (norms != null) {
        norms.ofRows.call(columns, count, x, stride, ahead, stride, scales + row * FLOAT, FLOAT);
        norms.scales.call(count, scales + row * FLOAT, inverse);
        ahead = x + ROWS_AT_ONCE * stride;
      }
      round.call(
          columns, count, x, stride, inverse, FLOAT, ahead, stride, to.row(row), to.rowStride());
    }
  }

  /** Finds the scales for {@link #pair}. */
  void measureColumns(
      VectorOps ops, Matrix from, int rows, int columns, long scales, long inverses) {
    if (norms != null) {
      long stride = from.rowStride();
      ops.fill(0, scales, columns);
      for (int row = 0; row < rows; row += Product.BAND) {
        long x = from.row(row);
        norms.ofColumns.call(
            columns,
            Math.min(Product.BAND, rows - row),
            x,
            stride,
            x + 4 * stride,
            stride,
            scales,
            0);
      }
      norms.scales.call(columns, scales, inverses);
    }
  }

  /** Rounds rows that run across the depth, and interleaves each two. An odd one gets zeros. */
  void pair(Matrix from, int rows, int columns, long inverses, long to, long toRow) {
    pair(from.address(), from.rowStride(), rows / 2, -1, columns, inverses, to, toRow);
    if (rows % 2 == 1) {
      pair(from.row(rows - 1), 0, 1, 0xFFFF, columns, inverses, to + rows / 2 * toRow, 0);
    }
  }

  private void pair(
      long from,
      long fromRow,
      int pairs,
      int kept,
      int columns,
      long inverses,
      long to,
      long toRow) {
    long two = 2 * fromRow;
    long ahead = from + Packing.ROWS_AHEAD * fromRow;
    pair.call(
        columns,
        pairs,
        from,
        two,
        from + fromRow,
        two,
        inverses,
        0,
        kept,
        ahead,
        two,
        ahead + fromRow,
        two,
        to,
        toRow,
        0);
  }
}
