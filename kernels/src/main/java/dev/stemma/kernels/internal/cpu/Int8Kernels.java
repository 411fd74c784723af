package dev.stemma.kernels.internal.cpu;

import static dev.stemma.kernels.internal.cpu.NativeFunction.bits;
import static dev.stemma.kernels.internal.cpu.NativeMemory.FLOAT;
import static dev.stemma.kernels.internal.cpu.loop.Loop.integer;
import static dev.stemma.kernels.internal.cpu.loop.LoopTrial.compile;
import static dev.stemma.tensor.Expression.primitive;
import static dev.stemma.tensor.Expression.where;
import static dev.stemma.tensor.spi.Primitive.ADD;
import static dev.stemma.tensor.spi.Primitive.ADD_INTS;
import static dev.stemma.tensor.spi.Primitive.MAX;
import static dev.stemma.tensor.spi.Primitive.MIN;
import static dev.stemma.tensor.spi.Primitive.SHIFT_LEFT;
import static dev.stemma.tensor.spi.Primitive.SHIFT_RIGHT_SIGNED;
import static dev.stemma.tensor.spi.Primitive.TO_FLOAT;
import static dev.stemma.tensor.spi.Primitive.TO_INT;

import dev.stemma.kernels.internal.cpu.generated.Target;
import dev.stemma.kernels.internal.cpu.loop.KernelFailure;
import dev.stemma.kernels.internal.cpu.loop.Loop;
import dev.stemma.kernels.internal.cpu.loop.Routine;
import dev.stemma.tensor.DeviceOptions.Precision;
import dev.stemma.tensor.Expression;
import dev.stemma.tensor.Tensor;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The loops of products in int8 and int7, whose step is four numbers that are neighbours in depth.
 * Activations are rounded to whole numbers, with a scale for each row.
 *
 * <p>A few outliers would leave the rest of a row only a few levels. So the scale follows from the
 * row's root mean square, and a number that is then too large for a byte gets a second digit. Few
 * steps have any such digit, and a tile multiplies only those a second time. Nothing is clipped.
 *
 * <p>A row is stored as its low digits, its high digits and its terms. The terms of a tile's first
 * row end with the steps at which any of the tile's rows has a high digit. A fourth part, three
 * planes from the row's start, is for {@link Target#rowTerms}.
 */
public final class Int8Kernels {
  // The places of a row's terms.
  public static final int SCALE = 0;

  /** 128 times the row's sum: what the weights' offset on x86 adds to each product. */
  public static final int EXCESS = 4;

  private static final int INVERSE_SCALE = 8;
  private static final int LARGEST = 12;
  private static final int SQUARES = 16;

  /** Their number, and then the steps. */
  public static final int OUTLIERS = 20;

  /** The fewest steps that some tiles add in 16 bits. */
  public static final int GROUP_STEPS = 8;

  /**
   * The largest number is at most this many times what the low digit reaches, so that two digits
   * hold it.
   */
  private static final float SPAN = 60;

  /** The rows of a table that are collected before they become floats. */
  private static final int COLLECTED = 64;

  private final int highestDigit;
  private final int highestLevel;

  /** The low digit reaches this many times the root mean square. */
  private final float reach;

  private final MicroKernel microKernel;
  private final Routine measure;
  private final Routine scale;
  private final Routine digits;
  private final Routine outliers;
  private final Routine weights;
  private final Routine expand;

  public Int8Kernels(Target target, Precision precision, MicroKernel microKernel) {
    boolean seven = precision == Precision.INT7;
    boolean narrow = target.digitBits(Precision.INT8) < Byte.SIZE;
    highestDigit = seven || narrow ? 63 : 127;
    // Up to 64 would fit, but would round all odd levels of an 8-bit file away from zero.
    highestLevel = seven ? 62 : 127;
    reach = seven ? 4.5f : narrow ? 3.5f : 5;
    this.microKernel = microKernel;
    outliers = target.outlierSearch().load();
    measure = compile(target, measure());
    scale = compile(target, scale());
    digits = compile(target, digits());
    tryOutliers(target.stepsTogether(Precision.INT8));
    Loop f = Loop.ofRows("round weights");
    Expression level = f.input().mul(f.pointer().perRow()).apply(TO_INT);
    f.pointer().storeByte(level);
    weights = compile(target, f);
    f = Loop.ofRows("expand weights");
    expand =
        compile(target, f.output(f.pointer().loadByte().apply(TO_FLOAT).mul(f.pointer().perRow())));
  }

  /** The bytes of a row's low digits, and of its high ones. */
  public static long plane(int steps) {
    return Packing.grouped(steps) * FLOAT;
  }

  private static Loop measure() {
    Loop f = Loop.ofRows("measure rows");
    Expression x = f.input();
    f.pointer().reduce(MAX, x.abs());
    f.pointer().reduce(ADD, x.mul(x));
    return f;
  }

  /**
   * A NaN among the squares reaches the scale, since min and max then give their second operand.
   */
  private static Loop scale() {
    Loop f = Loop.ofRows("choose scales");
    Expression largest = f.pointer().perRow();
    Expression reach = f.pointer().perRow().mul(f.scalar()).sqrt();
    Expression scale = largest.mul(1 / SPAN).apply(MAX, largest.apply(MIN, reach)).div(f.scalar());
    f.output(scale);
    return f.output(where(scale.lt(Float.MIN_NORMAL), Expression.of(0), scale.reciprocal()));
  }

