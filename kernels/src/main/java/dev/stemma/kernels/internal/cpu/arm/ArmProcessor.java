package dev.stemma.kernels.internal.cpu.arm;

import static dev.stemma.kernels.internal.cpu.NativeFunction.system;
import static dev.stemma.kernels.internal.cpu.OperatingSystem.CURRENT;

import dev.stemma.kernels.internal.cpu.OperatingSystem;
import dev.stemma.kernels.internal.cpu.generated.Target;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.List;
import java.util.stream.Stream;

/** What this processor has. Only the operating system may ask it, and each tells in its own way. */
public final class ArmProcessor {
  private static final int AT_HWCAP = 16;
  private static final int AT_HWCAP2 = 26;
  private static final int PF_ARM_V82_DP_INSTRUCTIONS_AVAILABLE = 43;
  private static final int APPLE = 0x61;

  private ArmProcessor() {}

  /** With the fastest last. */
  public static List<Target> instructionSets() {
    return Stream.of(ArmInstructionSet.values())
        .takeWhile(ArmProcessor::has)
        .map(Target.class::cast)
        .toList();
  }

  private static boolean has(ArmInstructionSet set) {
    return switch (set) {
      case NEON -> true;
      case NEON_DOTPROD ->
          CURRENT == OperatingSystem.WINDOWS
              ? (int) system("IsProcessorFeaturePresent").call(PF_ARM_V82_DP_INSTRUCTIONS_AVAILABLE)
                  != 0
              : linuxHas(AT_HWCAP, 20) || macHas("FEAT_DotProd");
      case NEON_I8MM -> linuxHas(AT_HWCAP2, 13) || macHas("FEAT_I8MM");
      case NEON_BF16 -> linuxHas(AT_HWCAP2, 14) || macHas("FEAT_BF16");
    };
  }

  /**
   * Also under Linux, as in a container on a Mac. Bit 11 says that Linux lets us read the maker.
   */
  static boolean isApples() {
    if (!linuxHas(AT_HWCAP, 11)) {
      return CURRENT == OperatingSystem.MAC;
    }
    ArmAssembler x = new ArmAssembler(0);
    x.op(ArmOp.MRS_MIDR, 0, 0);
    return (x.finish().load().call() >> 24 & 0xFF) == APPLE;
  }

  private static boolean linuxHas(int word, int bit) {
    return CURRENT == OperatingSystem.LINUX && (system("getauxval").call(word) >> bit & 1) == 1;
  }

  private static boolean macHas(String feature) {
    if (CURRENT != OperatingSystem.MAC) {
      return false;
    }
    try (Arena arena = Arena.ofConfined()) {
      long name = arena.allocateFrom("hw.optional.arm." + feature).address();
      MemorySegment value = arena.allocate(ValueLayout.JAVA_LONG);
      long size = arena.allocateFrom(ValueLayout.JAVA_LONG, value.byteSize()).address();
      return (int) system("sysctlbyname").call(name, value.address(), size, 0, 0) == 0
          && value.get(ValueLayout.JAVA_LONG, 0) != 0;
    }
  }
}
