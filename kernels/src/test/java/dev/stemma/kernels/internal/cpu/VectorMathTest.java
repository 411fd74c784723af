package dev.stemma.kernels.internal.cpu;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stemma.tensor.DeviceOptions.Precision;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.internal.reference.ScalarFunctions;
import dev.stemma.tensor.spi.Backend;
import dev.stemma.tensor.spi.Unary;
import java.util.function.DoubleUnaryOperator;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The errors that docs/cpu.md states, against double precision. */
class VectorMathTest {
  private static final int POINTS = 20_000;

  @ParameterizedTest
  @CsvSource({
    // Function, derivative, range, the least magnitude that errors are set against, error.
    "EXP, false, -86.5, 88.7, 0, 3e-7",
    "LOG, false, 1e-3, 4, 1e-30, 3e-7",
    "TANH, false, -10, 10, 0, 4e-7",
    "TANH, false, -0.4, 0.4, 0, 4e-7",
    "SIGMOID, false, -80, 30, 0, 4e-7",
    "GELU, false, -10, 10, 1, 4e-7",
    "GELU, true, -10, 10, 1, 4e-7"
  })
  void errorsStayWithinTheirBounds(
      Unary f, boolean derivative, double low, double high, double floor, double bound) {
    try (Backend device = TestKernels.fastest(1, Precision.FP32);
        Scope scope = device.scope()) {
      float[] x = points(p -> low + p * (high - low));
      Tensor y = scope.filled(1, POINTS);
      if (derivative) {
        device.unaryBackward(f, scope.of(x, POINTS), y, y);
      } else {
        device.unary(f, scope.of(x, POINTS), y);
      }
      DoubleUnaryOperator exact =
          v -> derivative ? ScalarFunctions.derivative(f, v) : ScalarFunctions.apply(f, v);
      assertThat(worstError(x, y.toArray(), exact, floor)).isLessThan(bound);
    }
  }

  private static float[] points(DoubleUnaryOperator ofShare) {
    float[] x = new float[POINTS];
    for (int i = 0; i < POINTS; i++) {
      x[i] = (float) ofShare.applyAsDouble(i / (POINTS - 1.0));
    }
    return x;
  }

  private static double worstError(float[] x, float[] y, DoubleUnaryOperator exact, double floor) {
    double worst = 0;
    for (int i = 0; i < x.length; i++) {
      double expected = exact.applyAsDouble(x[i]);
      worst = Math.max(worst, Math.abs(y[i] - expected) / Math.max(Math.abs(expected), floor));
    }
    return worst;
  }
}
