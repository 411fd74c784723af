package dev.stemma.kernels.internal.cpu.x86;

import static dev.stemma.kernels.internal.cpu.x86.Assembler.Condition.EQUAL;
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

import dev.stemma.kernels.internal.cpu.MicroKernel;
import dev.stemma.kernels.internal.cpu.NativeFunction;
import dev.stemma.kernels.internal.cpu.Packing;
import dev.stemma.kernels.internal.cpu.Product;
import dev.stemma.kernels.internal.cpu.generated.MachineCode;
import dev.stemma.tensor.DeviceOptions.Precision;
import java.util.Arrays;

/**
 * Writes the product on AMX, whose registers are matrices of 16 rows by 64 bytes. Four hold the
 * sums of 32 rows by 32 columns, two hold a and two hold b. The operands are laid out as for any
 * other tile. The bare sums go to memory, where {@link TileGenerator}'s code finishes them.
 */
final class AmxGenerator {
  /** The rows, and the columns, of one block of sums. */
  private static final int BLOCK = 32;

  /** The bytes of a row of the sums in memory, which are as wide as a panel of b. */
  private static final int SUMS_ROW = Product.SPARE_ROW;

  // The function's arguments. Depth is in groups of 16 steps, and the sums are in blocks.
  private static final int A = 0,
      A_ROW = 1,
      B = 2,
      B_STEP = 3,
      GROUPS = 4,
      DOWN = 5,
      ACROSS = 6,
      SUMS = 7,
      C = 8,
      C_ROW = 9,
      ROWS = 10;

  private static final int LINE = 64;
  private static final int FIRST_LEFT = 4;
  private static final int FIRST_RIGHT = 6;

  private AmxGenerator() {}

  static MicroKernel sums(Precision precision) {
    NativeFunction code = generate(precision).load();
    return p ->
        code.call(
            p.a,
            p.aRow,
            p.b,
            p.bStep,
            Math.ceilDiv(p.steps, Packing.GROUP),
            Math.ceilDiv(p.rows, BLOCK),
            Math.ceilDiv(p.columns, BLOCK),
            p.spare,
            p.c,
            p.cRow,
            p.rows,
            0,
            0,
            0,
            0,
            0);
  }

  private static MachineCode generate(Precision precision) {
    Assembler x = new Assembler(16);
    // Each thread has its own configuration, and other code may have changed it.
    x.tile(Op.LDTILECFG, 0, x.constant(configuration()));
    x.load(R8, x.argument(A_ROW));
    x.load(R9, x.argument(B_STEP));
    x.lea(R11, R8.at(R8, 1)); // Eight times this is 16 rows of a.
    x.lea(R12, R9.at(R9, 1)); // And of b.
    x.load(R13, x.argument(A));
    x.load(R14, x.argument(DOWN));
    x.load(RDI, x.argument(SUMS));
    x.load(RBP, x.argument(ROWS));
    int nextRows = x.here();
    x.move(RSI, 0);
    x.load(R15, x.argument(ACROSS));
    int nextColumns = x.here();
    block(x, multiply(precision));
    x.add(RSI, BLOCK * Float.BYTES);
    x.countDown(R15, nextColumns);
    x.lea(R13, R13.at(R11, 8));
    x.lea(R13, R13.at(R11, 8));
    x.add(RDI, BLOCK * SUMS_ROW);
    x.countDown(R14, nextRows);
    x.tile(Op.TILERELEASE, 0, 0, 0);
    return x.finish();
  }

  /** In int8, a has a sign and b has none. */
  static Op multiply(Precision precision) {
    return precision == Precision.INT8 ? Op.TDPBSUD : Op.TDPBF16PS;
  }

  /** R13 is at the block's rows of a, RDI at its rows of sums, and RSI has its columns' offset. */
  private static void block(Assembler x, Op multiply) {
    for (int sums = 0; sums < 4; sums++) {
      x.tile(Op.TILEZERO, sums, 0, 0);
    }
    x.move(RAX, R13);
    x.lea(RDX, R13.at(R11, 8));
    x.load(RBX, x.argument(B));
    x.add(RBX, RSI);
    x.load(RCX, x.argument(GROUPS));
    int nextSteps = x.here();
    for (int i = 0; i < 2; i++) {
      x.tile(Op.TILELOADD, FIRST_LEFT + i, (i == 0 ? RAX : RDX).at(R8, 1));
      for (int j = 0; j < 2; j++) {
        if (i == 0) {
          x.tile(Op.TILELOADD, FIRST_RIGHT + j, RBX.at(R9, 1).plus(j * LINE));
        }
        x.tile(multiply, 2 * i + j, FIRST_LEFT + i, FIRST_RIGHT + j);
      }
      prefetchResult(x);
    }
    x.add(RAX, LINE);
    x.add(RDX, LINE);
    x.lea(RBX, RBX.at(R12, 8));
    prefetchRight(x);
    x.countDown(RCX, nextSteps);
    x.move(R10, SUMS_ROW);
    x.lea(RAX, RDI.at(RSI, 1));
    for (int sums = 0; sums < 4; sums++) {
      x.tile(Op.TILESTORED, sums, RAX.at(R10, 1).plus(sums / 2 * 16 * SUMS_ROW + sums % 2 * LINE));
    }
  }

  /**
   * Writing the result takes as long as computing it, unless its memory is in the cache by then. So
   * its rows are fetched one by one between the products. RBP counts those that are left.
   */
  private static void prefetchResult(Assembler x) {
    x.compare(RBP, 0);
    int done = x.jumpAhead(EQUAL);
    x.load(R10, x.argument(C));
    for (int offset = 0; offset < SUMS_ROW; offset += LINE) {
      x.prefetchToSecondLevel(R10.at(offset));
    }
    x.add(R10, x.argument(C_ROW));
    x.store(x.argument(C), R10);
    x.add(RBP, -1);
    x.land(done);
  }

  /** The group of b after the one at RBX, since a tile's load waits for the last of its rows. */
  private static void prefetchRight(Assembler x) {
    x.lea(R10, RBX.at(R12, 8));
    for (int step = 0; step < Packing.GROUP; step++) {
      x.prefetch(R10.at(step * SUMS_ROW));
      x.prefetch(R10.at(step * SUMS_ROW + LINE));
    }
  }

  /** Palette 1, with 64 bytes a row and 16 rows for all eight registers. */
  static int[] configuration() {
    int[] words = new int[16];
    words[0] = 1;
    Arrays.fill(words, 4, 8, 64 << 16 | 64);
    Arrays.fill(words, 12, 14, 0x10101010);
    return words;
  }
}
