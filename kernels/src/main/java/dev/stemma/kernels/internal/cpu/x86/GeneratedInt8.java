package dev.stemma.kernels.internal.cpu.x86;

import static dev.stemma.kernels.internal.cpu.NativeFunction.bits;
import static dev.stemma.kernels.internal.cpu.NativeMemory.FLOAT;
import static dev.stemma.kernels.internal.cpu.x86.Assembler.Condition.NOT_EQUAL;
import static dev.stemma.kernels.internal.cpu.x86.Register.R10;
import static dev.stemma.kernels.internal.cpu.x86.Register.R11;
import static dev.stemma.kernels.internal.cpu.x86.Register.R12;
import static dev.stemma.kernels.internal.cpu.x86.Register.R13;
import static dev.stemma.kernels.internal.cpu.x86.Register.R8;
import static dev.stemma.kernels.internal.cpu.x86.Register.R9;
import static dev.stemma.kernels.internal.cpu.x86.Register.RAX;
import static dev.stemma.kernels.internal.cpu.x86.Register.RBX;
import static dev.stemma.kernels.internal.cpu.x86.Register.RCX;
import static dev.stemma.kernels.internal.cpu.x86.Register.RDI;
import static dev.stemma.kernels.internal.cpu.x86.Register.RDX;
import static dev.stemma.kernels.internal.cpu.x86.Register.RSI;

import dev.stemma.kernels.internal.cpu.Int8Kernels;
import dev.stemma.kernels.internal.cpu.MicroKernel;
import dev.stemma.kernels.internal.cpu.NativeFunction;
import dev.stemma.kernels.internal.cpu.NativeMemory;
import dev.stemma.kernels.internal.cpu.Packing;
import dev.stemma.kernels.internal.cpu.VectorOps;
import dev.stemma.kernels.internal.cpu.x86.Formula.Value;
import dev.stemma.tensor.DeviceOptions.Precision;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;

/**
 * Rounds activations to whole numbers, with a scale for each row.
 *
 * <p>A few outliers would leave the rest of a row only a few levels. So the scale follows from the
 * row's root mean square, and a number that is then too large for a byte gets a second digit. Few
 * steps have any such digit, and a tile multiplies only those a second time. Nothing is clipped.
 *
 * <p>A row is stored as its low digits, its high digits and its terms. The terms of a tile's first
 * row end with the steps at which any of the tile's rows has a high digit.
 */
final class GeneratedInt8 implements Int8Kernels {
  // The places of a row's terms.
  static final int SCALE = 0;

  /** 128 times the row's sum: what the weights' offset adds to each product. */
  static final int EXCESS = 4;

  private static final int INVERSE_SCALE = 8;
  private static final int LARGEST = 12;
  private static final int SQUARES = 16;

  /** Their number, and then the steps. */
  static final int OUTLIERS = 20;

  /**
   * The largest number is at most this many times what the low digit reaches, so that two digits
   * hold it.
   */
  private static final float SPAN = 60;

  private final int highestDigit;

  /** The low digit reaches this many times the root mean square. */
  private final float reach;

  private final MicroKernel microKernel;
  private final NativeFunction measure;
  private final NativeFunction scale;
  private final NativeFunction digits;
  private final NativeFunction outliers;
  private final NativeFunction weights;
  private final NativeFunction unsign;
  private final NativeFunction expand;

  GeneratedInt8(InstructionSet set) {
    highestDigit = (1 << (digitBits(set) - 1)) - 1;
    reach = set.hasVnni() ? 5 : 3.5f;
    microKernel = new GeneratedMicroKernel(set, Precision.INT8);
    measure = FormulaTrial.compile(measure(), set.lanes);
    scale = FormulaTrial.compile(scale(), set.lanes);
    digits = FormulaTrial.compile(digits(digitBits(set)), set.lanes);
    outliers = outliers().load();
    tryOutliers();
    Formula f = Formula.ofRows("round weights");
    Value level = f.input().times(f.pointer().perRow()).apply(Op.VCVTPS2DQ);
    f.pointer().storeByte(level);
    weights = FormulaTrial.compile(f, set.lanes);
    f = Formula.ofRun("expand weights");
    expand =
        FormulaTrial.compile(
            f.output(f.pointer().loadByte().apply(Op.VCVTDQ2PS).times(f.scalar())), set.lanes);
    f = Formula.ofRun("offset weights");
    unsign =
        FormulaTrial.compile(
            f.output(f.input().apply(Op.VXORPS, f.integer(0x80808080))), set.lanes);
  }

  /** Without VNNI, two products are summed in 16 bits, which digits of 8 bits would overflow. */
  static int digitBits(InstructionSet set) {
    return set.hasVnni() ? 8 : 7;
  }

  /** The bytes of a row's low digits, and of its high ones. */
  static long plane(int steps) {
    return Packing.grouped(steps) * FLOAT;
  }

  private static Formula measure() {
    Formula f = Formula.ofRows("measure rows");
    Value x = f.input();
    f.pointer().reduce(Op.VMAXPS, x.abs());
    f.pointer().reduce(Op.VADDPS, x.times(x));
    return f;
  }

