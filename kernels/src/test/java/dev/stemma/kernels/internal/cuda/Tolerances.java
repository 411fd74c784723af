package dev.stemma.kernels.internal.cuda;

import dev.stemma.kernels.DeviceCase;
import dev.stemma.kernels.DeviceCases;
import dev.stemma.kernels.Operands;
import dev.stemma.tensor.DeviceOptions.Precision;
import dev.stemma.tensor.internal.reference.ReferenceDevice;
import dev.stemma.tensor.spi.Backend;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * What the CUDA device is set against, and how closely, in the terms of {@link DeviceCase#check}.
 */
public final class Tolerances {
  /** Attention rounds values that it has worked out, which can land one bf16 step apart: 0.8%. */
  private static final double ATTENTION = Operands.BF16_STEP;

  private Tolerances() {}

  public static Supplier<Backend> reference(Precision precision) {
    return precision == Precision.FP32 ? ReferenceDevice::new : RoundingReference::new;
  }

  public static double of(DeviceCase each, Precision precision) {
    return precision != Precision.FP32 && each.name().startsWith("attention")
        ? ATTENTION
        : DeviceCases.FP32_TOLERANCE;
  }

  static boolean dependsOnPrecision(DeviceCase each) {
    return Stream.of(
            "matmul", "batchedMatmul", "linear", "packedLinear", "attention", "pairwiseDots")
        .anyMatch(each.name()::startsWith);
  }
}
