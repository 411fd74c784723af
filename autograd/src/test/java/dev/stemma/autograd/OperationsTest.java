package dev.stemma.autograd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.stemma.autograd.OperationCases.Case;
import dev.stemma.autograd.OperationCases.Computation;
import dev.stemma.kernels.internal.cuda.EmulatedCuda;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions;
import dev.stemma.tensor.DeviceOptions.Precision;
import dev.stemma.tensor.ElementType;
import dev.stemma.tensor.Expression;
import dev.stemma.tensor.Formula;
import dev.stemma.tensor.NamedTensors;
import dev.stemma.tensor.Safetensors;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every operation, on every device: the GPU is the PTX interpreter. */
class OperationsTest {
  private static final Map<String, Device> DEVICES = new HashMap<>();

  private final NamedTensors fixture =
      Safetensors.open(Path.of("src/test/resources/operations.safetensors"));
  private final Device device = device("reference");
  private final Scope scope = device.scope();

  private static Device device(String name) {
    return DEVICES.computeIfAbsent(
        name,
        _ ->
            name.equals("cuda")
                ? new EmulatedCuda(Precision.FP32).device()
                : Device.open(
                    DeviceOptions.defaults().withName(name).withPrecision(Precision.FP32)));
  }

  @AfterEach
  void close() {
    fixture.close();
    scope.close();
  }

  @AfterAll
  static void closeDevices() {
    DEVICES.values().forEach(Device::close);
    DEVICES.clear();
  }

  static Stream<Arguments> casesOnDevices() {
    return Stream.of("reference", "cpu", "cuda")
        .flatMap(name -> OperationCases.all().map(each -> Arguments.of(each, name)));
  }

  @ParameterizedTest
  @MethodSource("casesOnDevices")
  void resultsAndGradientsArePyTorchs(Case operation, String deviceName) {
    float tolerance = deviceName.equals("reference") ? 2e-6f : 1e-5f;
    try (Step step = Step.inference(device(deviceName))) {
      Tensor y = operation.computation().apply(step, inputs(step.scope(), operation));
      assertMatches(y, operation + ".y", tolerance);
    }
    if (operation.drops() || !fixture.names().contains(operation + ".dY")) {
      return;
    }
    try (Step step = Step.training(device(deviceName), 0, 0)) {
      Tensor[] x = inputs(step.scope(), operation);
      Tensor[] dX = Stream.of(x).map(t -> step.scope().filled(0, t.shape())).toArray(Tensor[]::new);
      IntStream.range(0, x.length).forEach(i -> step.watch(x[i], dX[i]));
      Tensor y = operation.computation().apply(step, x);
      assertMatches(y, operation + ".y", tolerance);
      Tensor dY = read(step.scope(), operation + ".dY").region(0, y.shape());
      step.backward(Reductions.sum(step, Elementwise.multiply(step, y, dY)));
      IntStream.range(0, x.length).forEach(i -> assertMatches(dX[i], operation + ".d" + i, 1e-5f));
    }
  }

  /** The operands are rounded first, and the device computes in fp32, so no result may differ. */
  @ParameterizedTest
  @MethodSource("dev.stemma.autograd.OperationCases#all")
  void operandsMayBeBf16(Case operation) {
    float[][] results = new float[2][];
    for (ElementType type : List.of(ElementType.F32, ElementType.BF16)) {
      try (Step step = Step.training(device("cpu"), 0, 0)) {
        Tensor[] x = inputs(step.scope(), operation);
        Tensor dFirst = step.scope().filled(0, x[0].shape());
        step.watch(x[0], dFirst);
        Arrays.setAll(x, i -> Shapes.cast(step, Shapes.cast(step, x[i], ElementType.BF16), type));
        Tensor y = Shapes.cast(step, operation.computation().apply(step, x), ElementType.F32);
        Tensor sum = Elementwise.add(step, Reductions.sum(step, y), Reductions.sum(step, x[0]));
        step.backward(sum);
        if (type == ElementType.F32) {
          results = new float[][] {y.toArray(), dFirst.toArray()};
        } else {
          assertThat(y.toArray()).containsExactly(results[0], within(1e-6f));
          float largest =
              1
                  + Reductions.max(step, Shapes.reshape(step, Elementwise.abs(step, dFirst), -1), 0)
                      .item();
          assertThat(dFirst.toArray()).containsExactly(results[1], within(largest / 64));
        }
      }
    }
  }

  @ParameterizedTest
  @MethodSource("dev.stemma.autograd.OperationCases#all")
  void gradientsMatchFiniteDifferences(Case operation) {
    GradientCheck.verify(operation.computation(), inputs(scope, operation));
  }

