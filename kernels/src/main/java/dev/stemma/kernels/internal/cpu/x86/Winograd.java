package dev.stemma.kernels.internal.cpu.x86;

import static dev.stemma.kernels.internal.cpu.x86.Assembler.Condition.LESS;
import static dev.stemma.kernels.internal.cpu.x86.Assembler.Condition.NOT_GREATER;
import static dev.stemma.kernels.internal.cpu.x86.Register.R10;
import static dev.stemma.kernels.internal.cpu.x86.Register.R11;
import static dev.stemma.kernels.internal.cpu.x86.Register.R8;
import static dev.stemma.kernels.internal.cpu.x86.Register.R9;
import static dev.stemma.kernels.internal.cpu.x86.Register.RAX;
import static dev.stemma.kernels.internal.cpu.x86.Register.RBX;
import static dev.stemma.kernels.internal.cpu.x86.Register.RCX;
import static dev.stemma.kernels.internal.cpu.x86.Register.RDI;
import static dev.stemma.kernels.internal.cpu.x86.Register.RDX;
import static dev.stemma.kernels.internal.cpu.x86.Register.RSI;

import dev.stemma.kernels.internal.cpu.Int8Kernels;
import dev.stemma.kernels.internal.cpu.Product;
import dev.stemma.kernels.internal.cpu.generated.MachineCode;
import dev.stemma.kernels.internal.cpu.generated.TileShape;
import dev.stemma.tensor.DeviceOptions.Precision;

/**
 * Winograd's inner product (1968): a₀b₀ + a₁b₁ = (a₀ + b₁)(a₁ + b₀) - a₀a₁ - b₀b₁. The last two
 * terms belong to a row or to a column alone, and are summed here. That leaves a tile one
 * multiplication and two additions for two steps. It is exact in integers that have a bit to spare.
 *
 * <p>Steps 0 and 1 are a {@link TileShape#third} apart. In bytes, each b is stored plus 128, so a₁
 * is too, which makes their sum signed again.
 */
final class Winograd {
  private static final int LANES = 16;

  // Vector registers.
  private static final int TOTAL = 0, FIRST = 4, SECOND = 5, HIGH = 6, CARRY = 7, SPARE = 8;
  private static final int SIGNS = 9, HALVES = 10;

  private Winograd() {}

  /**
   * Takes a panel that is not yet arranged, its steps, their third, and the place for its columns'
   * terms.
   */
  static MachineCode columnTerms(Precision precision, int vectors) {
    Assembler x = new Assembler(LANES);
    int step = vectors * x.vector;
    x.load(RSI, x.argument(0));
    x.load(RCX, x.argument(2));
    x.move(RDX, step);
    x.multiply(RDX, RCX);
    for (int j = 0; j < vectors; j++) {
      x.zero(TOTAL + j);
    }
    x.compare(RCX, 0);
    int none = x.jumpAhead(NOT_GREATER);
    int next = x.here();
    for (int j = 0; j < vectors; j++) {
      x.load(SECOND, RSI.at(RDX, 1).plus(j * x.vector));
      if (precision.isForInference()) {
        x.op(Op.VXORPS, SECOND, SECOND, x.constant(0x80808080));
      }
      x.op(dot(precision), TOTAL + j, SECOND, RSI.at(j * x.vector));
    }
    x.add(RSI, step);
    x.countDown(RCX, next);
    x.land(none);
    x.load(RDI, x.argument(3));
    for (int j = 0; j < vectors; j++) {
      x.store(RDI.at(j * x.vector), TOTAL + j);
    }
    return x.finish();
  }

  /**
   * Takes the first row, the stride, the bytes of a plane, the rows, a third and a product's spare
   * room, where the terms of int16 go. Those of bytes join the row's excess.
   */
  static MachineCode rowTerms(Precision precision) {
    boolean bytes = precision.isForInference();
    Assembler x = new Assembler(LANES);
    Register first = RSI;
    Register second = RDI;
    Register plane = R8;
    Register third = R9;
    x.load(first, x.argument(0));
    x.load(plane, x.argument(2));
    x.load(RCX, x.argument(3));
    x.load(RAX, x.argument(4));
    x.move(third, Integer.BYTES);
    x.multiply(third, RAX);
    x.load(RDX, x.argument(5));
    x.load(SIGNS, x.constant(0x80808080));
    x.load(HALVES, x.constant(0x40404040));

    int nextRow = x.here();
    x.lea(second, first.at(third, 1));
    if (bytes) {
      x.lea(R10, first.at(plane, 1));
      x.lea(R11, second.at(plane, 1));
      x.lea(RDX, first.at(plane, 2).plus(Int8Kernels.EXCESS));
      forVectors(x, plane, () -> doubleHighDigits(x, R10.at(RAX, 1)));
    }
    x.zero(TOTAL);
    forVectors(
        x,
        third,
        () -> {
          x.load(FIRST, first.at(RAX, 1));
          x.load(SECOND, second.at(RAX, 1));
          if (bytes) {
            narrow(x, FIRST, R10.at(RAX, 1));
            narrow(x, SECOND, R11.at(RAX, 1));
            x.store(first.at(RAX, 1), FIRST);
            x.op(Op.VXORPS, SPARE, SECOND, SIGNS);
            x.store(second.at(RAX, 1), SPARE);
            x.op(Op.VPSUBB, SECOND, SIGNS, SECOND); // The sum then has 128 · a₁, and not 128 · a₀.
          }
          x.op(dot(precision), TOTAL, SECOND, FIRST);
        });
    x.joinLanes(TOTAL, SPARE, () -> x.op(Op.VPADDD, TOTAL, TOTAL, SPARE));
    if (bytes) {
      x.broadcast(SPARE, RDX.at(0));
      x.op(Op.VPSUBD, TOTAL, SPARE, TOTAL);
    }
    x.firstLane(RBX, TOTAL);
    x.storeInt(RDX.at(0), RBX);
    x.add(RDX, Product.SPARE_ROW);
    x.add(first, x.argument(1));
    x.countDown(RCX, nextRow);
    return x.finish();
  }

  static Op dot(Precision precision) {
    return precision.isForInference() ? Op.VPDPBUSD : Op.VPDPWSSD;
  }

  /** RAX counts the bytes. */
  private static void forVectors(Assembler x, Register bytes, Runnable body) {
    x.move(RAX, 0);
    x.compare(bytes, 0);
    int none = x.jumpAhead(NOT_GREATER);
    int next = x.here();
    body.run();
    x.add(RAX, x.vector);
    x.compare(RAX, bytes);
    x.jumpBack(LESS, next);
    x.land(none);
  }

  /** They then count 128. */
  private static void doubleHighDigits(Assembler x, Address high) {
    x.load(HIGH, high);
    x.op(Op.VPADDB, HIGH, HIGH, HIGH);
    x.store(high, HIGH);
  }

  /** Brings low digits between -64 and 63, by moving 128 to the high ones or from them. */
  private static void narrow(Assembler x, int low, Address high) {
    x.op(Op.VPADDB, CARRY, low, HALVES);
    x.op(Op.VANDPS, CARRY, CARRY, SIGNS);
    x.op(Op.VANDPS, SPARE, CARRY, low);
    x.op(Op.VXORPS, low, low, CARRY);
    x.op(Op.SHIFT, Op.RIGHT, CARRY, CARRY, 7);
    x.op(Op.SHIFT, Op.RIGHT, SPARE, SPARE, 6);
    x.op(Op.VPSUBB, CARRY, CARRY, SPARE);
    x.op(Op.VPADDB, HIGH, CARRY, high);
    x.store(high, HIGH);
  }
}