  /**
   * A NaN among the squares reaches the scale, since min and max then give their second operand.
   */
  private static Formula scale() {
    Formula f = Formula.ofRows("choose scales");
    Value largest = f.pointer().perRow();
    Value reach = f.pointer().perRow().times(f.scalar()).apply(Op.VSQRTPS);
    Value scale =
        largest.times(1 / SPAN).apply(Op.VMAXPS, largest.apply(Op.VMINPS, reach)).over(f.scalar());
    f.output(scale);
    return f.output(
        scale.select(
            Formula.BELOW, f.constant(Float.MIN_NORMAL), f.constant(0), f.constant(1).over(scale)));
  }

  private static Formula digits(int bits) {
    Formula f = Formula.ofRows("round to digits");
    Value level = f.input().times(f.pointer().perRow()).apply(Op.VCVTPS2DQ);
    Value high =
        level.apply(Op.VPADDD, f.integer(1 << (bits - 1))).shift(Formula.RIGHT_SIGNED, bits);
    // A byte is stored without its upper bits, so the low digit of 8 bits needs no work.
    f.pointer()
        .storeByte(bits == 8 ? level : level.apply(Op.VPSUBD, high.shift(Formula.LEFT, bits)));
    f.pointer().storeByte(high);
    f.pointer().reduce(Op.VPADDD, level.shift(Formula.LEFT, 7));
    return f;
  }

  /**
   * Takes a tile's high digits, their stride, the steps, and the list. Has no branch to mispredict.
   */
  private static MachineCode outliers() {
    Assembler x = new Assembler(0);
    Register[] rows = {RSI, R8, R9, R10, R11, R12};
    x.load(RSI, x.argument(0));
    for (int i = 1; i < rows.length; i++) {
      x.move(rows[i], rows[i - 1]);
      x.add(rows[i], x.argument(1));
    }
    x.load(RCX, x.argument(2));
    x.load(RDI, x.argument(3));
    x.move(RDX, 0); // The steps found.
    x.move(RBX, 0); // The step at hand.
    int next = x.here();
    x.storeInt(RDI.at(RDX, Integer.BYTES).plus(Integer.BYTES), RBX);
    x.lea(R13, RDX.at(1));
    x.loadInt(RAX, RSI.at(RBX, Integer.BYTES));
    for (int i = 1; i < rows.length; i++) {
      x.orInt(RAX, rows[i].at(RBX, Integer.BYTES));
    }
    x.moveIf(NOT_EQUAL, RDX, R13);
    x.add(RBX, 1);
    x.countDown(RCX, next);
    x.storeInt(RDI.at(0), RDX);
    return x.finish();
  }

  private void tryOutliers() {
    int[] high = new int[MicroKernel.ROWS * 4];
    high[1] = 1;
    high[5 * 4 + 3] = -1;
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment list = arena.allocate(ValueLayout.JAVA_INT, 3);
      outliers.call(
          arena.allocateFrom(ValueLayout.JAVA_INT, high).address(), 4 * FLOAT, 4, list.address());
      if (!Arrays.equals(list.toArray(ValueLayout.JAVA_INT), new int[] {2, 1, 3})) {
        throw new KernelFailure("the search for outliers gives wrong results");
      }
    }
  }

  @Override
  public MicroKernel microKernel() {
    return microKernel;
  }

  @Override
  public long rowBytes(int depth) {
    return 3 * plane(Math.ceilDiv(depth, 4)) + 64;
  }

  @Override
  public void quantizeTile(
      VectorOps ops, long from, long fromRow, int rows, int depth, long to, long toRow) {
    int steps = Math.ceilDiv(depth, 4);
    long plane = plane(steps);
    long terms = to + 2 * plane;
    for (int row = 0; depth != plane && row < rows; row++) {
      ops.fill(0, to + row * toRow, (int) (2 * plane / FLOAT));
    }
    for (int row = rows; row < MicroKernel.ROWS; row++) {
      ops.fill(0, to + row * toRow + plane, steps);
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
        0,
        0,
        0,
        0);
    outliers.call(to + plane, toRow, steps, terms + OUTLIERS);
  }

  @Override
  public void quantizeWeights(
      long from, long fromRow, int rows, int depth, long to, long toRow, long scales) {
    long terms = to + plane(Math.ceilDiv(depth, 4));
    // Twice the sum of squares is above the largest square, so no weight is an outlier.
    chooseScales(from, fromRow, rows, depth, 2, Byte.MAX_VALUE, terms, toRow);
    weights.call(depth, rows, from, fromRow, terms + INVERSE_SCALE, toRow, to, toRow);
    for (int row = 0; row < rows; row++) {
      NativeMemory.set(scales + row * FLOAT, NativeMemory.get(terms + row * toRow + SCALE));
    }
  }

  @Override
  public void dequantize(long levels, float scale, long y, int n) {
    int whole = n & -Packing.GROUP;
    expand.call(whole, levels, bits(scale), y);
    for (int i = whole; i < n; i++) {
      NativeMemory.set(y + i * FLOAT, NativeMemory.getByte(levels + i) * scale);
    }
  }

  @Override
  public void offsetWeights(long levels, int words) {
    unsign.call(words, levels, levels);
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
