package dev.stemma.kernels.internal.cpu.x86;

import static dev.stemma.kernels.internal.cpu.x86.Register.RAX;
import static dev.stemma.kernels.internal.cpu.x86.Register.RCX;

import dev.stemma.kernels.internal.cpu.MicroKernel;
import dev.stemma.kernels.internal.cpu.NativeFunction;
import dev.stemma.kernels.internal.cpu.generated.TileShape;
import dev.stemma.tensor.DeviceOptions.Precision;
import java.util.SplittableRandom;
import java.util.function.DoubleSupplier;

/** Writes a tile's multiply-adds with none of its loads, which is the most that a core can do. */
final class PeakGenerator {
  private static final int STEPS = 4_096;

  private PeakGenerator() {}

  /** Each call keeps a core busy for some microseconds, and returns the operations that it did. */
  static DoubleSupplier peak(InstructionSet set, Precision precision) {
    boolean amx = set.usesAmx(precision);
    int sums = amx ? 4 : MicroKernel.ROWS * set.tileVectors();
    Assembler x = new Assembler(set.lanes);
    if (amx) {
      x.tile(Op.LDTILECFG, 0, x.constant(AmxGenerator.configuration()));
      loadOperands(x);
    }
    for (int i = 0; i < 2 * set.lanes; i++) {
      x.load(i, x.constant(0.3f + i));
    }
    x.move(RCX, STEPS);
    int top = x.here();
    for (int sum = 0; sum < sums; sum++) {
      if (amx) {
        x.tile(AmxGenerator.multiply(precision), sum, 4 + sum / 2, 6 + sum % 2);
      } else if (set.usesWinograd(precision)) {
        x.op(Op.VPADDW, sums + 2, sums, sums + 1); // Two of these stand for three steps.
        x.op(Winograd.dot(precision), sum, sums + 2, sums + 1);
      } else if (set.addsGroups(precision)) {
        x.op(Op.VPMADDUBSW, sums + 2, sums, sums + 1); // With no widening at all.
        x.op(Op.VPADDW, sum, sum, sums + 2);
      } else {
        TileGenerator.multiplyAdd(x, set, precision, sum, sums, sums + 1, sums + 2);
      }
    }
    x.countDown(RCX, top);
    if (amx) {
      x.tile(Op.TILERELEASE, 0, 0, 0);
    }
    NativeFunction loop = x.finish().load();
    double operations =
        (set.usesWinograd(precision) ? 3.0 : 2.0)
            * STEPS
            * sums
            * (amx ? 16 * 16 * 16 : set.lanes)
            * TileShape.depthOfStep(precision);
    return () -> {
      loop.call(0, 0, 0);
      return operations;
    };
  }

  /** AMX multiplies zeros faster than other numbers, so its operands are random. */
  private static void loadOperands(Assembler x) {
    SplittableRandom random = new SplittableRandom(1);
    for (int tile = 4; tile < 8; tile++) {
      for (int row = 0; row < 16; row++) {
        // Pairs of bf16 numbers below 2, of either sign. The last constant lies first.
        x.lea(RAX, x.constant(random.ints(16).map(i -> (i & 0x83FF_83FF) | 0x3C00_3C00).toArray()));
      }
      x.move(RCX, 64);
      x.tile(Op.TILELOADD, tile, RAX.at(RCX, 1));
    }
  }
}
