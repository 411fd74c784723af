package dev.stemma.kernels.internal.cpu.x86;

import static dev.stemma.kernels.internal.cpu.x86.Assembler.Condition.*;
import static dev.stemma.kernels.internal.cpu.x86.Register.*;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Products of bf16 operands with fp32 sums. A step is two numbers deep, and four bytes wide. */
public final class Bf16Kernels {
  private final NativeFunction[] tiles = new NativeFunction[6 * 4];
  private final NativeFunction round = NativeFunction.of(roundRows());
  private final NativeFunction pair = NativeFunction.of(pairRows());

  public Bf16Kernels() {
    for (int i = 0; i < tiles.length; i++) {
      tiles[i] = NativeFunction.of(tile(i / 4 + 1, i % 4 + 1));
    }
  }

  public static boolean available() {
    try {
      return Files.readString(Path.of("/proc/cpuinfo")).contains("avx512_bf16");
    } catch (IOException e) {
      return false;
    }
  }

  /** Rounds each row, and pads it with zeros to 32 numbers. */
  public void round(long from, long fromRow, int rows, int columns, long to, long toRow) {
    round.call(from, fromRow, rows, columns, to, toRow);
  }

  /** Rounds, and interleaves each pair of rows. */
  public void pair(long from, long fromRow, int rows, int columns, long to, long toRow) {
    if (rows > 1) {
      pair.call(from, fromRow, rows / 2, columns, to, toRow, fromRow, -1, 0, 0, 0, 0, 0, 0, 0, 0);
    }
    if (rows % 2 == 1) {
      pair.call(
          from + (rows - 1) * fromRow,
          0,
          1,
          columns,
          to + rows / 2 * toRow,
          0,
          0,
          0xFFFF,
          0,
          0,
          0,
          0,
          0,
          0,
          0,
          0);
    }
  }

  /** c = a · b, plus c and the bias if wished, for up to 64 columns. */
  public void multiply(
      long a,
      long aRow,
      int rows,
      int steps,
      long b,
      int columns,
      long c,
      long cRow,
      boolean add,
      long bias) {
    int vectors = (columns + 15) / 16;
    int last = columns - (vectors - 1) * 16;
    int whole = rows / 6;
    if (whole > 0) {
      tiles[20 + vectors - 1].call(
          a, aRow, 4, b, 256, steps, c, cRow, whole, last, add ? 1 : 0, bias, 0, 0, 0, 0);
    }
    if (rows % 6 > 0) {
      tiles[(rows % 6 - 1) * 4 + vectors - 1].call(
          a + whole * 6 * aRow,
          aRow,
          4,
          b,
          256,
          steps,
          c + whole * 6 * cRow,
          cRow,
          1,
          last,
          add ? 1 : 0,
          bias,
          0,
          0,
          0,
          0);
    }
  }

  private static MachineCode tile(int rows, int vectors) {
    Assembler x = new Assembler(16);
    x.load(RAX, x.argument(9));
    x.setMask(RAX, RBX);
    x.load(R8, x.argument(1));
    x.lea(R9, R8.at(R8, 2));
    x.lea(R10, R8.at(R8, 4));
    x.load(R11, x.argument(2));
    x.load(R12, x.argument(4));
    x.load(R13, x.argument(0));
    x.load(RDI, x.argument(6));
    x.load(R14, x.argument(8));
    Address[] left = {
      RAX.at(0), RAX.at(R8, 1), RAX.at(R8, 2), RAX.at(R9, 1), RAX.at(R8, 4), RAX.at(R10, 1)
    };
    int nextTile = x.here();
    x.move(RAX, RDI);
    for (int i = 0; i < rows; i++) {
      for (int j = 0; j < vectors; j++) {
        x.zero(i * vectors + j);
        x.prefetch(RAX.at(j * 64));
      }
      x.add(RAX, x.argument(7));
    }
    x.move(RAX, R13);
    x.load(RBX, x.argument(3));
    x.load(RCX, x.argument(5));
    int nextStep = x.here();
    for (int j = 0; j < vectors; j++) {
      x.load(24 + j, RBX.at(j * 64));
    }
    for (int i = 0; i < rows; i++) {
      x.broadcast(28 + i % 2, left[i]);
      for (int j = 0; j < vectors; j++) {
        x.op(Op.VDPBF16PS, i * vectors + j, 24 + j, 28 + i % 2);
      }
    }
    x.add(RAX, R11);
    x.add(RBX, R12);
    x.countDown(RCX, nextStep);
    x.load(RAX, x.argument(11));
    x.compare(RAX, 0);
    int noBias = x.jumpAhead(EQUAL);
    for (int j = 0; j < vectors; j++) {
      x.load(24, RAX.at(j * 64), j == vectors - 1);
      for (int i = 0; i < rows; i++) {
        x.op(Op.VADDPS, i * vectors + j, i * vectors + j, 24);
      }
    }
    x.land(noBias);
    x.load(RAX, x.argument(10));
    x.compare(RAX, 0);
    int noAdd = x.jumpAhead(EQUAL);
    x.move(RAX, RDI);
    for (int i = 0; i < rows; i++) {
      for (int j = 0; j < vectors; j++) {
        x.load(24, RAX.at(j * 64), j == vectors - 1);
        x.op(Op.VADDPS, i * vectors + j, i * vectors + j, 24);
      }
      x.add(RAX, x.argument(7));
    }
    x.land(noAdd);
    for (int i = 0; i < rows; i++) {
      for (int j = 0; j < vectors; j++) {
        x.store(RDI.at(j * 64), i * vectors + j, j == vectors - 1);
      }
      x.add(RDI, x.argument(7));
      x.add(R13, R8);
    }
    x.countDown(R14, nextTile);
    return x.finish();
  }

