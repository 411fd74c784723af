package dev.stemma.checks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.stemma.autograd.Shapes;
import dev.stemma.autograd.Step;
import dev.stemma.autograd.Var;
import dev.stemma.nn.Embedding;
import dev.stemma.nn.Layer;
import dev.stemma.nn.Parameters;
import dev.stemma.nn.Recurrent;
import dev.stemma.nn.Transform;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions;
import dev.stemma.tensor.ElementType;
import dev.stemma.tensor.NamedTensors;
import dev.stemma.tensor.Safetensors;
import dev.stemma.tensor.Tensor;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs the tables of docs/pytorch.md. bench/peers/manual_fixtures.py records PyTorch's side. */
class PyTorchPageTest {
  private static final Page PAGE =
      Page.ALL.stream().filter(page -> page.file().endsWith("pytorch.md")).findAny().orElseThrow();
  private static final List<String> INPUTS = List.of("x y p t w b g q k v k2 v2".split(" "));
  private static final int[][] TEXTS = {{3, 1, 4}, {1, 5, 9, 2, 6}, {5, 19}};
  private static final NamedTensors PYTORCH =
      Safetensors.open(Path.of("src/test/resources/pytorch.safetensors"));
  private static final Device DEVICE = Device.open(DeviceOptions.defaults().withName("cpu"));

  private static Method evaluate;

  record Pair(String pytorch, String stemma) {}

  static List<Pair> pairs() {
    List<Pair> pairs = new ArrayList<>();
    for (String heading : List.of("Layers", "Operations", "Pooling", "Attention")) {
      String section = PAGE.prose().split("\n## " + heading + "\n", 2)[1].split("\n## ", 2)[0];
      for (String row : section.lines().filter(line -> line.startsWith("| `")).toList()) {
        String[] cells = row.split(" \\| ", 2);
        List<String> left = codeIn(cells[0]);
        List<String> right = codeIn(cells[1]);
        assertThat(right).hasSameSizeAs(left);
        IntStream.range(0, left.size())
            .forEach(i -> pairs.add(new Pair(left.get(i), right.get(i))));
      }
    }
    return pairs;
  }

