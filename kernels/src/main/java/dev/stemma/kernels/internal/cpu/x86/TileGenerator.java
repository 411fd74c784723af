package dev.stemma.kernels.internal.cpu.x86;

import static dev.stemma.kernels.internal.cpu.x86.Assembler.Condition.EQUAL;
import static dev.stemma.kernels.internal.cpu.x86.Assembler.Condition.GREATER;
import static dev.stemma.kernels.internal.cpu.x86.Assembler.Condition.NOT_GREATER;
import static dev.stemma.kernels.internal.cpu.x86.Register.R10;
import static dev.stemma.kernels.internal.cpu.x86.Register.R11;
import static dev.stemma.kernels.internal.cpu.x86.Register.R12;
import static dev.stemma.kernels.internal.cpu.x86.Register.R13;
import static dev.stemma.kernels.internal.cpu.x86.Register.R14;
import static dev.stemma.kernels.internal.cpu.x86.Register.R15;
import static dev.stemma.kernels.internal.cpu.x86.Register.R8;
import static dev.stemma.kernels.internal.cpu.x86.Register.R9;
import static dev.stemma.kernels.internal.cpu.x86.Register.RAX;
import static dev.stemma.kernels.internal.cpu.x86.Register.RBP;
import static dev.stemma.kernels.internal.cpu.x86.Register.RBX;
import static dev.stemma.kernels.internal.cpu.x86.Register.RCX;
import static dev.stemma.kernels.internal.cpu.x86.Register.RDI;
import static dev.stemma.kernels.internal.cpu.x86.Register.RDX;
import static dev.stemma.kernels.internal.cpu.x86.Register.RSI;

import dev.stemma.kernels.internal.cpu.Int8Kernels;
import dev.stemma.kernels.internal.cpu.MicroKernel;
import dev.stemma.kernels.internal.cpu.Product;
import dev.stemma.kernels.internal.cpu.generated.MachineCode;
import dev.stemma.kernels.internal.cpu.generated.TileShape;
import dev.stemma.tensor.DeviceOptions.Precision;

/**
 * Writes the innermost loop of every matrix product, for one precision and one shape of tile.
 *
 * <p>The sums of up to six rows by four vectors stay in registers. At each step of the depth, the
 * loop loads those vectors of b, spreads four bytes of each row of a over a vector, and multiplies
 * each by each. The precisions differ in that one instruction, and in how the sums are scaled.
 */
final class TileGenerator {
  /** Each row of a, from the first. R8, R9 and R10 hold one, three and five times the stride. */
  private static final Address[] LEFT = {
    RAX.at(0), RAX.at(R8, 1), RAX.at(R8, 2), RAX.at(R9, 1), RAX.at(R8, 4), RAX.at(R10, 1)
  };

  private static final Register LEFT_STEP = R11;
  private static final Register RIGHT = RBX;
  private static final Register RIGHT_STEP = R12;
  private static final Register TILE_OF_A = R13;
  private static final Register TILE_OF_C = RDI;
  private static final Register TILES_LEFT = R14;
  private static final Register TILE_OF_SUMS = R15;
  private static final Register AHEAD = RBP;

  private static final int LINE = 64;

  private final InstructionSet set;
  private final Precision precision;
  private final int rows;
  private final int vectors;
  private final boolean ragged;
  private final boolean winograd;
  private final Assembler x;

  // Vector registers. The sums come first, and then the vectors of b.
  private final int firstRight;
  private final int left;
  private final int spare;

  TileGenerator(InstructionSet set, TileShape shape) {
    this.set = set;
    precision = shape.precision();
    rows = shape.rows();
    vectors = shape.vectors();
    ragged = shape.ragged();
    winograd = set.usesWinograd(precision);
    x = new Assembler(set.lanes);
    firstRight = rows * vectors;
    left = firstRight + vectors;
    spare = left + 1;
  }

