package dev.stemma.kernels.internal.cpu;

import dev.stemma.kernels.internal.cpu.portable.PortableKernels;
import dev.stemma.kernels.internal.cpu.x86.GeneratedKernels;
import dev.stemma.kernels.internal.cpu.x86.Processor;
import dev.stemma.tensor.DeviceOptions.Precision;
import java.util.List;

/** Each implementation of the kernels that this machine can run, made once. */
final class TestKernels {
  private static final List<Kernels> GENERATED = generate();

  private TestKernels() {}

  /** Empty on Arm. */
  static List<Kernels> generated() {
    return GENERATED;
  }

  static CpuDevice fastest(int threads, Precision precision) {
    return new CpuDevice(
        GENERATED.isEmpty() ? new PortableKernels() : GENERATED.getLast(), threads, precision);
  }

  private static List<Kernels> generate() {
    if (!Processor.runsGeneratedCode()) {
      return List.of();
    }
    Processor processor = Processor.detect();
    return processor.instructionSets().stream()
        .<Kernels>map(
            set ->
                new GeneratedKernels(
                    set,
                    processor.intel(),
                    warning -> {
                      throw new AssertionError(warning);
                    }))
        .toList();
  }
}
