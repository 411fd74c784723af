package dev.stemma.kernels.internal.cpu;

import dev.stemma.kernels.internal.cpu.generated.GeneratedKernels;
import dev.stemma.kernels.internal.cpu.portable.PortableKernels;
import dev.stemma.tensor.DeviceOptions.Precision;
import java.util.List;

/** Each implementation of the kernels that this machine can run, made once. */
final class TestKernels {
  private static final List<Kernels> GENERATED = generate();

  private TestKernels() {}

  /** Empty where only the Vector API runs. */
  static List<Kernels> generated() {
    return GENERATED;
  }

  /** All but plain NEON's. */
  static List<Kernels> withInt8() {
    return GENERATED.stream().filter(kernels -> kernels.bytes() != null).toList();
  }

  static CpuDevice fastest(int threads, Precision precision) {
    return new CpuDevice(
        GENERATED.isEmpty() ? new PortableKernels() : GENERATED.getLast(), threads, precision);
  }

  private static List<Kernels> generate() {
    return KernelChoice.targets().stream()
        .<Kernels>map(
            set ->
                new GeneratedKernels(
                    set,
                    warning -> {
                      throw new AssertionError(warning);
                    }))
        .toList();
  }
}
