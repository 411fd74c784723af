package dev.stemma.kernels.internal.cpu.x86;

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

import dev.stemma.kernels.internal.cpu.generated.MachineCode;

/** Transposes a square of vectors in registers, by swapping ever larger parts of them. */
final class Transposition {
  private Transposition() {}

  static MachineCode code(int lanes) {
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
}