  private static Loop digits() {
    Loop f = Loop.ofRows("round to digits");
    Expression level = f.input().mul(f.pointer().perRow()).apply(TO_INT);
    f.pointer().storeByte(level); // Without its upper bits.
    f.pointer().storeByte(primitive(SHIFT_RIGHT_SIGNED, 8, level.apply(ADD_INTS, integer(128))));
    f.pointer().reduce(ADD_INTS, primitive(SHIFT_LEFT, 7, level));
    f.pointer().prefetch();
    return f;
  }

  private void tryOutliers(int together) {
    int[] high = new int[MicroKernel.ROWS * Packing.GROUP];
    high[1] = 1;
    high[5 * Packing.GROUP + 11] = -1;
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment list = arena.allocate(ValueLayout.JAVA_INT, 4);
      outliers.call(
          arena.allocateFrom(ValueLayout.JAVA_INT, high).address(),
          Packing.GROUP * FLOAT,
          12,
          list.address());
      if (!Arrays.equals(
          list.asSlice(0, 3 * FLOAT).toArray(ValueLayout.JAVA_INT),
          new int[] {2, 1 & -together, 11 & -together})) {
        throw new KernelFailure("the search for outliers gives wrong results");
      }
    }
  }

  public MicroKernel microKernel() {
    return microKernel;
  }

  /** The room that a row needs, of activations or of weights. */
  public long rowBytes(int depth) {
    return 4 * plane(Math.ceilDiv(depth, 4)) + 64;
  }

  /** Rounds up to one tile's rows of activations. There must be room for a whole tile. */
  public void quantizeTile(
      VectorOps ops, long from, long fromRow, int rows, int depth, long to, long toRow) {
    int steps = Math.ceilDiv(depth, 4);
    long plane = plane(steps);
    long terms = to + 2 * plane;
    for (int row = 0; depth != plane && row < rows; row++) {
      ops.fill(0, to + row * toRow, (int) (2 * plane / FLOAT));
    }
    for (int row = rows; row < MicroKernel.ROWS; row++) {
      ops.fill(0, to + row * toRow, (int) (2 * plane / FLOAT));
    }
    chooseScales(from, fromRow, rows, depth, reach * reach / depth, highestDigit, terms, toRow);
    digits.call(
        depth,
        rows,
        from,
        fromRow,
        terms + INVERSE_SCALE,
        toRow,
        to,
        toRow,
        to + plane,
        toRow,
        terms + EXCESS,
        toRow,
        from + MicroKernel.ROWS * fromRow,
        fromRow,
        0,
        0);
    microKernel.arrangeDigits(to, toRow, steps);
    outliers.call(to + plane, toRow, steps, terms + OUTLIERS);
  }

  /** That of a weight. */
  int highestLevel() {
    return highestLevel;
  }

  /** Rounds each row to its levels, in int8 as 8-bit files do, and writes its scale. */
  public void quantizeWeights(
      long from, long fromRow, int rows, int depth, long to, long toRow, long scales) {
    long terms = to + plane(Math.ceilDiv(depth, 4));
    // Twice the sum of squares is above the largest square, so no weight is an outlier.
    chooseScales(from, fromRow, rows, depth, 2, highestLevel, terms, toRow);
    weights.call(depth, rows, from, fromRow, terms + INVERSE_SCALE, toRow, to, toRow);
    for (int row = 0; row < rows; row++) {
      NativeMemory.set(scales + row * FLOAT, NativeMemory.get(terms + row * toRow + SCALE));
    }
  }

  /**
   * Writes some rows of a table as floats. Chosen rows are first collected by a loop so short that
   * their cache misses overlap.
   *
   * @param chosen if absent, the rows are {@code first} and the next ones
   */
  void dequantize(
      Scratch room, Tensor table, @Nullable Indices chosen, int first, int rows, long y) {
    int n = table.columns();
    long levels = table.address();
    long scales = table.scales().address();
    if (chosen == null && n % Packing.GROUP == 0) {
      expand.call(
          n, rows, levels + (long) first * n, n, scales + first * FLOAT, FLOAT, y, n * FLOAT);
      return;
    }
    long stride = (long) Packing.grouped(n) + Long.BYTES; // The levels, and then their scale.
    long staged = room.reserve(COLLECTED * stride / FLOAT);
    for (int top = 0; top < rows; top += COLLECTED) {
      int count = Math.min(COLLECTED, rows - top);
      for (int i = 0; i < count; i++) {
        long row = chosen == null ? first + top + i : chosen.get(first + top + i);
        NativeMemory.copyBytes(levels + row * n, staged + i * stride, n);
        NativeMemory.set(staged + (i + 1) * stride - FLOAT, NativeMemory.get(scales + row * FLOAT));
      }
      expand.call(
          n,
          count,
          staged,
          stride,
          staged + stride - FLOAT,
          stride,
          y + top * FLOAT * n,
          n * FLOAT);
    }
  }

  private void chooseScales(
      long from,
      long fromRow,
      int rows,
      int depth,
      float ofSquares,
      int highest,
      long terms,
      long row) {
    measure.call(depth, rows, from, fromRow, terms + LARGEST, row, terms + SQUARES, row);
    scale.call(
        1,
        rows,
        terms + LARGEST,
        row,
        terms + SQUARES,
        row,
        bits(ofSquares),
        bits((float) highest),
        terms + SCALE,
        row,
        terms + INVERSE_SCALE,
        row,
        0,
        0,
        0,
        0);
  }
}