  @Test
  void binaryCrossEntropyBearsExtremeLogitsAndSkipsEvenANan() {
    try (Step step = Step.training(device, 0, 0)) {
      Tensor x = step.scope().of(new float[] {300, -300, -500, 300, Float.NaN}, 5);
      Tensor dX = step.scope().filled(0, 5);
      step.watch(x, dX);
      Tensor targets = step.scope().of(new float[] {0, 0, 0.5f, 1, Losses.SKIP}, 5);
      Tensor loss = Losses.binaryCrossEntropy(step, x, targets);
      assertThat(loss.item()).isEqualTo(550);
      step.backward(loss);
      assertThat(dX.toArray()).containsExactly(1, 0, -0.5f, 0, 0);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"reference", "cpu", "cuda"})
  void castsToAndFromIndicesAreJavas(String deviceName) {
    float[] x = {
      2.9f,
      -2.9f,
      -0.5f,
      -1,
      -8_388_607,
      16_777_216,
      3e9f,
      -3e9f,
      Float.NaN,
      Float.POSITIVE_INFINITY
    };
    int[] whole = IntStream.range(0, x.length).map(i -> (int) x[i]).toArray();
    try (Step step = Step.inference(device(deviceName))) {
      Tensor ints = Shapes.cast(step, step.scope().of(x, x.length), ElementType.I32);
      assertThat(ints.toIntArray()).isEqualTo(whole);
      assertThat(Shapes.cast(step, ints, ElementType.F32).toArray())
          .containsExactly(2, -2, 0, -1, -8_388_607, 16_777_216, 0x1p31f, -0x1p31f, 0, 0x1p31f);
      Tensor few = step.scope().ofInts(127, -3);
      for (ElementType type : List.of(ElementType.BF16, ElementType.I8)) {
        assertThat(Shapes.cast(step, Shapes.cast(step, few, type), ElementType.I32).toIntArray())
            .containsExactly(127, -3);
      }
    }
  }

  /** The gradient of a repeated operand then has as many arguments as any kernel. */
  @ParameterizedTest
  @ValueSource(strings = {"cpu", "cuda"})
  void aFormulaMayHaveFiveOperands(String deviceName) {
    Formula product = Formula.of("product", 5, x -> x.stream().reduce(Expression::mul).get());
    try (Step step = Step.training(device(deviceName), 0, 0)) {
      Tensor x = step.scope().filled(2, 3, 2);
      Tensor row = step.scope().filled(5, 2);
      Tensor dRow = step.scope().filled(0, 2);
      step.watch(row, dRow);
      step.backward(Reductions.sum(step, Elementwise.apply(step, product, x, x, row, x, x)));
      assertThat(dRow.toArray()).containsExactly(48, 48);
      assertThatThrownBy(() -> Elementwise.apply(step, product, x))
          .hasMessage("product takes 5 tensors, not 1");
    }
  }

  @Test
  void theCheckNoticesAMissingGradient() {
    Computation halfSeen = (s, x) -> Elementwise.multiply(s, x[0], x[0].detached());
    Tensor[] x = {scope.of(new float[] {1, 2}, 2)};
    assertThatThrownBy(() -> GradientCheck.verify(halfSeen, x)).isInstanceOf(AssertionError.class);
  }

