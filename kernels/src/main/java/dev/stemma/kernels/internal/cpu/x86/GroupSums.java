package dev.stemma.kernels.internal.cpu.x86;

import static dev.stemma.kernels.internal.cpu.x86.Assembler.Condition.GREATER;
import static dev.stemma.kernels.internal.cpu.x86.Assembler.Condition.LESS;
import static dev.stemma.kernels.internal.cpu.x86.Register.R10;
import static dev.stemma.kernels.internal.cpu.x86.Register.R11;
import static dev.stemma.kernels.internal.cpu.x86.Register.R12;
import static dev.stemma.kernels.internal.cpu.x86.Register.R8;
import static dev.stemma.kernels.internal.cpu.x86.Register.R9;
import static dev.stemma.kernels.internal.cpu.x86.Register.RAX;
import static dev.stemma.kernels.internal.cpu.x86.Register.RBX;
import static dev.stemma.kernels.internal.cpu.x86.Register.RCX;
import static dev.stemma.kernels.internal.cpu.x86.Register.RDI;
import static dev.stemma.kernels.internal.cpu.x86.Register.RDX;
import static dev.stemma.kernels.internal.cpu.x86.Register.RSI;

import dev.stemma.kernels.internal.cpu.Int8Kernels;
import dev.stemma.kernels.internal.cpu.generated.MachineCode;
import dev.stemma.tensor.DeviceOptions.Precision;

/**
 * Prepares both operands for adding a group of steps in 16 bits. Each half of a step then gathers
 * products of a digit and a weight plus an offset. That sum may wrap round, and is still right once
 * the excess, the offset times the digits' sum, is taken out: provided that the true sum fits. By
 * Cauchy and Schwarz it does if the norm of the digits times that of the weights does. So a tile
 * and a panel each note their greatest norm in each group, as minus its square over the steps.
 *
 * <p>The weights of int7 are half as large, so its groups are twice as long, and no digit can
 * saturate {@code vpmaddubsw}.
 */
record GroupSums(int steps, int offset) {
  private static final int LANES = 8;

  // The places of a group's terms in a row's fourth part. Only a tile's first row has the norm.
  static final int NORM = 68;
  static final int EXCESS = 72;
  static final int DIGIT_SUMS = 76;
  static final int TERMS_BYTES = 16;

  private static final Register[] ROWS = {RSI, R8, R9, R10, R11, R12};

  // Vector registers. Each row's total comes first.
  private static final int LOW = 6, HIGH = 7, SUMS = 8, LEAST = 9, ZERO = 10, ONES = 11;
  private static final int SPARE = 12, KEPT = 13, SPLIT = 14;

  static GroupSums of(Precision precision) {
    return precision == Precision.INT7 ? new GroupSums(16, 64) : new GroupSums(8, 128);
  }

  /** The greatest product of two norms, as they are noted, at which a sum fits. */
  int fits() {
    return Short.MAX_VALUE * Short.MAX_VALUE / (steps * steps);
  }

  MachineCode ofTile() {
    Assembler x = new Assembler(LANES);
    x.load(RSI, x.argument(0));
    for (int i = 1; i < ROWS.length; i++) {
      x.move(ROWS[i], ROWS[i - 1]);
      x.add(ROWS[i], x.argument(1));
    }
    x.load(RCX, x.argument(2));
    x.move(RAX, 0); // From a row to its low digits, its high ones and their terms.
    x.move(RDX, RCX);
    x.lea(RBX, RCX.at(RCX, 2));
    for (int vector = 0; vector <= ZERO; vector++) {
      x.zero(vector);
    }
    x.load(ONES, x.constant(0x01010101));

    int next = x.here();
    x.zero(LEAST);
    for (int i = 0; i < ROWS.length; i++) {
      Address low = ROWS[i].at(RAX, 1);
      if (steps == LANES) {
        narrow(x, low, ROWS[i].at(RDX, 1));
      } else {
        x.load(LOW, low);
      }
      x.op(Op.VPMADDUBSW, HIGH, ONES, LOW);
      squares(x, LOW);
      if (steps > LANES) {
        x.load(KEPT, low.plus(x.vector));
        x.op(Op.VPMADDUBSW, SPLIT, ONES, KEPT);
        x.op(Op.VPADDW, HIGH, HIGH, SPLIT);
        squares(x, KEPT);
        x.op(Op.VPADDW, LOW, LOW, KEPT);
      }
      // Gives the digits' sums in the first word, and their squares' in the second.
      x.op(Op.VUNPCKLPS, SUMS, HIGH, LOW);
      x.op(Op.VUNPCKHPS, SPARE, HIGH, LOW);
      x.op(Op.VPADDW, SUMS, SUMS, SPARE);
      joinPairsOfWords(x, Op.VPADDW, SUMS);
      x.op(Op.VPMINSW, LEAST, LEAST, SUMS);
      x.op(Op.SHIFT_HALVES, Op.LEFT, SPARE, SUMS, Integer.numberOfTrailingZeros(offset));
      x.storeEightBytes(ROWS[i].at(RBX, 1).plus(EXCESS), SPARE);
      x.storeEightBytes(ROWS[i].at(RBX, 1).plus(DIGIT_SUMS), SUMS);
      x.op(Op.VPMADDWD, SUMS, SUMS, x.constant(0x0080_0080));
      x.op(Op.VPADDD, i, i, SUMS);
    }
    storeLesserHalves(x, RSI.at(RBX, 1).plus(NORM - Integer.BYTES));
    x.add(RBX, TERMS_BYTES);
    x.add(RDX, steps * Integer.BYTES);
    x.add(RAX, steps * Integer.BYTES);
    x.compare(RAX, RCX);
    x.jumpBack(LESS, next);

    // The groups take out their own excess, which leaves the row that of its high digits.
    for (int i = 0; i < ROWS.length; i++) {
      Address excess = ROWS[i].at(RCX, 2).plus(Int8Kernels.EXCESS);
      x.broadcast(SPARE, excess);
      x.op(Op.VPSUBD, i, SPARE, i);
      x.op(Op.SHIFT, Op.RIGHT_SIGNED, i, i, Integer.numberOfTrailingZeros(128 / offset));
      x.firstLane(RAX, i);
      x.storeInt(excess, RAX);
    }
    return x.finish();
  }