  /** The function computes a column of such tiles. */
  MachineCode generate() {
    if (ragged) {
      x.load(RAX, x.argument(TileShape.RAGGED_LANES));
      x.setMask(RAX, RBX);
    }
    x.load(R8, x.argument(TileShape.A_ROW));
    x.lea(R9, R8.at(R8, 2));
    x.lea(R10, R8.at(R8, 4));
    x.load(LEFT_STEP, x.argument(TileShape.A_STEP));
    x.load(RIGHT_STEP, x.argument(TileShape.B_STEP));
    x.load(TILE_OF_A, x.argument(TileShape.A));
    x.load(TILE_OF_C, x.argument(TileShape.C));
    x.load(TILES_LEFT, x.argument(TileShape.TILES));
    x.load(TILE_OF_SUMS, x.argument(TileShape.BARE_SUMS));
    x.load(AHEAD, x.argument(TileShape.AHEAD));
    int nextTile = x.here();
    clear();
    if (precision.isForInference()) {
      multiplyOutliers();
    }
    if (set.usesAmx(precision)) {
      addAmxSums();
    } else if (set.addsGroups(precision)) {
      multiplyGroups();
    } else if (winograd) {
      multiplyThirds();
    } else {
      multiply();
    }
    if (precision.isForInference() || precision == Precision.INT16) {
      scale();
    }
    addBias();
    addOldResult();
    store();
    x.countDown(TILES_LEFT, nextTile);
    return x.finish();
  }

  private int sum(int row, int vector) {
    return row * vectors + vector;
  }

  /** The result's memory is on its way while the sums are computed. */
  private void clear() {
    x.move(RAX, TILE_OF_C);
    for (int i = 0; i < rows; i++) {
      for (int j = 0; j < vectors; j++) {
        x.zero(sum(i, j));
        x.prefetch(RAX.at(j * x.vector));
      }
      x.add(RAX, x.argument(TileShape.C_ROW));
    }
  }

  private void multiply() {
    x.move(RAX, TILE_OF_A);
    x.load(RIGHT, x.argument(TileShape.B));
    x.load(RCX, x.argument(TileShape.STEPS));
    int nextStep = x.here();
    step();
    fetchAhead(1);
    x.add(RAX, LEFT_STEP);
    x.add(RIGHT, RIGHT_STEP);
    x.countDown(RCX, nextStep);
  }

  /** At no more than the pace at which so many steps read a panel. */
  private void fetchAhead(int steps) {
    fetchAhead(steps, steps * vectors * x.vector);
  }

  private void fetchAhead(int steps, int bytes) {
    if (vectors == set.tileVectors()) {
      for (int line = 0; line < bytes; line += LINE) {
        x.prefetchToSecondLevel(AHEAD.at(line));
      }
      for (int step = 0; step < steps; step++) {
        x.add(AHEAD, x.argument(TileShape.PACE));
      }
    }
  }

  private void step() {
    step(RAX, RIGHT.at(0), 0, vectors);
  }

  private void step(Register a, Address b, int firstVector, int end) {
    loadRight(b, firstVector, end);
    for (int i = 0; i < rows; i++) {
      x.broadcast(left, rowOf(a, i));
      for (int j = firstVector; j < end; j++) {
        multiplyAdd(x, set, precision, sum(i, j), firstRight + j, left, spare);
      }
    }
  }

  /** In each lane, adds the products of one step to the sum. In int8, b has no sign. */
  static void multiplyAdd(
      Assembler x, InstructionSet set, Precision precision, int sum, int b, int a, int spare) {
    if (precision == Precision.FP32) {
      x.op(Op.VFMADD231PS, sum, b, a);
    } else if (precision == Precision.BF16) {
      x.op(Op.VDPBF16PS, sum, b, a);
    } else if (set.hasVnni()) {
      x.op(Winograd.dot(precision), sum, b, a);
    } else if (precision == Precision.INT16) {
      x.op(Op.VPMADDWD, spare, b, a);
      x.op(Op.VPADDD, sum, sum, spare);
    } else {
      x.op(Op.VPMADDUBSW, spare, b, a);
      x.op(Op.VPMADDWD, spare, spare, x.constant(0x0001_0001));
      x.op(Op.VPADDD, sum, sum, spare);
    }
  }

