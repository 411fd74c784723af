package dev.stemma.bench.suites;

import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Binary;
import dev.stemma.tensor.spi.Unary;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The three products that training takes of each weight, and the fused forward one. */
record ProductCases(Shapes shapes) {
  /** Each of a layer's four weights. */
  List<Case> ofLayer() {
    int hidden = shapes.hidden();
    return Stream.of(
            ofWeight(hidden, 3 * hidden),
            ofWeight(hidden, hidden),
            ofWeight(hidden, shapes.inner()),
            ofWeight(shapes.inner(), hidden))
        .flatMap(List::stream)
        .toList();
  }

  /** The feed-forward block's first weight. */
  List<Case> ofOneWeight() {
    List<Case> cases = new ArrayList<>(ofWeight(shapes.hidden(), shapes.inner()));
    cases.add(Case.arithmetic("linear with GELU, for training", f -> linear(f, false)));
    cases.add(Case.arithmetic("linear with GELU, packed weight", f -> linear(f, true)));
    return cases;
  }

  private List<Case> ofWeight(int in, int out) {
    int rows = shapes.pieceCount();
    return List.of(
        matmul("x · Wᵀ", rows, in, out, false, true),
        matmul("dY · W", rows, out, in, false, false),
        matmul("dYᵀ · x", out, rows, in, true, false));
  }

  /** A transposed a is a weight's gradient, which is added to. */
  private static Case matmul(
      String role, int m, int k, int n, boolean transposeA, boolean transposeB) {
    return Case.arithmetic(
        "matmul %s, %s × %s × %s".formatted(role, m, k, n),
        f -> {
          Tensor a = transposeA ? f.input(k, m) : f.input(m, k);
          Tensor b = transposeB ? f.input(n, k) : f.input(k, n);
          Tensor c = f.output(m, n);
          f.countFlops(2.0 * m * k * n);
          return () -> f.device.matmul(a, transposeA, b, transposeB, c, transposeA);
        });
  }

  private Runnable linear(Fixture f, boolean packed) {
    Tensor x = f.input(shapes.pieceCount(), shapes.hidden());
    Tensor plain = f.input(shapes.inner(), shapes.hidden());
    // Keeps GELU's argument near 1, as in a real layer.
    f.device.binary(Binary.MULTIPLY, plain, f.scope.filled(4f / shapes.hidden(), 1), plain);
    Tensor weight = packed ? f.device.pack(f.scope, plain) : plain;
    Tensor bias = f.input(shapes.inner());
    Tensor y = f.output(x.rows(), shapes.inner());
    Tensor preactivation = packed ? null : f.output(y.shape());
    f.countFlops(2.0 * x.rows() * shapes.hidden() * shapes.inner());
    return () -> f.device.linear(x, weight, bias, Unary.GELU, preactivation, y);
  }
}
