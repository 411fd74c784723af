package dev.stemma.kernels.internal.cpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.stemma.kernels.DeviceCase;
import dev.stemma.kernels.DeviceCases;
import dev.stemma.kernels.RoundedProducts;
import dev.stemma.tensor.DeviceOptions.Precision;
import dev.stemma.tensor.Formula;
import dev.stemma.tensor.Offsets;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.internal.Series;
import dev.stemma.tensor.spi.AttentionInputs;
import dev.stemma.tensor.spi.Backend;
import dev.stemma.tensor.spi.Dropout;
import dev.stemma.tensor.spi.Strided;
import dev.stemma.tensor.spi.Unary;
import dev.stemma.tensor.spi.View;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Products in 16 and 8 bits, on each instruction set that this processor has. */
class PrecisionTest {
  @ParameterizedTest
  @EnumSource(names = {"BF16", "INT16", "INT8", "INT7"})
  void productsAreNearTheReference(Precision precision) {
    for (Kernels kernels : TestKernels.generated()) {
      List<DeviceCase> cases =
          kernels.equals(TestKernels.generated().getLast())
              ? DeviceCases.all()
              : DeviceCases.small();
      try (Backend device = new CpuDevice(kernels, 2, precision)) {
        Assertions.assertAll(
            kernels.description(),
            RoundedProducts.among(cases, precision).stream()
                .map(c -> () -> c.check(device, RoundedProducts.tolerance(precision))));
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = "AUTO", mode = EnumSource.Mode.EXCLUDE)
  void aRowHasTheSameBitsAloneAsInABatchAndOnAnyThreads(Precision precision) {
    for (Kernels kernels : TestKernels.generated()) {
      float[] x = withOutliers(11, 1801);
      float[] weight = random(70 * 1801, 2);
      float[] batch = linear(kernels, 3, precision, x, weight, 1801);
      float[] alone =
          linear(kernels, 1, precision, Arrays.copyOfRange(x, 4 * 1801, 5 * 1801), weight, 1801);
      assertThat(alone).isEqualTo(Arrays.copyOfRange(batch, 4 * 70, 5 * 70));
    }
  }

  /** A tall batch is shared out by rows, and its two halves by columns. */
  @ParameterizedTest
  @EnumSource(names = "AUTO", mode = EnumSource.Mode.EXCLUDE)
  void aTallBatchHasTheSameBitsAsItsHalves(Precision precision) {
    int depth = 771;
    int columns = 830;
    float[] x = random(602 * depth, 1);
    float[] weight = random(columns * depth, 2);
    for (Kernels kernels : TestKernels.generated()) {
      float[] whole = linear(kernels, 3, precision, x, weight, depth);
      for (int top : new int[] {0, 301}) {
        float[] half = Arrays.copyOfRange(x, top * depth, (top + 301) * depth);
        assertThat(linear(kernels, 3, precision, half, weight, depth))
            .isEqualTo(Arrays.copyOfRange(whole, top * columns, (top + 301) * columns));
      }
    }
  }

  /** One scale from the row's largest number would leave an error of 0.2 here. */
  @Test
  void int8KeepsTheSmallNumbersBesideAnOutlier() {
    int depth = 4096;
    float[] x = random(7 * depth, 1);
    float[] weight = random(20 * depth, 2);
    for (int row = 0; row < 20; row++) {
      x[row % 7 * depth + 589] = row % 2 == 0 ? 30 : -30;
      weight[row * depth + 589] = 0.01f;
    }
    for (Kernels kernels : TestKernels.withInt8()) {
      assertThat(
              relativeError(
                  linear(kernels, 1, Precision.INT8, x, weight, depth),
                  linear(kernels, 1, Precision.FP32, x, weight, depth)))
          .as(kernels.description())
          .isBetween(1e-4, 0.06);
    }
  }

  @Test
  void int8ClipsNoOutlier() {
    float[] x = withOutliers(13, 515);
    float[] weight = random(33 * 515, 2);
    for (Kernels kernels : TestKernels.withInt8()) {
      assertThat(
              relativeError(
                  linear(kernels, 1, Precision.INT8, x, weight, 515),
                  linear(kernels, 1, Precision.FP32, x, weight, 515)))
          .isBetween(1e-4, 0.03);
    }
  }

  /**
   * Whole numbers with a scale of 1 lose nothing, so any sum that wrapped round in 16 bits would
   * show. The weights are as large as can be, and 16 digits add up to just under or over 258.
   */
  @Test
  void int8IsExactAtTheLimitOfSumsInSixteenBits() {
    int depth = 83;
    Random random = new Random(1);
    float[] x = new float[40 * depth];
    float[] weight = new float[19 * depth];
    for (int i = 0; i < x.length; i++) {
      int row = i / depth;
      int magnitude = row < 12 ? 16 : row < 24 ? 16 + i % depth % 4 / 3 : random.nextInt(64);
      x[i] = (i % depth >= 80 ? 63 : magnitude) * (row % 2 == 0 ? 1 : -1);
    }
    for (int i = 0; i < weight.length; i++) {
      weight[i] = i / depth == 0 || (i / depth > 1 && random.nextBoolean()) ? 127 : -127;
    }
    for (Kernels kernels : withoutVnni()) {
      assertThat(linear(kernels, 1, Precision.INT8, x, weight, depth))
          .isEqualTo(linear(kernels, 1, Precision.FP32, x, weight, depth));
    }
  }

  /** Each row begins with large neighbours, and the rest brings its scale to all but exactly 1. */
  @Test
  void int8IsExactForAnyTwoDigitsSideBySide() {
    int depth = 2048;
    Random random = new Random(1);
    float[] x = new float[200 * depth];
    float[] weight = new float[19 * depth];
    double squares = 0;
    for (int i = 0; i < x.length; i++) {
      int k = i % depth;
      squares = k == 0 ? 18 * 18 * depth : squares - x[i - 1] * x[i - 1];
      x[i] = k < 12 ? random.nextInt(401) - 200 : (int) Math.sqrt(squares / (depth - k));
    }
    for (int i = 0; i < weight.length; i++) {
      weight[i] = i % depth < 1 + i / depth ? 127 : random.nextInt(101) - 50;
    }
    for (Kernels kernels : withoutVnni()) {
      assertThat(linear(kernels, 1, Precision.INT8, x, weight, depth))
          .containsExactly(linear(kernels, 1, Precision.FP32, x, weight, depth), within(20f));
    }
  }

  /**
   * Winograd's sums would wrap round if both operands were too large, as these nearly are. Each
   * instruction set cuts the digits its own way, and all must give one result.
   */
  @ParameterizedTest
  @ValueSource(ints = {190, 192, 405, 1024})
  void int7IsExactForWholeNumbers(int depth) {
    Random random = new Random(depth);
    float[] x = new float[13 * depth];
    float[] weight = new float[83 * depth];
    for (int i = 0; i < x.length; i++) { // The largest gives the row a scale of 1.
      x[i] = i % depth == i / depth ? 63 : i < 5 * depth ? 63 : random.nextInt(127) - 63;
      x[i] *= random.nextBoolean() ? 1 : -1;
    }
    for (int i = 0; i < weight.length; i++) {
      weight[i] = i % 3 == 0 ? 62 - 124 * random.nextInt(2) : random.nextInt(125) - 62;
    }
    float[] wild = withOutliers(5, depth);
    float[] first = null;
    for (Kernels kernels : TestKernels.withInt8()) {
      assertThat(linear(kernels, 1, Precision.INT7, x, weight, depth))
          .isEqualTo(linear(kernels, 1, Precision.FP32, x, weight, depth));
      float[] y = linear(kernels, 1, Precision.INT7, wild, weight, depth);
      assertThat(relativeError(y, linear(kernels, 1, Precision.FP32, wild, weight, depth)))
          .isLessThan(0.03);
      first = first == null ? y : first;
      assertThat(relativeError(y, first)).as(kernels.description()).isLessThan(1e-5);
    }
  }

  private static List<Kernels> withoutVnni() {
    return TestKernels.withInt8().stream()
        .filter(kernels -> kernels.description().matches("AVX(2|512) .*"))
        .toList();
  }

  @ParameterizedTest
  @EnumSource(names = {"INT16", "INT8", "INT7"})
  void integersKeepZerosAndHideNoBrokenNumber(Precision precision) {
    float[] x = new float[4 * 40];
    x[40 + 3] = Float.NaN;
    x[80 + 39] = Float.NEGATIVE_INFINITY;
    x[120] = Float.MIN_VALUE;
    for (Kernels kernels : TestKernels.withInt8()) {
      float[] y = linear(kernels, 1, precision, x, random(40, 2), 40);
      assertThat(y[0]).isZero();
      assertThat(y[1]).isNaN();
      assertThat(Float.isFinite(y[2])).isFalse();
      assertThat(y[3]).isCloseTo(0, within(1e-30f));
    }
  }

  /** Parallel lines give the greatest sum, and a line of one number the greatest level. */
  @Test
  void int16HoldsLinesOfAnySizeInEachFormOfProduct() {
    int n = 37;
    int depth = 1601;
    float[] lines = withOutliers(n, depth);
    Arrays.fill(lines, depth + 1, 3 * depth, 0);
    for (int i = 0; i < lines.length; i++) {
      lines[i] *= (float) Math.pow(10, i / depth % 25 - 12);
    }
    for (Kernels kernels : TestKernels.generated()) {
      try (Backend device = new CpuDevice(kernels, 2, Precision.INT16);
          Scope scope = device.scope()) {
        Tensor rows = scope.of(lines, n, depth);
        Tensor columns = scope.empty(depth, n);
        device.copy(
            Strided.columnsOf(rows, 0), Strided.columnsOf(columns, 0).transposed(), n, depth);
        Tensor y = scope.empty(n, n);
        device.withArithmetic(Precision.FP32).matmul(rows, false, columns, false, y, false);
        float[] exact = y.toArray();
        for (String form : List.of("NN", "NT", "TN")) {
          boolean left = form.equals("TN");
          boolean right = form.equals("NT");
          device.matmul(left ? columns : rows, left, right ? rows : columns, right, y, false);
          float[] rounded = y.toArray();
          for (int i = 0; i < exact.length; i++) {
            double norms = Math.sqrt((double) exact[i / n * (n + 1)] * exact[i % n * (n + 1)]);
            assertThat((double) rounded[i]).isCloseTo(exact[i], within(1e-4 * norms));
          }
        }
      }
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void longAttentionInSixteenBitsIsNearTheExactOne(boolean biased) {
    for (Kernels kernels : TestKernels.withInt8()) {
      try (Backend device = new CpuDevice(kernels, 2, Precision.FP32);
          Scope scope = device.scope()) {
        Offsets lengths = Offsets.of(scope, 131, 5, 97);
        Tensor qkv = scope.of(random(233 * 120, 1), 233, 120);
        float[] bias = random(233 * 2 * 131, 2);
        for (int i = 0; i < bias.length; i++) {
          bias[i] = i % 7 == 3 ? Backend.MASKED : 8 * bias[i] - 100;
        }
        var inputs =
            new AttentionInputs(
                Strided.columnsOf(qkv, 0),
                Strided.columnsOf(qkv, 40),
                Strided.columnsOf(qkv, 80),
                2,
                20,
                lengths,
                lengths,
                4,
                131,
                131,
                biased ? scope.of(bias, 233, 2, 131) : null,
                null,
                Dropout.NONE);
        Tensor y = scope.empty(233, 40);
        device.attention(inputs, null, y, scope.empty(233, 2));
        float[] exact = y.toArray();
        device.withArithmetic(Precision.INT8).attention(inputs, null, y, scope.empty(233, 2));
        assertThat(relativeError(y.toArray(), exact))
            .as(kernels.description())
            .isBetween(kernels.fastestShallow() == Precision.FP32 ? 0 : 1e-6, 0.01);
      }
    }
  }

  @Test
  void theGeluOfInt8IsNearTheExactOneEverywhere() {
    float[] x = new float[4001];
    for (int i = 0; i < x.length; i++) {
      x[i] = (float) Math.sinh((i - 2000) / 150.0);
    }
    try (Backend device = TestKernels.fastest(1, Precision.FP32);
        Scope scope = device.scope()) {
      Tensor exact = scope.of(x, x.length);
      Tensor coarse = scope.empty(x.length);
      device.map(Formula.of("coarse gelu", Series::coarseGelu), View.of(coarse), View.of(exact));
      device.unary(Unary.GELU, exact, exact);
      assertThat(coarse.toArray()).containsExactly(exact.toArray(), within(2e-4f));
    }
  }

  @Test
  void autoIsFp32UntilAJobAsksForMore() {
    try (Backend device = TestKernels.fastest(1, Precision.AUTO);
        Scope scope = device.scope()) {
      Tensor x = scope.filled(1 + 0x1p-10f, 1, 1);
      Tensor y = scope.empty(1, 1);
      Tensor one = scope.filled(1, 1, 1);
      device.withArithmetic(Precision.BF16).matmul(x, false, one, false, y, false);
      boolean hasBf16 =
          TestKernels.generated().stream()
              .anyMatch(kernels -> kernels.pairs(Precision.BF16) != null);
      assertThat(y.item()).isEqualTo(hasBf16 ? 1 : x.item());
      device.matmul(x, false, one, false, y, false);
      assertThat(y.item()).isEqualTo(x.item());
    }
  }

  private static float[] linear(
      Kernels kernels, int threads, Precision precision, float[] x, float[] weight, int depth) {
    try (Backend device = new CpuDevice(kernels, threads, precision);
        Scope scope = device.scope()) {
      Tensor y = scope.empty(x.length / depth, weight.length / depth);
      var packed = device.pack(scope, scope.of(weight, y.columns(), depth));
      device.packedLinear(scope.of(x, y.rows(), depth), packed, null, Unary.IDENTITY, y);
      return y.toArray();
    }
  }

  /** Each row has its own, so a tile's rows disagree on the steps that have any. */
  private static float[] withOutliers(int rows, int depth) {
    float[] x = random(rows * depth, 1);
    for (int row = 0; row < rows; row++) {
      x[row * depth + row * 37] = 40f * (row - 5);
      x[row * depth + depth - 1] *= 25;
    }
    return x;
  }

  private static float[] random(int count, int seed) {
    Random random = new Random(seed);
    float[] values = new float[count];
    for (int i = 0; i < count; i++) {
      values[i] = random.nextFloat() - 0.5f;
    }
    return values;
  }

  private static double relativeError(float[] actual, float[] expected) {
    double errors = 0;
    double squares = 0;
    for (int i = 0; i < actual.length; i++) {
      errors += Math.pow(actual[i] - expected[i], 2);
      squares += Math.pow(expected[i], 2);
    }
    return Math.sqrt(errors / squares);
  }
}