  /**
   * Two thirds of the steps are multiplied in pairs, as {@link Winograd} explains, and the last
   * plainly. Three steps then keep two multipliers and two adders busy for one cycle.
   */
  private void multiplyThirds() {
    Register third = LEFT_STEP;
    x.load(RCX, x.argument(TileShape.THIRD));
    x.move(third, RCX);
    x.multiply(third, RIGHT_STEP);
    x.move(RAX, TILE_OF_A);
    x.lea(RDX, RAX.at(RCX, Integer.BYTES));
    x.lea(RSI, RDX.at(RCX, Integer.BYTES));
    x.load(RIGHT, x.argument(TileShape.B));
    if (rows == MicroKernel.ROWS && vectors == set.tileVectors()) {
      // Under a whole band, three steps' share of the next panel is less than a line.
      x.compare(x.argument(TileShape.PACE), LINE / 3);
      int tooFast = x.jumpAhead(GREATER);
      repeat(() -> threeSteps(third, LINE));
      x.land(tooFast);
    }
    repeat(() -> threeSteps(third, 3 * vectors * x.vector));

    x.lea(RIGHT, RIGHT.at(third, 2));
    x.load(RCX, x.argument(TileShape.THIRD));
    x.lea(RCX, RCX.at(RCX, 2));
    x.negate(RCX);
    x.add(RCX, x.argument(TileShape.STEPS));
    repeat(
        () -> {
          step(RSI, RIGHT.at(0), 0, vectors);
          fetchAhead(1);
        });

    x.load(RAX, x.argument(TileShape.COLUMN_SCALES));
    for (int j = 0; j < vectors; j++) {
      x.load(spare, RAX.at(RIGHT_STEP, 1).plus(j * x.vector), ragged);
      for (int i = 0; i < rows; i++) {
        x.op(Op.VPSUBD, sum(i, j), sum(i, j), spare);
      }
    }
  }

  /** Two vectors at a time, with plain products of the other two between. */
  private void threeSteps(Register third, int bytesAhead) {
    for (int j = 0; j < vectors; j += 2) {
      pairOfSteps(j, Math.min(2, vectors - j), third);
      int other = vectors > 2 ? 2 - j : 0;
      step(RSI, RIGHT.at(third, 2), other, Math.min(vectors, other + 2));
    }
    fetchAhead(3, bytesAhead);
    x.add(RAX, Integer.BYTES);
    x.add(RDX, Integer.BYTES);
  }

  /** RCX times, if any, which leaves it zero: a step further in RSI and in b each time. */
  private void repeat(Runnable steps) {
    x.compare(RCX, 0);
    int none = x.jumpAhead(EQUAL);
    int next = x.here();
    steps.run();
    x.add(RSI, Integer.BYTES);
    x.add(RIGHT, RIGHT_STEP);
    x.countDown(RCX, next);
    x.land(none);
  }

  /** The registers hold both steps of only two vectors of b. */
  private void pairOfSteps(int first, int count, Register third) {
    int b0 = firstRight;
    int b1 = b0 + 2;
    int a0 = b1 + 2;
    int a1 = a0 + 1;
    int unsigned = a1 + 1;
    int signed = unsigned + 1;
    Op add = precision.isForInference() ? Op.VPADDB : Op.VPADDW;
    for (int j = 0; j < count; j++) {
      x.load(b0 + j, RIGHT.at((first + j) * x.vector), ragged);
      x.load(b1 + j, RIGHT.at(third, 1).plus((first + j) * x.vector), ragged);
    }
    for (int i = 0; i < rows; i++) {
      x.broadcast(a0, rowOf(RAX, i));
      x.broadcast(a1, rowOf(RDX, i));
      for (int j = 0; j < count; j++) {
        x.op(add, unsigned, a0, b1 + j);
        x.op(add, signed, a1, b0 + j);
        x.op(Winograd.dot(precision), sum(i, first + j), unsigned, signed);
      }
    }
  }

