package dev.stemma.kernels.internal.cuda;

import dev.stemma.kernels.DeviceCase;
import dev.stemma.kernels.DeviceCases;
import dev.stemma.tensor.DeviceOptions.Precision;
import java.util.stream.Stream;

/** How far the CUDA device may be from the reference, in the terms of {@link DeviceCase#check}. */
public final class Tolerances {
  /** Rounding both factors to 8 bits moves a term by up to 2⁻⁷, and sums of terms cancel. */
  private static final double PRODUCT = 3e-2;

  /** Three rounded products in a row, with the difference dP - expected between them. */
  private static final double ATTENTION_GRADIENT = 8e-2;

  private Tolerances() {}

  public static double of(DeviceCase each, Precision precision) {
    if (precision == Precision.FP32 || !dependsOnPrecision(each)) {
      return DeviceCases.FP32_TOLERANCE;
    }
    return each.name().startsWith("attentionBackward") ? ATTENTION_GRADIENT : PRODUCT;
  }

  static boolean dependsOnPrecision(DeviceCase each) {
    return Stream.of("matmul", "linear", "attention", "pairwiseDots")
        .anyMatch(each.name()::startsWith);
  }
}
