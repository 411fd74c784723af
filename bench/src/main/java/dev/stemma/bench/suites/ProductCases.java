package dev.stemma.bench.suites;

import dev.stemma.tensor.DeviceOptions.Precision;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.internal.reference.ReferenceDevice;
import dev.stemma.tensor.spi.Binary;
import dev.stemma.tensor.spi.Unary;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.IntToDoubleFunction;

/** The three products that training takes of each weight, and the one of inference. */
record ProductCases(CaseShapes shapes) {
  /** The reference device would take minutes, so this many elements are computed again. */
  private static final int CHECKED = 200;

  /** Each of a layer's four weights. In int8 there is no training. */
  List<Case> ofLayer(Precision precision) {
    int hidden = shapes.hidden();
    int[][] weights = {
      {hidden, 3 * hidden}, {hidden, hidden}, {hidden, shapes.inner()}, {shapes.inner(), hidden}
    };
    List<Case> cases = new ArrayList<>();
    for (int[] weight : weights) {
      if (!precision.isForInference()) {
        cases.addAll(ofWeight(weight[0], weight[1]));
      }
      cases.add(
          Case.arithmetic(
              "linear x · Wᵀ, packed, %s × %s × %s"
                  .formatted(shapes.pieceCount(), weight[0], weight[1]),
              f -> linear(f, weight[0], weight[1], Unary.IDENTITY, true)));
    }
    return cases;
  }

  /** The feed-forward block's first weight. */
  List<Case> ofOneWeight() {
    int in = shapes.hidden();
    int out = shapes.inner();
    List<Case> cases = new ArrayList<>(ofWeight(in, out));
    cases.add(
        Case.arithmetic(
            "linear with GELU, for training", f -> linear(f, in, out, Unary.GELU, false)));
    cases.add(Case.arithmetic("packedLinear with GELU", f -> linear(f, in, out, Unary.GELU, true)));
    cases.add(Case.arithmetic("batchedMatmul, 24 of 64 × 64 × 64", ProductCases::batched));
    return cases;
  }

  private static Runnable batched(Fixture f) {
    Tensor a = f.input(24, 64, 64);
    Tensor b = f.input(24, 64, 64);
    Tensor c = f.output(24, 64, 64);
    f.countFlops(2.0 * c.size() * 64);
    return () -> f.device.batchedMatmul(a, false, b, true, c, false);
  }

  private List<Case> ofWeight(int in, int out) {
    int rows = shapes.pieceCount();
    return List.of(
        matmul("x · Wᵀ", rows, in, out, false, true),
        matmul("dY · W", rows, out, in, false, false),
        matmul("dYᵀ · x", out, rows, in, true, false));
  }

  private static Case matmul(
      String role, int m, int k, int n, boolean transposeA, boolean transposeB) {
    return Case.arithmetic(
        "matmul %s, %s × %s × %s".formatted(role, m, k, n),
        f -> matmul(f, m, k, n, transposeA, transposeB));
  }

  /** A transposed a is a weight's gradient, which is added to. */
  static Runnable matmul(Fixture f, int m, int k, int n, boolean transposeA, boolean transposeB) {
    Tensor a = transposeA ? f.input(k, m) : f.input(m, k);
    Tensor b = transposeB ? f.input(n, k) : f.input(k, n);
    Tensor c = f.output(m, n);
    float[] before = transposeA ? c.toArray() : new float[m * n];
    f.countFlops(2.0 * m * k * n);
    f.checkWith(
        () -> {
          Factors factors = new Factors(a.toArray(), transposeA, b.toArray(), transposeB, m, k, n);
          requireSample(f, c.toArray(), i -> before[i] + factors.product(i));
        });
    return () -> f.device.matmul(a, transposeA, b, transposeB, c, transposeA);
  }

  private Runnable linear(Fixture f, int in, int out, Unary activation, boolean packed) {
    Tensor x = f.input(shapes.pieceCount(), in);
    Tensor plain = f.input(out, in);
    // Keeps GELU's argument near 1, as in a real layer.
    f.device.binary(Binary.MULTIPLY, plain, f.scope.filled(4f / in, 1), plain);
    var weight = packed ? f.device.pack(f.scope, plain) : null;
    Tensor bias = f.input(out);
    Tensor y = f.output(x.rows(), out);
    Tensor preactivation = packed ? null : f.output(y.shape());
    f.countFlops(2.0 * x.rows() * in * out);
    f.checkWith(
        () -> {
          Factors factors =
              new Factors(x.toArray(), false, plain.toArray(), true, x.rows(), in, out);
          float[] biases = bias.toArray();
          requireSample(
              f, y.toArray(), i -> onReference(activation, biases[i % out] + factors.product(i)));
        });
    return weight == null
        ? () -> f.device.linear(x, plain, bias, activation, preactivation, y)
        : () -> f.device.packedLinear(x, weight, bias, activation, y);
  }

  private static double onReference(Unary f, double x) {
    try (ReferenceDevice device = new ReferenceDevice();
        Scope scope = device.lastingScope()) {
      Tensor y = scope.filled((float) x, 1);
      device.unary(f, y, y);
      return y.item();
    }
  }

  static void requireSample(Fixture f, float[] actual, IntToDoubleFunction expected) {
    new Random(1)
        .ints(CHECKED, 0, actual.length)
        .forEach(i -> f.requireNear(actual[i], expected.applyAsDouble(i), 1));
  }

  /** a [m, k] and b [k, n], each perhaps stored transposed. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Factors(
      float[] a, boolean transposeA, float[] b, boolean transposeB, int m, int k, int n) {
    double product(int element) {
      int i = element / n;
      int j = element % n;
      double sum = 0;
      for (int d = 0; d < k; d++) {
        sum +=
            (double) a[transposeA ? d * m + i : i * k + d] * b[transposeB ? j * k + d : d * n + j];
      }
      return sum;
    }
  }
}