  /**
   * Without VNNI, widening takes as many multiplications as the products do. So the registers add
   * several steps in 16 bits, as {@link GroupSums} explains, while the wide sums wait in memory.
   */
  private void multiplyGroups() {
    GroupSums groups = GroupSums.of(precision);
    Register norms = LEFT_STEP;
    x.load(norms, x.argument(TileShape.NORMS));
    x.load(RSI, x.argument(TileShape.PLANE));
    x.lea(RSI, RSI.at(RSI, 2));
    x.add(RSI, TILE_OF_A);
    x.move(RAX, TILE_OF_A);
    x.load(RIGHT, x.argument(TileShape.B));
    x.load(RCX, x.argument(TileShape.STEPS)); // Digits past the last step are zero.
    int nextGroup = x.here();
    x.loadInt(RDX, RSI.at(GroupSums.NORM));
    x.multiplyInt(RDX, norms.at(0));
    x.compare(RDX, groups.fits());
    int tooLarge = x.jumpAhead(GREATER);
    group(groups);
    x.land(tooLarge);
    x.compare(RDX, groups.fits());
    int done = x.jumpAhead(NOT_GREATER);
    groupByStep(groups);
    x.land(done);
    fetchAhead(groups.steps());
    x.add(RSI, GroupSums.TERMS_BYTES);
    x.add(norms, Integer.BYTES);
    x.add(RCX, -groups.steps());
    x.jumpBack(GREATER, nextGroup);
  }

  private void groupByStep(GroupSums groups) {
    x.move(RDX, groups.steps());
    int next = x.here();
    step();
    x.add(RAX, Integer.BYTES);
    x.add(RIGHT, RIGHT_STEP);
    x.countDown(RDX, next);
    for (int i = 0; i < rows; i++) {
      x.broadcast(left, rowOf(RSI, i).plus(GroupSums.DIGIT_SUMS));
      x.op(Op.VPMADDWD, left, left, x.constant(groups.offset() * 0x0001_0001));
      for (int j = 0; j < vectors; j++) {
        x.op(Op.VPSUBD, sum(i, j), sum(i, j), left);
      }
    }
  }

  private void group(GroupSums groups) {
    for (int step = 0; step < groups.steps(); step++) {
      loadRight(RIGHT.at(0), 0, vectors);
      for (int i = 0; i < rows; i++) {
        x.broadcast(left, LEFT[i].plus(step * Integer.BYTES));
        for (int j = 0; j < vectors; j++) {
          if (step == 0) {
            x.store(wideSum(i, j), sum(i, j));
            x.op(Op.VPMADDUBSW, sum(i, j), firstRight + j, left);
          } else {
            x.op(Op.VPMADDUBSW, spare, firstRight + j, left);
            x.op(Op.VPADDW, sum(i, j), sum(i, j), spare);
          }
        }
      }
      x.add(RIGHT, RIGHT_STEP);
    }
    x.add(RAX, groups.steps() * Integer.BYTES);
    x.load(spare, x.constant(0x0001_0001));
    for (int i = 0; i < rows; i++) {
      x.broadcast(left, rowOf(RSI, i).plus(GroupSums.EXCESS));
      for (int j = 0; j < vectors; j++) {
        x.op(Op.VPSUBW, sum(i, j), sum(i, j), left);
        x.op(Op.VPMADDWD, sum(i, j), sum(i, j), spare);
        x.op(Op.VPADDD, sum(i, j), sum(i, j), wideSum(i, j));
      }
    }
  }

  private static Address rowOf(Register first, int row) {
    return new Address(first, LEFT[row].index(), LEFT[row].scale(), 0);
  }

  private Address wideSum(int row, int vector) {
    return TILE_OF_SUMS.at(row * Product.SPARE_ROW + vector * x.vector);
  }

  private void loadRight(Address b, int firstVector, int end) {
    for (int j = firstVector; j < end; j++) {
      x.load(firstRight + j, b.plus(j * x.vector), ragged);
    }
  }

