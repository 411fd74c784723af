package dev.stemma.kernels.internal.cuda.interpreter;

import static dev.stemma.kernels.internal.cuda.interpreter.Registers.LANES;

/**
 * The instructions in which lanes trade values, laid out as in the PTX manual. Here g is lane / 4,
 * t is lane % 4, and i counts a lane's elements, two bf16 to a register with the first in the low
 * half.
 */
final class WarpInstructions {
  private final Registers registers;
  private final long[] traded = new long[LANES];
  private final float[][] a = new float[16][16];
  private final float[][] bColumns = new float[8][16];
  private final float[] sums = new float[4];
  private final int[][] rows = new int[LANES][4];

  WarpInstructions(Registers registers) {
    this.registers = registers;
  }

  void shuffle(Instruction shfl, boolean butterfly) {
    for (int lane = 0; lane < LANES; lane++) {
      int given = (int) registers.get(shfl.sources[1], lane) & (LANES - 1);
      traded[lane] = registers.get(shfl.sources[0], butterfly ? lane ^ given : given);
    }
    for (int lane = 0; lane < LANES; lane++) {
      registers.set(shfl.targets[0], lane, traded[lane]);
    }
  }

  /** Lanes 8q to 8q + 7 give the rows of matrix q, and every lane gets two elements of each. */
  void loadMatrices(Instruction ldmatrix, boolean transposed, SharedMemory shared) {
    for (int lane = 0; lane < LANES; lane++) {
      int address = (int) (registers.get(ldmatrix.sources[0], lane) + ldmatrix.offset);
      Warp.requireAligned(address, 16);
      for (int word = 0; word < 4; word++) {
        rows[lane][word] = shared.load(address + 4 * word, SharedMemory.SEVERAL);
      }
    }
    for (int lane = 0; lane < LANES; lane++) {
      int g = lane / 4;
      int t = lane % 4;
      for (int q = 0; q < 4; q++) {
        int pair =
            transposed
                ? half(rows[8 * q + 2 * t][g / 2], g % 2)
                    | half(rows[8 * q + 2 * t + 1][g / 2], g % 2) << 16
                : rows[8 * q + g][t];
        registers.set(ldmatrix.targets[q], lane, pair);
      }
    }
  }

  /** mma.m16n8k16, whose sources are four registers of A, two of B and four of C. */
  void multiplyMatrices(Instruction mma) {
    for (int lane = 0; lane < LANES; lane++) {
      int g = lane / 4;
      int t = lane % 4;
      for (int i = 0; i < 8; i++) {
        a[g + 8 * (i >> 1 & 1)][2 * t + (i & 1) + 8 * (i >> 2)] =
            bf16(mma.sources[i / 2], lane, i % 2);
      }
      for (int i = 0; i < 4; i++) {
        bColumns[g][2 * t + (i & 1) + 8 * (i >> 1)] = bf16(mma.sources[4 + i / 2], lane, i % 2);
      }
    }
    for (int lane = 0; lane < LANES; lane++) {
      for (int i = 0; i < 4; i++) {
        float[] row = a[lane / 4 + 8 * (i >> 1)];
        float[] column = bColumns[2 * (lane % 4) + (i & 1)];
        float sum = Arithmetic.real(registers.get(mma.sources[6 + i], lane));
        for (int k = 0; k < 16; k++) {
          sum += row[k] * column[k];
        }
        sums[i] = sum;
      }
      for (int i = 0; i < 4; i++) {
        registers.set(mma.targets[i], lane, Arithmetic.bits(sums[i]));
      }
    }
  }

  private float bf16(int register, int lane, int which) {
    return Float.intBitsToFloat(half((int) registers.get(register, lane), which) << 16);
  }

  private static int half(int word, int which) {
    return word >>> (16 * which) & 0xffff;
  }
}