  private static MachineCode roundRows() {
    Assembler x = new Assembler(16);
    x.load(R10, x.argument(1));
    int nextRow = beginRow(x);
    x.compare(RCX, 32);
    int few = x.jumpAhead(LESS);
    int top = x.here();
    x.prefetch(RAX.at(R10, 2));
    x.prefetch(RAX.at(R10, 2).plus(64));
    x.load(0, RAX.at(0));
    x.op(Op.VMOVUPS, 1, 0, RAX.at(64));
    x.op(Op.VCVTNE2PS2BF16, 0, 1, 0);
    x.store(RBX.at(0), 0);
    x.add(RAX, 128);
    x.add(RBX, 64);
    x.add(RCX, -32);
    x.compare(RCX, 32);
    x.jumpBack(NOT_LESS, top);
    x.land(few);
    x.compare(RCX, 0);
    int done = x.jumpAhead(EQUAL);
    x.zero(1);
    x.compare(RCX, 16);
    int one = x.jumpAhead(NOT_GREATER);
    x.add(RCX, -16);
    x.setMask(RCX, R11);
    x.load(1, RAX.at(64), true);
    x.move(RCX, 16);
    x.land(one);
    x.setMask(RCX, R11);
    x.load(0, RAX.at(0), true);
    x.op(Op.VCVTNE2PS2BF16, 0, 1, 0);
    x.store(RBX.at(0), 0);
    x.land(done);
    x.add(RSI, R10);
    x.add(RDI, x.argument(5));
    x.countDown(RDX, nextRow);
    return x.finish();
  }

  private static int beginRow(Assembler x) {
    x.load(RSI, x.argument(0));
    x.load(RDX, x.argument(2));
    x.load(RDI, x.argument(4));
    int nextRow = x.here();
    x.move(RAX, RSI);
    x.move(RBX, RDI);
    x.load(RCX, x.argument(3));
    return nextRow;
  }

  private static MachineCode pairRows() {
    Assembler x = new Assembler(16);
    int[] order = new int[16];
    for (int i = 0; i < 16; i++) {
      order[i] = i | (i + 16) << 16;
    }
    x.load(2, x.constant(order));
    x.broadcast(3, x.argument(7));
    x.load(R10, x.argument(6));
    x.lea(R12, R10.at(R10, 1));
    int nextRow = beginRow(x);
    x.compare(RCX, 16);
    int few = x.jumpAhead(LESS);
    int top = x.here();
    x.prefetch(RAX.at(R12, 8));
    x.lea(R11, RAX.at(R10, 1));
    x.prefetch(R11.at(R12, 8));
    pairVector(x, false);
    x.add(RAX, 64);
    x.add(RBX, 64);
    x.add(RCX, -16);
    x.compare(RCX, 16);
    x.jumpBack(NOT_LESS, top);
    x.land(few);
    x.compare(RCX, 0);
    int done = x.jumpAhead(EQUAL);
    x.setMask(RCX, R11);
    pairVector(x, true);
    x.land(done);
    x.add(RSI, R12);
    x.add(RDI, x.argument(5));
    x.countDown(RDX, nextRow);
    return x.finish();
  }

  private static void pairVector(Assembler x, boolean masked) {
    x.load(0, RAX.at(0), masked);
    x.load(1, RAX.at(R10, 1), masked);
    x.op(Op.VCVTNE2PS2BF16, 0, 1, 0);
    x.op(Op.VPERMW, 0, 2, 0);
    x.op(Op.VANDPS, 0, 0, 3);
    x.store(RBX.at(0), 0);
  }
}
