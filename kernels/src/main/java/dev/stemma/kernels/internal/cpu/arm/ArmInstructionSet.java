package dev.stemma.kernels.internal.cpu.arm;

import dev.stemma.kernels.internal.cpu.MicroKernel;
import dev.stemma.kernels.internal.cpu.NativeFunction;
import dev.stemma.kernels.internal.cpu.generated.MachineCode;
import dev.stemma.kernels.internal.cpu.generated.Target;
import dev.stemma.kernels.internal.cpu.generated.TileShape;
import dev.stemma.kernels.internal.cpu.loop.Loop;
import dev.stemma.kernels.internal.cpu.loop.Routine;
import dev.stemma.tensor.DeviceOptions.Precision;
import java.util.function.DoubleSupplier;
import org.jspecify.annotations.Nullable;

/** The instructions that kernels are generated for. Each has those of the ones before it. */
enum ArmInstructionSet implements Target {
  /** Every AArch64 processor: Cortex-A72 and Graviton 1. */
  NEON,
  /** With {@code sdot}: Neoverse N1, Graviton 2 and Apple's M1. */
  NEON_DOTPROD,
  /** With {@code smmla}. */
  NEON_I8MM,
  /** With {@code bfmmla}: Neoverse V1 and N2, Graviton 3 and Apple's M2. */
  NEON_BF16;

  private static final int PEAK_STEPS = 4_096;

  @Override
  public @Nullable ArmInstructionSet base() {
    return switch (this) {
      case NEON -> null;
      case NEON_DOTPROD -> NEON;
      case NEON_I8MM -> NEON_DOTPROD;
      case NEON_BF16 -> NEON_I8MM;
    };
  }

  @Override
  public boolean multiplies(Precision precision) {
    return switch (precision) {
      case BF16 -> this == NEON_BF16;
      case INT8, INT7 -> this != NEON;
      case INT16 -> false; // Its instructions do no more than fmla.
      case FP32, AUTO -> true;
    };
  }

  /** The instruction of a product in a precision that this set multiplies in. */
  ArmOp multiply(Precision precision) {
    return switch (precision) {
      case BF16 -> ArmOp.BFMMLA;
      case INT8 -> this == NEON_DOTPROD ? ArmOp.SDOT_FIRST : ArmOp.SMMLA;
      default -> ArmOp.FMLA_FIRST;
    };
  }

  @Override
  public int stepsTogether(Precision precision) {
    return multiply(precision) == ArmOp.BFMMLA || multiply(precision) == ArmOp.SMMLA ? 2 : 1;
  }

  /** Apple's cores are reported to issue {@code bfmmla} too seldom to gain by it. */
  @Override
  public boolean gainsBy(Precision precision) {
    return multiplies(precision) && !ArmProcessor.isApples();
  }

  @Override
  public int lanes() {
    return ArmAssembler.LANES;
  }

  @Override
  public int tileVectors() {
    return 4;
  }

  @Override
  public MachineCode loop(Loop loop) {
    return ArmLoopGenerator.generate(loop);
  }

  @Override
  public MachineCode tile(TileShape shape) {
    return new ArmTileGenerator(this, shape).generate();
  }

  @Override
  public MachineCode transposition() {
    return ArmLayoutGenerator.transposition();
  }

  @Override
  public MachineCode outlierSearch() {
    return ArmLayoutGenerator.outlierSearch(stepsTogether(Precision.INT8));
  }

  @Override
  public @Nullable Routine arrangement(Precision precision) {
    return stepsTogether(precision) == 1
        ? null
        : ArmLayoutGenerator.interleaving(tileVectors()).load();
  }

  @Override
  public DoubleSupplier peak(Precision precision) {
    int sums = MicroKernel.ROWS * tileVectors();
    ArmAssembler x = new ArmAssembler(0);
    for (int i = 0; i < sums + 2; i++) {
      x.constant(i, Float.floatToRawIntBits(0.3f));
    }
    x.set(0, PEAK_STEPS);
    int top = x.here();
    for (int sum = 0; sum < sums; sum++) {
      x.op(multiply(precision), sum, sums, sums + 1);
    }
    x.countDown(0, 1, top);
    NativeFunction loop = x.finish().load();
    double operations =
        2.0
            * PEAK_STEPS
            * sums
            * lanes()
            * stepsTogether(precision)
            * TileShape.depthOfStep(precision);
    return () -> {
      loop.call(0, 0, 0);
      return operations;
    };
  }

  @Override
  public String toString() {
    return name().replace('_', '-');
  }
}
