package dev.stemma.kernels.internal.cpu.x86;

import static dev.stemma.kernels.internal.cpu.x86.Register.RAX;
import static dev.stemma.kernels.internal.cpu.x86.Register.RBX;
import static dev.stemma.kernels.internal.cpu.x86.Register.RCX;
import static dev.stemma.kernels.internal.cpu.x86.Register.RDI;
import static dev.stemma.kernels.internal.cpu.x86.Register.RDX;

import dev.stemma.kernels.internal.cpu.NativeFunction;
import dev.stemma.kernels.internal.cpu.OperatingSystem;
import dev.stemma.kernels.internal.cpu.generated.MachineCode;
import dev.stemma.kernels.internal.cpu.generated.Target;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** What this processor has, by CPUID, and what its operating system has turned on, by XCR0. */
public final class Processor {
  private static final int SYS_ARCH_PRCTL = 158;
  private static final int ARCH_REQ_XCOMP_PERM = 0x1023;
  private static final int XFEATURE_XTILEDATA = 18;

  /**
   * CPUID's answers, by leaf and subleaf. Each takes a page of code, and a trap in a virtual
   * machine.
   */
  private static final Map<List<Integer>, int[]> ANSWERS = new ConcurrentHashMap<>();

  private Processor() {}

  static boolean isIntels() {
    return ask(0, 0)[1] == 0x756E6547; // "Genu"
  }

  /**
   * Intel's cores have from Skylake on, which brought CLFLUSHOPT, and AMD's from Zen 3, with VAES.
   */
  static boolean hasTwoIntegerMultipliers() {
    return isIntels() ? has(ask(7, 0)[1], 23) : has(ask(7, 0)[2], 9);
  }

  /** With the fastest last. */
  public static List<Target> instructionSets() {
    int[] maker = ask(0, 0);
    List<InstructionSet> sets = new ArrayList<>();
    // FMA, OSXSAVE and AVX.
    if (maker[0] >= 7 && has(ask(1, 0)[2], 12, 27, 28)) {
      int enabled = (int) xgetbv().load().call();
      int[] features = ask(7, 0);
      int later = features[0] >= 1 ? ask(7, 1)[0] : 0;
      for (InstructionSet set : InstructionSet.values()) {
        boolean present =
            switch (set) {
              case AVX2 -> has(features[1], 5) && has(enabled, 1, 2);
              case AVX_VNNI -> has(later, 4);
              case AVX512 -> has(features[1], 16, 17, 30, 31) && has(enabled, 5, 6, 7);
              case AVX512_VNNI -> has(features[2], 11);
              case AVX512_BF16 -> has(later, 5);
              case AMX -> has(features[3], 22, 24, 25) && has(enabled, 17, 18) && requestAmx();
            };
        if (present && (set.base() == null || sets.contains(set.base()))) {
          sets.add(set);
        }
      }
    }
    return List.copyOf(sets);
  }

  /** Linux lets a process use the tile registers only after it has asked. */
  private static boolean requestAmx() {
    return OperatingSystem.CURRENT == OperatingSystem.LINUX
        && NativeFunction.system("syscall")
                .call(SYS_ARCH_PRCTL, ARCH_REQ_XCOMP_PERM, XFEATURE_XTILEDATA)
            == 0;
  }

  private static boolean has(int word, int... bits) {
    for (int bit : bits) {
      if ((word >> bit & 1) == 0) {
        return false;
      }
    }
    return true;
  }

  /** EAX, EBX, ECX and EDX. */
  private static int[] ask(int leaf, int subleaf) {
    return ANSWERS.computeIfAbsent(List.of(leaf, subleaf), _ -> run(leaf, subleaf));
  }

  private static int[] run(int leaf, int subleaf) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment answer = arena.allocate(ValueLayout.JAVA_INT, 4);
      cpuid().load().call(leaf, subleaf, answer.address());
      return answer.toArray(ValueLayout.JAVA_INT);
    }
  }

  private static MachineCode cpuid() {
    Assembler x = new Assembler(0);
    x.load(RAX, x.argument(0));
    x.load(RCX, x.argument(1));
    x.load(RDI, x.argument(2));
    x.bytes(0x0F, 0xA2);
    Register[] answer = {RAX, RBX, RCX, RDX};
    for (int i = 0; i < answer.length; i++) {
      x.storeInt(RDI.at(i * Integer.BYTES), answer[i]);
    }
    return x.finish();
  }

  private static MachineCode xgetbv() {
    Assembler x = new Assembler(0);
    x.move(RCX, 0);
    x.bytes(0x0F, 0x01, 0xD0);
    return x.finish();
  }
}
