package dev.stemma.kernels.internal.cpu;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stemma.kernels.internal.cpu.loop.KernelFailure;
import dev.stemma.kernels.internal.cpu.portable.PortableKernels;
import dev.stemma.kernels.internal.cpu.x86.InstructionSet;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class KernelChoiceTest {
  @Test
  void aSetThatFailsItsTrialGivesWayToItsBaseAndSaysWhy() {
    Kernels working = new PortableKernels();
    List<String> warnings = new ArrayList<>();
    Kernels chosen =
        KernelChoice.firstWorking(
            InstructionSet.AVX512,
            set -> {
              if (set == InstructionSet.AVX512) {
                throw new KernelFailure("it is broken");
              }
              return working;
            },
            warnings::add);
    assertThat(chosen).isSameAs(working);
    assertThat(warnings).containsExactly("Not using AVX512: it is broken.");
  }
}
