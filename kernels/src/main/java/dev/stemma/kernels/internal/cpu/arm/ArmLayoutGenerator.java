package dev.stemma.kernels.internal.cpu.arm;

import static dev.stemma.kernels.internal.cpu.arm.ArmAssembler.LANES;
import static dev.stemma.kernels.internal.cpu.arm.ArmAssembler.VECTOR;

import dev.stemma.kernels.internal.cpu.MicroKernel;
import dev.stemma.kernels.internal.cpu.generated.MachineCode;
import dev.stemma.kernels.internal.cpu.generated.Target;

/**
 * Writes the functions that prepare a tile's operands. {@link Target} gives their arguments, which
 * stay in the registers that they came in.
 */
final class ArmLayoutGenerator {
  private ArmLayoutGenerator() {}

  static MachineCode transposition() {
    int from = 0, fromRow = 1, lastRow = 2, columns = 3, to = 4, toRow = 5, firstRow = 8;
    ArmAssembler x = new ArmAssembler(0);
    x.set(firstRow, 0);
    for (int row = firstRow + 1; row < firstRow + LANES; row++) {
      x.op(ArmOp.ADD, row, row - 1, fromRow);
      x.op(ArmOp.SUBS, ArmAssembler.ZR, row, lastRow);
      x.op(ArmOp.CSEL_LESS, row, row, lastRow);
    }
    for (int row = firstRow; row < firstRow + LANES; row++) {
      x.op(ArmOp.ADD, row, row, from);
    }
    x.compare(columns, LANES);
    int few = x.jumpAhead(ArmOp.B_LESS);
    int top = x.here();
    for (int i = 0; i < LANES; i++) {
      x.loadAll(i, 1, firstRow + i);
      x.add(firstRow + i, firstRow + i, VECTOR);
    }
    transposeSquare(x);
    for (int i = 0; i < LANES; i++) {
      x.storeAll(i, 1, to);
      x.op(ArmOp.ADD, to, to, toRow);
    }
    x.add(columns, columns, -LANES);
    x.compare(columns, LANES);
    x.jumpBack(ArmOp.B_NOT_LESS, top);
    x.land(few);

    int[] exits = new int[LANES - 1];
    for (int column = 0; column < exits.length; column++) {
      x.compare(columns, column);
      exits[column] = x.jumpAhead(ArmOp.B_EQUAL);
      if (column == 0) {
        for (int i = 0; i < LANES; i++) {
          x.loadRagged(i, firstRow + i, columns);
        }
        transposeSquare(x);
      }
      x.storeAll(column, 1, to);
      x.op(ArmOp.ADD, to, to, toRow);
    }
    for (int exit : exits) {
      x.land(exit);
    }
    return x.finish();
  }

  /** Of the first four vectors. Two perfect shuffles of 16 words transpose them. */
  private static void transposeSquare(ArmAssembler x) {
    for (int from = 0; from <= LANES; from += LANES) {
      for (int i = 0; i < LANES; i++) {
        x.op(
            i % 2 == 0 ? ArmOp.ZIP1 : ArmOp.ZIP2, LANES - from + i, from + i / 2, from + i / 2 + 2);
      }
    }
  }

  static MachineCode interleaving(int vectors) {
    int words = 0, address = 1, zipped = 16;
    ArmAssembler x = new ArmAssembler(0);
    int top = x.here();
    x.loadAll(0, 2 * vectors, address);
    for (int i = 0; i < 2 * vectors; i++) {
      x.op(i % 2 == 0 ? ArmOp.ZIP1 : ArmOp.ZIP2, zipped + i, i / 2, vectors + i / 2);
    }
    x.storeAll(zipped, 2 * vectors, address);
    x.add(address, address, 2 * vectors * VECTOR);
    x.countDown(words, 2 * vectors * LANES, top);
    return x.finish();
  }

  /** Has no branch to mispredict: each step is written to the list, and then kept or not. */
  static MachineCode outlierSearch(int together) {
    int high = 0, stride = 1, steps = 2, list = 3, found = 4, step = 5, any = 6, word = 7;
    int firstOffset = 8;
    ArmAssembler x = new ArmAssembler(0);
    x.set(firstOffset, 0);
    for (int i = 1; i < MicroKernel.ROWS; i++) {
      x.op(ArmOp.ADD, firstOffset + i, firstOffset + i - 1, stride);
    }
    x.set(found, 0);
    x.set(step, 0);
    int next = x.here();
    x.op(ArmOp.ADD_FOURFOLD, word, list, found);
    x.immediate(ArmOp.STR_W, step, word, Integer.BYTES);
    x.set(any, 0);
    for (int i = 0; i < MicroKernel.ROWS; i++) {
      x.op(together == 2 ? ArmOp.LDR_X_INDEXED : ArmOp.LDR_W_INDEXED, word, high, firstOffset + i);
      x.op(ArmOp.ORR, any, any, word);
    }
    x.compare(any, 0);
    x.op(ArmOp.CINC_UNEQUAL, found, found, found);
    x.add(high, high, together * Integer.BYTES);
    x.add(step, step, together);
    x.countDown(steps, together, next);
    x.immediate(ArmOp.STR_W, found, list, 0);
    return x.finish();
  }
}
