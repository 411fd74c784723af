package dev.stemma.kernels.internal.cpu.x86;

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

import dev.stemma.kernels.internal.cpu.generated.MachineCode;

/** Lists the steps at which any row of a tile has a high digit. */
final class OutlierSearch {
  private OutlierSearch() {}

  /** Has no branch to mispredict. */
  static MachineCode code() {
    Assembler x = new Assembler(8);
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
    x.zero(1);
    int next = x.here();
    x.load(0, RSI.at(RBX, Integer.BYTES));
    for (int i = 1; i < rows.length; i++) {
      x.op(Op.VORPS, 0, 0, rows[i].at(RBX, Integer.BYTES));
    }
    x.op(Op.VPCMPEQD, 0, 0, 1);
    x.op(Op.VMOVMSKPS, RAX.number(), 0, 0);
    for (int lane = 0; lane < x.lanes; lane++) {
      x.storeInt(RDI.at(RDX, Integer.BYTES).plus(Integer.BYTES), RBX);
      x.countIfLowestBitIsClear(RAX, RDX);
      x.add(RBX, 1);
    }
    x.compare(RBX, RCX);
    x.jumpBack(LESS, next);
    x.storeInt(RDI.at(0), RDX);
    return x.finish();
  }
}
