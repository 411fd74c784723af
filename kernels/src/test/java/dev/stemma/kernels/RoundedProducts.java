package dev.stemma.kernels;

import dev.stemma.tensor.DeviceOptions.Precision;
import java.util.List;

/** The cases that the CPU device computes in 16 or 8 bits, and how near to fp32 they must come. */
public final class RoundedProducts {
  private RoundedProducts() {}

  public static List<DeviceCase> among(List<DeviceCase> cases, Precision precision) {
    String names =
        precision.isForInference()
            ? "(packedLinear|attention ).*"
            : "(matmul|linear|packedLinear).*";
    return cases.stream().filter(each -> each.name().matches(names)).toList();
  }

  public static double tolerance(Precision precision) {
    return switch (precision) {
      case INT7 -> 12e-2;
      case INT8 -> 6e-2;
      case BF16 -> 3e-2;
      default -> 1e-2;
    };
  }
}
