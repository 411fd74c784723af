package dev.stemma.nn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.stemma.autograd.Step;
import dev.stemma.autograd.Var;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions;
import dev.stemma.tensor.DeviceOptions.Precision;
import dev.stemma.tensor.ElementType;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.NamedTensors;
import dev.stemma.tensor.Safetensors;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Backend;
import java.io.IOException;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ParametersTest {
  private final Device device = Device.open(DeviceOptions.defaults().withName("reference"));
  private final Scope scope = device.scope();
  private final Parameters parameters = new Parameters(device);
  private final Names names = parameters.names();

  @TempDir Path folder;

  @AfterEach
  void close() {
    device.close();
  }

  @Test
  void stackedPartsLoadFromAndSaveUnderTheirOwnNames() {
    Parameter both =
        names.under("layer").stacked("query", "key").weight("w", Initializer.zeros(), 1, 2);
    load(Map.of("layer.key.w", scope.filled(2, 1, 2), "layer.query.w", scope.filled(1, 1, 2)));
    assertThat(both.value().shape()).containsExactly(2, 2);
    assertThat(both.value().toArray()).containsExactly(1, 1, 2, 2);
    assertThat(parameters.valuesByName().keySet()).containsExactly("layer.query.w", "layer.key.w");
    assertThat(parameters.valuesByName().get("layer.key.w").toArray()).containsExactly(2, 2);
    assertThat(parameters.count()).isEqualTo(4);
  }

  @Test
  void oneMessageListsMissingMisshapenAndUnusedWeights() {
    names.weight("absent", Initializer.zeros(), 2);
    Parameter turned = names.weight("turned", Initializer.zeros(), 2, 3);
    Tensor stored = scope.filled(1, 3, 2);
    assertThatThrownBy(() -> load(Map.of("turned", stored, "extra", stored, "pooler.w", stored)))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("weights.safetensors")
        .hasMessageEndingWith(
            "\n  missing: absent\n  misshapen: turned is [3, 2], not [2, 3]\n  unused: extra");
    assertThatIllegalStateException().isThrownBy(turned::value);
  }

  @Test
  void aLongListOfProblemsIsCutShort() {
    IntStream.range(0, 20).forEach(i -> names.weight("w" + i, Initializer.zeros(), 1));
    assertThatThrownBy(() -> load(Map.of("w0", scope.filled(1, 1))))
        .hasMessageEndingWith("w8; and 11 more");
  }

  @Test
  void parametersOfAllKindsKeepTheirOwnElements() {
    names.bias("a", Initializer.constant(1), 65);
    var _ = new Embedding(names.under("b"), 3, 7, Initializer.constant(2));
    names.weight("c", Initializer.constant(3), 8, 8);
    names.bias("d", Initializer.constant(4), 1);
    parameters.initialize(0);
    float expected = 1;
    for (Tensor value : parameters.valuesByName().values()) {
      assertThat(value.toArray()).containsOnly(expected++);
    }
    assertThat(parameters.valuesByName().keySet()).containsExactly("a", "b.weight", "c", "d");
  }

  @Test
  void theSeedFixesTheValuesAndEachPartGetsItsOwn() {
    Parameter parameter = names.stacked("a", "b").weight("w", Initializer.normal(1), 4);
    parameters.initialize(1);
    float[] first = parameter.value().toArray();
    assertThat(first).doesNotHaveDuplicates();
    parameters.initialize(2);
    assertThat(parameter.value().toArray()).doesNotContain(first);
    parameters.initialize(1);
    assertThat(parameter.value().toArray()).containsExactly(first);
  }

  @Test
  void wrongDeclarationsAreRefused() {
    names.weight("w", Initializer.zeros(), 1);
    assertThatIllegalArgumentException().isThrownBy(() -> names.bias("w", Initializer.zeros(), 1));
    assertThatIllegalArgumentException().isThrownBy(() -> names.bias("b", Initializer.zeros(), 0));
    parameters.initialize(0);
    assertThatIllegalStateException().isThrownBy(() -> names.bias("late", Initializer.zeros(), 1));
  }

  @Test
  void anOversizedModelIsRefusedBeforeAnyAllocation() {
    names.weight("w", Initializer.zeros(), 1 << 16, 1 << 16);
    assertThatThrownBy(() -> parameters.initialize(0)).isInstanceOf(InvalidInputException.class);
    assertThat(Backend.of(device).pool().bytesHeld()).isZero();
  }

  @Test
  void frozenParametersCannotChange() {
    names.weight("w", Initializer.zeros(), 1);
    parameters.initialize(0);
    parameters.freeze();
    assertThatIllegalStateException().isThrownBy(() -> parameters.initialize(1));
    assertThatIllegalStateException()
        .isThrownBy(() -> AdamW.builder().train(parameters, 1).build(device));
  }

  @ParameterizedTest
  @CsvSource({"F32, FP32, 8", "BF16, FP32, 6"})
  void aFrozenModelIsHeldOnceAndCanStillBeSaved(ElementType type, Precision arithmetic, int bytes)
      throws IOException {
    int size = 256;
    Tensor weight = scope.allocate(type, size, size);
    weight.set(Initializer.normal(1).sample(size, size, new SplittableRandom(1)));
    Path file = folder.resolve("weights.safetensors");
    byte[] cells = weight.segment().toArray(ValueLayout.JAVA_BYTE);
    String entry = "'%s.weight':{'dtype':'" + type + "','shape':[256,256],'data_offsets':[%d,%d]}";
    String header =
        "{"
            + entry.formatted("words", 0, cells.length)
            + ","
            + entry.formatted("out", cells.length, 2 * cells.length)
            + "}";
    ByteBuffer all =
        ByteBuffer.allocate(8 + header.length() + 2 * cells.length).order(ByteOrder.LITTLE_ENDIAN);
    all.putLong(header.length()).put(header.replace('\'', '"').getBytes(StandardCharsets.UTF_8));
    Files.write(file, all.put(cells).put(cells).array());
    try (Device cpu = Device.open(DeviceOptions.defaults().withName("cpu"));
        NamedTensors source = Safetensors.open(file);
        Step step = Step.inference(cpu)) {
      Parameters model = new Parameters(cpu);
      Embedding words = model.names().under("words").add(new Embedding(size, size));
      Linear out = model.names().under("out").add(Linear.withoutBias(size, size));
      model.load(source);
      model.freeze(_ -> arithmetic);
      Var row = words.forward(step, 3);
      assertThat(row.toArray()).isEqualTo(weight.region(3L * size, size).toArray());
      assertThat(out.forward(row).argmax(1).toIntArray()).containsExactly(3);
      assertThat(model.mergedValuesByName(step.scope()).values())
          .allSatisfy(value -> assertThat(value.toArray()).isEqualTo(weight.toArray()));

      long before = Backend.of(cpu).pool().bytesHeld();
      model.close();
      long freed = before - Backend.of(cpu).pool().bytesHeld();
      assertThat(freed / (double) weight.size()).isCloseTo(bytes, within(0.6));
    }
  }

  private void load(Map<String, Tensor> tensors) {
    Path file = folder.resolve("weights.safetensors");
    Safetensors.write(file, tensors);
    try (NamedTensors source = Safetensors.open(file)) {
      parameters.load(source, name -> name.startsWith("pooler."));
    }
  }
}
