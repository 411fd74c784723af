package dev.stemma.kernels.internal.cuda;

import dev.stemma.tensor.DeviceOptions.Precision;
import dev.stemma.tensor.ElementType;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Backend;
import dev.stemma.tensor.spi.DeviceProvider.Unavailable;
import dev.stemma.tensor.spi.Strided;
import java.util.Arrays;

/**
 * Tries a device's matrix product in each of its three forms, on numbers that leave no rounding.
 */
final class ProductCheck {
  private static final int M = 5;
  private static final int N = 9;
  private static final int DEPTH = 18;

  private static final String WRONG = "a trial product came out wrong";

  private ProductCheck() {}

  static void run(Backend device, Precision precision) throws Unavailable {
    // In fp32 the elements of A have 15 bits, of which TF32 would keep 11.
    float fraction = precision == Precision.FP32 ? 0x1p-12f : 0;
    float[] a = new float[M * DEPTH];
    float[] b = new float[DEPTH * N];
    float[] expected = new float[M * N];
    for (int i = 0; i < a.length; i++) {
      a[i] = i % 7 + fraction;
    }
    for (int i = 0; i < b.length; i++) {
      b[i] = i % 5 - 1;
    }
    for (int element = 0; element < expected.length; element++) {
      for (int k = 0; k < DEPTH; k++) {
        expected[element] += 3 * a[element / N * DEPTH + k] * b[k * N + element % N];
      }
    }
    try (Scope scope = device.scope()) {
      Tensor left = scope.of(a, M, DEPTH);
      Tensor right = scope.of(b, DEPTH, N);
      Tensor sum = scope.filled(Float.NaN, M, N);
      device.matmul(left, false, right, false, sum, false);
      device.matmul(transposed(device, scope, left), true, right, false, sum, true);
      device.matmul(left, false, transposed(device, scope, right), true, sum, true);
      if (!Arrays.equals(sum.toArray(), expected)) {
        throw new Unavailable(WRONG);
      }
      if (precision == Precision.BF16) {
        requireBf16Result(device, scope, left, Arrays.copyOf(b, 8 * DEPTH));
      }
    }
  }

  /** The result in bf16 is the one in fp32, which has been found right, rounded. */
  private static void requireBf16Result(Backend device, Scope scope, Tensor left, float[] b)
      throws Unavailable {
    Tensor right = scope.of(b, 8, DEPTH);
    Tensor exact = scope.empty(M, 8);
    Tensor actual = scope.allocate(ElementType.BF16, M, 8);
    Tensor expected = scope.allocate(ElementType.BF16, M, 8);
    device.matmul(left, false, right, true, exact, false);
    device.matmul(left, false, right, true, actual, false);
    expected.set(exact.toArray());
    if (!Arrays.equals(actual.toArray(), expected.toArray())) {
      throw new Unavailable(WRONG);
    }
  }

  private static Tensor transposed(Backend device, Scope scope, Tensor x) {
    Tensor y = scope.empty(x.columns(), x.rows());
    device.copy(
        Strided.columnsOf(x, 0), Strided.columnsOf(y, 0).transposed(), x.rows(), x.columns());
    return y;
  }
}
