package dev.stemma.kernels.internal.cpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stemma.kernels.internal.cpu.generated.GeneratedKernels;
import dev.stemma.kernels.internal.cpu.generated.Target;
import dev.stemma.kernels.internal.cpu.portable.PortableKernels;
import dev.stemma.kernels.internal.cuda.EmulatedCuda;
import dev.stemma.tensor.DeviceOptions.Precision;
import dev.stemma.tensor.Expression;
import dev.stemma.tensor.Formula;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.internal.reference.ReferenceDevice;
import dev.stemma.tensor.spi.Backend;
import dev.stemma.tensor.spi.Unary;
import dev.stemma.tensor.spi.View;
import java.util.ArrayList;
import java.util.List;
import java.util.function.DoubleUnaryOperator;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The errors that docs/cpu.md states, against the JDK's doubles, and equal bits on all targets. */
class FormulaTest {
  private static final int POINTS = 20_000;
  private static final float INFINITY = Float.POSITIVE_INFINITY;
  private static final float[] SPECIAL = {
    0, 1, -1, 0.5f, -2.5f, 3, 8_388_609, -1e30f, 1e-40f, 3e38f, INFINITY, -INFINITY, Float.NaN
  };

  private static final Formula SIN = Formula.of("sin", Expression::sin);
  private static final Formula COS = Formula.of("cos", Expression::cos);
  private static final Formula POW = Formula.of("pow", Expression::pow);
  private static final Formula LOG1P = Formula.of("log1p", Expression::log1p);
  private static final Formula FLOOR = Formula.of("floor", Expression::floor);

  /** Errors are set against the exact magnitude, or the floor if that is greater. */
  record Bound(
      Formula f, DoubleUnaryOperator exact, double low, double high, double floor, double error) {}

  static Stream<Bound> bounds() {
    Formula geluSlope =
        Formula.of("gelu's slope", x -> Unary.GELU.gradient().apply(List.of(Expression.of(1), x)));
    return Stream.of(
        new Bound(Unary.EXP.formula(), Math::exp, -86.5, 88.7, 0, 3e-7),
        new Bound(Unary.LOG.formula(), Math::log, 1e-3, 4, 1e-30, 3e-7),
        new Bound(Unary.LOG.formula(), Math::log, 1e-44, 1e-36, 0, 3e-7),
        new Bound(Unary.LOG.formula(), Math::log, 4, 3e38, 0, 3e-7),
        new Bound(LOG1P, Math::log1p, -0.99, 3, 1e-30, 4e-7),
        new Bound(LOG1P, Math::log1p, -1e-6, 1e-6, 1e-30, 4e-7),
        new Bound(Unary.TANH.formula(), Math::tanh, -10, 10, 0, 4e-7),
        new Bound(Unary.TANH.formula(), Math::tanh, -0.4, 0.4, 0, 4e-7),
        new Bound(Unary.SIGMOID.formula(), x -> 1 / (1 + Math.exp(-x)), -80, 30, 0, 4e-7),
        new Bound(Unary.GELU.formula(), x -> x * normalBelow(x), -10, 10, 1, 4e-7),
        new Bound(geluSlope, x -> normalBelow(x) + x * density(x), -10, 10, 1, 4e-7),
        new Bound(SIN, Math::sin, -10, 10, 1e-6, 3e-7),
        new Bound(SIN, Math::sin, -1e7, 1e7, 1, 3e-7),
        new Bound(COS, Math::cos, -1e7, 1e7, 1, 3e-7),
        new Bound(POW.with(1.7f), x -> Math.pow(x, 1.7f), 0.01, 100, 0, 1e-6),
        new Bound(POW.with(-5), x -> Math.pow(x, -5), -100, -0.01, 0, 4e-6),
        new Bound(FLOOR, Math::floor, -1e7, 1e7, 1, 1e-30));
  }

  @ParameterizedTest
  @MethodSource("bounds")
  void errorsStayWithinTheirBounds(Bound bound) {
    float[] x = points(POINTS, bound.low, bound.high);
    try (Backend device = TestKernels.fastest(1, Precision.FP32)) {
      float[] y = map(device, bound.f, x);
      double worst = 0;
      for (int i = 0; i < x.length; i++) {
        double exact = bound.exact.applyAsDouble(x[i]);
        worst = Math.max(worst, Math.abs(y[i] - exact) / Math.max(Math.abs(exact), bound.floor));
      }
      assertThat(worst).isLessThan(bound.error);
    }
  }

  @Test
  void specialArgumentsGiveWhatTheJdkGives() {
    try (Backend device = TestKernels.fastest(1, Precision.FP32)) {
      assertNear(device, Unary.LOG.formula(), Math::log, SPECIAL);
      assertNear(device, LOG1P, Math::log1p, SPECIAL);
      assertNear(device, Unary.EXP.formula(), Math::exp, SPECIAL);
      assertNear(device, Unary.TANH.formula(), Math::tanh, SPECIAL);
      assertNear(device, FLOOR, Math::floor, SPECIAL);
      assertNear(device, SIN, Math::sin, 0, INFINITY, Float.NaN);
      assertThat(map(device, COS, 1e20f, -3e38f, 7e15f))
          .satisfies(
              y -> IntStream.range(0, y.length).forEach(i -> assertThat(y[i]).isBetween(-1f, 1f)));
      for (float p : new float[] {0, 2, 3, -1, -2, 0.5f, -0.5f}) {
        assertNear(
            device,
            POW.with(p),
            x -> Math.pow(x, p),
            0,
            1,
            -1,
            0.5f,
            -2.5f,
            3,
            INFINITY,
            Float.NaN);
      }
    }
  }