  /** The high digits, at the few steps that have any, and then a shift to their place. */
  private void multiplyOutliers() {
    x.load(RSI, x.argument(TileShape.PLANE));
    x.lea(RDX, TILE_OF_A.at(RSI, 2).plus(Int8Kernels.OUTLIERS));
    x.loadInt(RCX, RDX.at(0));
    x.compare(RCX, 0);
    int none = x.jumpAhead(EQUAL);
    x.add(RSI, TILE_OF_A);
    int next = x.here();
    x.loadInt(RIGHT, RDX.at(RCX, Integer.BYTES));
    x.lea(RAX, RSI.at(RIGHT, Integer.BYTES));
    x.multiply(RIGHT, RIGHT_STEP);
    x.add(RIGHT, x.argument(TileShape.B));
    step();
    x.countDown(RCX, next);
    for (int sum = 0; sum < rows * vectors; sum++) {
      x.op(Op.SHIFT, Op.LEFT, sum, sum, set.digitBits(precision));
    }
    x.land(none);
  }

  private void addAmxSums() {
    for (int i = 0; i < rows; i++) {
      for (int j = 0; j < vectors; j++) {
        x.op(
            precision.isForInference() ? Op.VPADDD : Op.VADDPS,
            sum(i, j),
            sum(i, j),
            TILE_OF_SUMS.at(j * x.vector));
      }
      x.add(TILE_OF_SUMS, Product.SPARE_ROW);
    }
  }

  /** Takes out each row's excess, if it has one, and applies both scales. */
  private void scale() {
    boolean bytes = precision.isForInference();
    x.load(RAX, x.argument(TileShape.COLUMN_SCALES));
    for (int j = 0; j < vectors; j++) {
      x.load(firstRight + j, RAX.at(j * x.vector), ragged);
    }
    if (bytes) {
      x.load(RAX, x.argument(TileShape.PLANE));
      x.lea(RAX, TILE_OF_A.at(RAX, 2));
    } else {
      x.load(RAX, x.argument(TileShape.ROW_SCALES));
      x.lea(RDX, RAX.at(rows * Float.BYTES));
      x.store(x.argument(TileShape.ROW_SCALES), RDX);
    }
    for (int i = 0; i < rows; i++) {
      if (bytes) {
        x.broadcast(left, LEFT[i].plus(Int8Kernels.EXCESS));
      } else if (winograd) {
        x.broadcast(left, TILE_OF_SUMS.at(0));
        x.add(TILE_OF_SUMS, Product.SPARE_ROW);
      }
      x.broadcast(spare, bytes ? LEFT[i].plus(Int8Kernels.SCALE) : RAX.at(i * Float.BYTES));
      for (int j = 0; j < vectors; j++) {
        int sum = sum(i, j);
        if (bytes || winograd) {
          x.op(Op.VPSUBD, sum, sum, left);
        }
        x.op(Op.VCVTDQ2PS, sum, 0, sum);
        x.op(Op.VMULPS, sum, sum, firstRight + j);
        x.op(Op.VMULPS, sum, sum, spare);
      }
    }
  }

  private void addBias() {
    int absent = skipUnless(TileShape.BIAS);
    for (int j = 0; j < vectors; j++) {
      x.load(spare, RAX.at(j * x.vector), ragged);
      for (int i = 0; i < rows; i++) {
        x.op(Op.VADDPS, sum(i, j), sum(i, j), spare);
      }
    }
    x.land(absent);
  }

  private void addOldResult() {
    int absent = skipUnless(TileShape.ADD);
    x.move(RAX, TILE_OF_C);
    for (int i = 0; i < rows; i++) {
      for (int j = 0; j < vectors; j++) {
        x.load(spare, RAX.at(j * x.vector), ragged);
        x.op(Op.VADDPS, sum(i, j), sum(i, j), spare);
      }
      x.add(RAX, x.argument(TileShape.C_ROW));
    }
    x.land(absent);
  }

  /** Loads an argument into RAX, and jumps ahead if it is zero. */
  private int skipUnless(int argument) {
    x.load(RAX, x.argument(argument));
    x.compare(RAX, 0);
    return x.jumpAhead(EQUAL);
  }

  private void store() {
    for (int i = 0; i < rows; i++) {
      for (int j = 0; j < vectors; j++) {
        x.store(TILE_OF_C.at(j * x.vector), sum(i, j), ragged);
      }
      x.add(TILE_OF_C, x.argument(TileShape.C_ROW));
      x.add(TILE_OF_A, R8);
    }
  }
}