  @Test
  void everyPublicOperationHasACase() throws Exception {
    Path classes = Path.of(Step.class.getResource("Step.class").toURI()).getParent();
    List<String> operations = new ArrayList<>();
    try (Stream<Path> files = Files.list(classes)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        String name = file.getFileName().toString().replace(".class", "");
        Stream.of(Class.forName("dev.stemma.autograd." + name).getDeclaredMethods())
            .filter(OperationsTest::isOperation)
            .forEach(method -> operations.add(method.getName()));
      }
    }
    assertThat(OperationCases.all().map(Case::operation).collect(Collectors.toSet()))
        .hasSameElementsAs(operations);
    // A case stands for a name, so a new overload must be looked at and then added here.
    assertThat(
            operations.stream()
                .sorted()
                .filter(name -> Collections.frequency(operations, name) > 1))
        .containsExactly(
            "add",
            "add",
            "attend",
            "attend",
            "attend",
            "attend",
            "binaryCrossEntropy",
            "binaryCrossEntropy",
            "concatenate",
            "concatenate",
            "crossEntropy",
            "crossEntropy",
            "crossEntropy",
            "gather",
            "gather",
            "mean",
            "mean",
            "pow",
            "pow",
            "slice",
            "slice",
            "softmax",
            "softmax",
            "sum",
            "sum");
  }

  /**
   * Tensors that are used many times or never are where a tape frees or shares a gradient wrongly.
   */
  @ParameterizedTest
  @MethodSource("seeds")
  void randomGraphsHaveRightGradients(int seed) {
    Computation graph =
        (step, x) -> {
          RandomGenerator random = new SplittableRandom(seed);
          List<Tensor> nodes = new ArrayList<>(List.of(x));
          for (int i = 0; i < 10; i++) {
            Tensor a = nodes.get(random.nextInt(nodes.size()));
            Tensor b = nodes.get(random.nextInt(nodes.size()));
            nodes.add(randomNode(step, random, a, b));
          }
          Tensor both = Elementwise.add(step, x[0], x[1]);
          return Shapes.concatenate(step, both, nodes.getLast(), nodes.get(8), nodes.get(5));
        };
    Tensor[] x = {
      scope.of(new float[] {.3f, -.5f, .2f, .6f, .1f, -.4f, -.2f, .4f, .5f}, 3, 3),
      scope.of(new float[] {-.1f, .4f, .6f, -.3f, .5f, .2f, .3f, -.6f, .1f}, 3, 3)
    };
    GradientCheck.verify(graph, x);
  }

  /** A sum hands its gradient straight to the operation before it, unless that has another use. */
  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2})
  void sumsOfBroadcastsAndCopiesHaveRightGradients(int axis) {
    Tensor[] x = {
      scope.of(new float[] {.3f, -.5f, .2f, .6f, .1f, -.4f}, 2, 1, 3),
      scope.of(new float[] {-.1f, .4f, .6f}, 1, 1, 3)
    };
    Computation graph =
        (s, in) -> {
          Tensor a = Elementwise.exp(s, in[0]);
          Tensor b = Elementwise.exp(s, in[1]);
          Tensor once = Reductions.sum(s, Elementwise.multiply(s, a, b), axis);
          Tensor product = Elementwise.divide(s, a, b);
          Tensor twice = Elementwise.multiply(s, Reductions.mean(s, product, axis), product);
          Tensor joined = Reductions.sum(s, Shapes.concatenate(s, List.of(a, a), 2), axis);
          Tensor turned = Reductions.sum(s, Shapes.permute(s, a, 2, 0, 1), axis);
          return Shapes.concatenate(
              s,
              Stream.of(once, twice, joined, turned).map(y -> Shapes.reshape(s, y, -1)).toList(),
              0);
        };
    GradientCheck.verify(graph, x);
  }

  static IntStream seeds() {
    return IntStream.range(0, 25);
  }

  private static Tensor randomNode(Step step, RandomGenerator random, Tensor a, Tensor b) {
    return switch (random.nextInt(9)) {
      case 0 -> Elementwise.add(step, a, b);
      case 1 -> Elementwise.multiply(step, a, Reductions.rowSums(step, b));
      case 2 -> Products.matmul(step, a, b);
      case 3 -> Products.linear(step, a, b, Rows.gather(step, a, 1), Activation.TANH);
      case 4 -> Shapes.reshape(step, a, 3, 3);
      case 5 -> Shapes.transpose(step, a);
      case 6 -> Shapes.slice(step, Shapes.concatenate(step, a, b), 2, 3);
      case 7 -> Elementwise.dropout(step, a, 0.2f);
      default ->
          Norms.addNorm(step, a, 0.2f, b, Rows.gather(step, b, 0), Rows.gather(step, a, 2), 1);
    };
  }

  private static boolean isOperation(Method method) {
    return Modifier.isPublic(method.getModifiers())
        && method.getDeclaringClass() != PackedWeight.class
        && method.getDeclaringClass().getNestHost() != Var.class
        && method.getDeclaringClass().getNestHost() != Deferred.class
        && List.of(method.getParameterTypes()).contains(Step.class);
  }

  private void assertMatches(Tensor y, String name, float tolerance) {
    Tensor expected = read(scope, name);
    if (expected.rank() > 2) {
      assertThat(y.shape()).as(name).isEqualTo(expected.shape());
    }
    assertThat(List.of(y.rows(), y.columns())).containsExactly(expected.rows(), expected.columns());
    float[] actual = y.toArray();
    float[] wanted = expected.toArray();
    for (int i = 0; i < wanted.length; i++) {
      assertThat(actual[i])
          .as("element %s of %s", i, name)
          .isCloseTo(wanted[i], within(tolerance * (1 + Math.abs(wanted[i]))));
    }
  }

  private Tensor[] inputs(Scope owner, Case operation) {
    return Stream.iterate(0, i -> i + 1)
        .map(i -> operation.name() + "." + i)
        .takeWhile(fixture.names()::contains)
        .map(name -> read(owner, name))
        .toArray(Tensor[]::new);
  }

  private Tensor read(Scope owner, String name) {
    Tensor tensor = owner.empty(fixture.shape(name));
    fixture.read(name, tensor);
    return tensor;
  }
}