  /**
   * Makes the high digits count 128, and moves that much out of a low one beyond ±64 if it has a
   * high one anyway, or if with its neighbour it might saturate {@code vpmaddubsw}.
   */
  private static void narrow(Assembler x, Address low, Address high) {
    x.load(LOW, low);
    x.load(HIGH, high);
    x.op(Op.VPABSB, SPARE, 0, LOW);
    x.op(Op.VPMADDUBSW, SPARE, SPARE, ONES);
    x.op(Op.VPCMPGTW, SPARE, SPARE, x.constant(0x0080_0080));
    x.op(Op.VPCMPEQB, KEPT, HIGH, ZERO);
    x.op(Op.VANDNPS, KEPT, SPARE, KEPT);
    x.op(Op.VPADDB, SPLIT, LOW, x.constant(0x40404040));
    x.op(Op.VPCMPGTB, SPLIT, ZERO, SPLIT);
    x.op(Op.VANDNPS, SPLIT, KEPT, SPLIT);
    x.op(Op.VPSIGNB, SPARE, SPLIT, LOW);
    x.op(Op.VPADDB, HIGH, HIGH, HIGH);
    x.op(Op.VPSUBB, HIGH, HIGH, SPARE);
    x.op(Op.VANDPS, SPLIT, SPLIT, x.constant(0x80808080));
    x.op(Op.VXORPS, LOW, LOW, SPLIT);
    x.store(low, LOW);
    x.store(high, HIGH);
  }

  MachineCode ofPanel(int columns) {
    Assembler x = new Assembler(LANES);
    x.load(RSI, x.argument(0));
    x.load(RCX, x.argument(1));
    x.load(RDI, x.argument(3));
    x.zero(ZERO);
    int next = x.here();
    x.zero(LEAST);
    for (int column = 0; column < columns; column += x.lanes) {
      x.zero(SUMS);
      for (int step = 0; step < steps; step++) {
        x.load(LOW, RSI.at((step * columns + column) * Integer.BYTES));
        squares(x, LOW);
        x.op(Op.VPADDW, SUMS, SUMS, LOW);
      }
      x.op(Op.VPMINSW, LEAST, LEAST, SUMS);
    }
    joinPairsOfWords(x, Op.VPMINSW, LEAST);
    x.op(Op.VPSHUFD, SPARE, 0, LEAST, 0xB1);
    x.op(Op.VPMINSW, LEAST, LEAST, SPARE);
    storeLesserHalves(x, RDI.at(0));
    x.add(RSI, steps * columns * Integer.BYTES);
    x.add(RDI, Integer.BYTES);
    x.add(RCX, -steps);
    x.jumpBack(GREATER, next);
    return x.finish();
  }

  /** Replaces each two bytes by minus their squares over the steps, rounded away from zero. */
  private void squares(Assembler x, int vector) {
    x.op(Op.VPABSB, vector, 0, vector);
    x.op(Op.VPSUBB, SPARE, ZERO, vector);
    x.op(Op.VPMADDUBSW, vector, vector, SPARE);
    x.op(Op.SHIFT_HALVES, Op.RIGHT_SIGNED, vector, vector, Integer.numberOfTrailingZeros(steps));
  }

  /** Joins the words in even places, and those in odd places. */
  private static void joinPairsOfWords(Assembler x, Op op, int vector) {
    x.op(Op.VPSHUFD, SPARE, 0, vector, 0x4E);
    x.op(op, vector, vector, SPARE);
    x.op(Op.VPERM2F128, SPARE, vector, vector, 1);
    x.op(op, vector, vector, SPARE);
  }

  /** Those of the first two words of LEAST, each as a word. */
  private static void storeLesserHalves(Assembler x, Address to) {
    x.op(Op.SHIFT, Op.LEFT, SPARE, LEAST, 16);
    x.op(Op.VPMINSW, LEAST, LEAST, SPARE);
    x.op(Op.SHIFT, Op.RIGHT_SIGNED, LEAST, LEAST, 16);
    x.storeEightBytes(to, LEAST);
  }
}