  @BeforeAll
  static void compile(@TempDir Path classes) throws Exception {
    List<Pair> pairs = pairs();
    String source =
        """
        import module java.base; import dev.stemma.autograd.*; import dev.stemma.nn.*;
        import dev.stemma.tensor.*;
        %s
        public class Tables {
          public static Object evaluate(int row, Step step, Var index, Map<String, Var> inputs) {
            %s
            int[] targets = {0, 5, -1, 2, 2, 1, 4, -1, 3, 0};
            Attention all = Attention.over(q.sequences(), 4);
            return switch (row) { %s default -> null; };
          }
        }"""
            .formatted(
                join(
                    PAGE.blocks().stream()
                        .filter(block -> block.language().equals("java"))
                        .map(Page.Block::text)
                        .filter(code -> code.startsWith("class "))),
                join(INPUTS.stream().map("Var %1$s = inputs.get(\"%1$s\");"::formatted)),
                join(
                    IntStream.range(0, pairs.size())
                        .mapToObj(i -> "case %d -> %s;".formatted(i, pairs.get(i).stemma))));
    Path file = Files.writeString(classes.resolve("Tables.java"), source);
    assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, "-proc:none", "" + file))
        .isZero();
    evaluate =
        new URLClassLoader(new URL[] {classes.toUri().toURL()}, Var.class.getClassLoader())
            .loadClass("Tables")
            .getMethod("evaluate", int.class, Step.class, Var.class, Map.class);
  }

  @AfterAll
  static void close() {
    PYTORCH.close();
    DEVICE.close();
  }

  @ParameterizedTest
  @MethodSource("pairs")
  void bothSidesHaveTheSameResultAndGradients(Pair pair) throws Exception {
    try (Step step = Step.training(DEVICE, 0, 0)) {
      Map<String, Var> inputs = new LinkedHashMap<>();
      Map<String, Tensor> gradients = new LinkedHashMap<>();
      for (String name : INPUTS) {
        Var x = Var.of(step, read(step, name));
        gradients.put(name, step.scope().filled(0, x.shape()));
        step.watch(x.tensor(), gradients.get(name));
        inputs.put(name, x.size(0) == 10 ? x.over(3, 5, 2) : x);
      }
      Var index = Var.of(step, Shapes.cast(step, read(step, "index"), ElementType.I32));
      Object result = evaluate.invoke(null, pairs().indexOf(pair), step, index, inputs);
      if (result instanceof Layer layer) {
        Parameters weights = layer.initialize(DEVICE, 0);
        String prefix = pair.pytorch + "|w ";
        assertThat(PYTORCH.names().stream().filter(name -> name.startsWith(prefix)))
            .hasSameSizeAs(weights.declaredNames());
        weights
            .valuesByName()
            .forEach(
                (name, value) -> {
                  assertThat(value.shape()).as(name).isEqualTo(PYTORCH.shape(prefix + name));
                  PYTORCH.read(prefix + name, value);
                });
        gradients.putAll(weights.gradientsByName());
        result = forward(layer, inputs.get("x"));
      }
      Var y = (Var) result;
      assertClose(step, y.tensor(), pair.pytorch + "|y");

      if (PYTORCH.names().stream().anyMatch(name -> name.startsWith(pair.pytorch + "|d "))) {
        float[] weights = new float[(int) y.tensor().size()];
        IntStream.range(0, weights.length).forEach(i -> weights[i] = (float) Math.cos(i));
        y.reshape(-1).mul(Var.of(step, weights)).sum().backward();
      }
      gradients.forEach(
          (name, gradient) -> {
            if (PYTORCH.names().contains(pair.pytorch + "|d " + name)) {
              assertClose(step, gradient, pair.pytorch + "|d " + name);
            } else {
              assertThat(gradient.toArray()).as(name).containsOnly(0);
            }
          });
    }
  }

  private static Var forward(Layer layer, Var x) throws ReflectiveOperationException {
    if (layer instanceof Embedding embedding) {
      return embedding.forward(x.step(), TEXTS);
    }
    if (layer instanceof Recurrent rnn) {
      List<Var> state = rnn.run(x).state();
      Stream<Var> outputs = Stream.of(rnn.forward(x), rnn.run(x, state).output());
      return Var.cat(0, Stream.concat(outputs, state.stream()).map(y -> y.reshape(-1)).toList());
    }
    if (layer instanceof Transform transform) {
      return transform.forward(x);
    }
    Method ofModel = layer.getClass().getDeclaredMethod("forward", Step.class, int[][].class);
    ofModel.setAccessible(true);
    return (Var) ofModel.invoke(layer, x.step(), TEXTS);
  }

  private static void assertClose(Step step, Tensor actual, String name) {
    assertThat(actual.shape()).as(name).isEqualTo(PYTORCH.shape(name));
    float[] found = Shapes.cast(step, actual, ElementType.F32).toArray();
    float[] expected = read(step, name).toArray();
    for (int i = 0; i < expected.length; i++) {
      assertThat(found[i])
          .as("element %s of %s", i, name)
          .isCloseTo(expected[i], within(1e-5f * (1 + Math.abs(expected[i]))));
    }
  }

  private static Tensor read(Step step, String name) {
    Tensor tensor = step.scope().empty(PYTORCH.shape(name));
    PYTORCH.read(name, tensor);
    return tensor;
  }

  private static List<String> codeIn(String cell) {
    return Pattern.compile("`(.*?)`").matcher(cell).results().map(code -> code.group(1)).toList();
  }

  private static String join(Stream<String> lines) {
    return lines.collect(Collectors.joining("\n"));
  }
}