  @Test
  void everyTargetGivesTheReferencesBits() {
    List<Formula> formulas =
        new ArrayList<>(List.of(SIN, LOG1P, FLOOR, POW.with(3), POW.with(1.5f)));
    Stream.of(Unary.GELU, Unary.TANH, Unary.SILU).forEach(f -> formulas.add(f.formula()));
    formulas.add(Formula.of("maximum", x -> x.maximum(x.mul(x)).minimum(2)));
    float[] x = points(70, -9, 9);
    System.arraycopy(SPECIAL, 0, x, 0, SPECIAL.length);
    List<Backend> devices = new ArrayList<>(List.of(new EmulatedCuda(Precision.FP32).device()));
    Stream.concat(TestKernels.generated().stream(), Stream.of(new PortableKernels()))
        .forEach(kernels -> devices.add(new CpuDevice(kernels, 1, Precision.FP32)));
    try (Backend reference = new ReferenceDevice()) {
      for (Backend device : devices) {
        try (device) {
          formulas.forEach(
              f ->
                  assertThat(map(device, f, x))
                      .as("%s on %s", f, device.description())
                      .isEqualTo(map(reference, f, x)));
        }
      }
    }
  }

  /** On x86-64 the first has values on the stack, and the second is interpreted. */
  @ParameterizedTest
  @ValueSource(ints = {40, 100})
  void aFormulaWithMoreValuesThanRegistersIsStillRight(int terms) {
    Formula wide =
        Formula.of(
            "wide",
            x -> {
              Expression sum = x;
              for (int i = 1; i <= terms; i++) {
                sum = x.mul(i).add(sum);
              }
              return sum;
            });
    float factor = 1 + terms * (terms + 1) / 2f;
    for (Target target : KernelChoice.targets()) {
      List<String> warnings = new ArrayList<>();
      try (Backend device =
          new CpuDevice(new GeneratedKernels(target, warnings::add), 1, Precision.FP32)) {
        assertThat(map(device, wide, 1, -2)).containsExactly(factor, -2 * factor);
        assertThat(warnings).hasSize(terms > 40 || target.lanes() == 4 ? 1 : 0);
      }
    }
  }

  @Test
  void formulasThatSayTheSameShareTheirCodeWhateverTheirNumbers() {
    assertThat(Formula.of("again", (x, p) -> x.pow(p)).with(3))
        .isEqualTo(POW.with(2))
        .isNotEqualTo(POW);
    assertThatThrownBy(() -> SIN.with(1, 2)).hasMessage("sin has 1 inputs, and cannot take 2");
    assertThatThrownBy(() -> Formula.of("many", 6, List::getFirst)).hasMessageContaining("1 to 5");
  }

  @Test
  void aGradientIsOfTheFormulaAsItRanAndTakesASlopeOfOnesOwn() {
    float[] factor = {2};
    Formula rounded = Formula.of("rounded", x -> x.round().withSlope(x, x).mul(factor[0]));
    Formula reversed = Formula.of("reversed", x -> x.withSlope(x, Expression.of(-1)));
    try (Backend device = TestKernels.fastest(1, Precision.FP32)) {
      assertThat(map(device, rounded, 1.25f)).containsExactly(2);
      factor[0] = 100;
      assertThat(map(device, rounded.gradient(0).with(1.25f), 3)).containsExactly(7.5f);
      assertThat(map(device, reversed, 5)).containsExactly(5);
      assertThat(map(device, reversed.gradient(0).with(5), 3)).containsExactly(-3);
      assertThat(FLOOR.gradient(0)).isNull();
    }
  }

  @Test
  void aConstantThatKeepsChangingIsRefusedBeforeItsCodeFillsTheMemory() {
    IntFunction<Formula> decay = step -> Formula.of("decay", x -> x.mul(step));
    IntStream.range(0, 1_000).forEach(step -> decay.apply(step).instructions());

    assertThatThrownBy(decay.apply(1_000)::instructions).hasMessageContaining("through `with`");
    assertThat(decay.apply(7).instructions()).hasSize(3);
  }

  private static void assertNear(Backend device, Formula f, DoubleUnaryOperator exact, float... x) {
    float[] y = map(device, f, x);
    for (int i = 0; i < x.length; i++) {
      float wanted = (float) exact.applyAsDouble(x[i]);
      boolean near = Float.isFinite(wanted) && Math.abs(y[i] - wanted) <= 1e-6 * Math.abs(wanted);
      assertThat(near || Float.compare(y[i], wanted) == 0)
          .as("%s of %s is %s, not %s", f, x[i], wanted, y[i])
          .isTrue();
    }
  }

  private static float[] map(Backend device, Formula f, float... x) {
    try (Scope scope = device.scope()) {
      Tensor y = scope.of(x, x.length);
      device.map(f, View.of(y), View.of(y));
      return y.toArray();
    }
  }

  private static float[] points(int count, double low, double high) {
    float[] x = new float[count];
    for (int i = 0; i < count; i++) {
      x[i] = (float) (low + (high - low) * i / (count - 1));
    }
    return x;
  }

  private static double density(double x) {
    return Math.exp(-x * x / 2) / Math.sqrt(2 * Math.PI);
  }

  /** Φ(x) = 1/2 + φ(x) · (x + x³/3 + x⁵/(3·5) + ...). */
  private static double normalBelow(double x) {
    double sum = x;
    double term = x;
    for (int odd = 3; Math.abs(term) > 1e-16 * Math.abs(sum); odd += 2) {
      term *= x * x / odd;
      sum += term;
    }
    return 0.5 + density(x) * sum;
  }
}
