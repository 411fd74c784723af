package dev.stemma.kernels.internal.cpu.x86;

import static dev.stemma.kernels.internal.cpu.Int8Kernels.GROUP_EXCESS;
import static dev.stemma.kernels.internal.cpu.Int8Kernels.LOW_EXCESS;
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
import static dev.stemma.kernels.internal.cpu.x86.Register.RSI;

import dev.stemma.kernels.internal.cpu.generated.MachineCode;

/**
 * Prepares a tile's rows for adding four steps in 16 bits. Each half of a step then gathers eight
 * products of a digit and a weight plus 128. That sum may wrap round, and is still right once the
 * excess, 128 times the digits' sum, is taken out: provided that the true sum fits. It does, for
 * any weights, if the magnitudes of the eight digits add up to less than 256. A group in which they
 * do not, in any row, is marked, and takes its steps one by one.
 */
final class GroupSums {
  /** The steps of a group. */
  static final int STEPS = 4;

  /** Stands for the excess of a group that is marked. No excess is odd. */
  static final int MARK = -1;

  private static final Register[] ROWS = {RSI, R8, R9, R10, R11, R12};

  // Vector registers. Each row's total comes first.
  private static final int SUMS = 6;
  private static final int FITS = 7;
  private static final int MARKS = 8;
  private static final int ZERO = 9;
  private static final int OFFSETS = 10;
  private static final int FIRSTS = 11;
  private static final int SPARE = 12;

  private GroupSums() {}

  /** A vector holds two groups. */
  static MachineCode code() {
    Assembler x = new Assembler(8);
    x.load(RSI, x.argument(0));
    for (int i = 1; i < ROWS.length; i++) {
      x.move(ROWS[i], ROWS[i - 1]);
      x.add(ROWS[i], x.argument(1));
    }
    x.load(RCX, x.argument(2));
    x.lea(RDI, RCX.at(RCX, 2)); // From a row to its fourth part.
    x.move(RBX, RDI);
    x.move(RAX, 0);
    for (int vector = 0; vector <= ZERO; vector++) {
      x.zero(vector);
    }
    x.load(OFFSETS, x.constant(0x80808080));
    x.load(FIRSTS, x.constant(new int[] {0, STEPS}));
    Address bytesOfOne = x.constant(0x01010101);
    Address halvesOfOne = x.constant(0x0001_0001);

    int next = x.here();
    x.zero(FITS);
    for (Register row : ROWS) {
      x.op(Op.VPABSB, SUMS, 0, row.at(RAX, 1));
      x.op(Op.VPMADDUBSW, SUMS, SUMS, bytesOfOne);
      joinSteps(x, Op.VPADDW, SUMS);
      x.op(Op.VORPS, FITS, FITS, SUMS);
    }
    x.op(Op.VANDPS, FITS, FITS, x.constant(0xFF00_FF00));
    x.op(Op.VPCMPEQD, FITS, FITS, ZERO);
    x.op(Op.VPCMPEQD, MARKS, FITS, ZERO);
    for (int i = 0; i < ROWS.length; i++) {
      x.op(Op.VPMADDUBSW, SUMS, OFFSETS, ROWS[i].at(RAX, 1));
      x.op(Op.VANDPS, SUMS, SUMS, FITS);
      x.op(Op.VPMADDWD, SPARE, SUMS, halvesOfOne);
      x.op(Op.VPADDD, i, i, SPARE);
      joinSteps(x, Op.VPADDW, SUMS);
      x.op(Op.VORPS, SUMS, SUMS, MARKS);
      x.op(Op.VPERMPS, SUMS, FIRSTS, SUMS);
      x.storeEightBytes(ROWS[i].at(RBX, 1).plus(GROUP_EXCESS), SUMS);
    }
    x.add(RBX, 2 * Integer.BYTES);
    x.add(RAX, x.vector);
    x.compare(RAX, RCX);
    x.jumpBack(LESS, next);

    for (int i = 0; i < ROWS.length; i++) {
      joinSteps(x, Op.VPADDD, i);
      x.op(Op.VPERM2F128, SPARE, i, i, 1);
      x.op(Op.VPADDD, i, i, SPARE);
      x.storeEightBytes(ROWS[i].at(RDI, 1).plus(LOW_EXCESS), i);
    }
    return x.finish();
  }

  /** Gives each of a group's four words the result of them all. */
  private static void joinSteps(Assembler x, Op op, int vector) {
    for (int order : new int[] {0x4E, 0xB1}) {
      x.op(Op.VPSHUFD, SPARE, 0, vector, order);
      x.op(op, vector, vector, SPARE);
    }
  }
}
