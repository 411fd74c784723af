package dev.stemma.autograd;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stemma.kernels.internal.cuda.EmulatedCuda;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions;
import dev.stemma.tensor.DeviceOptions.Precision;
import dev.stemma.tensor.ElementType;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Backend;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PackedWeightTest {
  private static final DeviceOptions CPU = DeviceOptions.defaults().withName("cpu");

  @ParameterizedTest
  @CsvSource({"F32, FP32", "BF16, FP32", "BF16, BF16", "I8, FP32"})
  void anExactOneGivesTheWeightBackAfterThatIsFreed(ElementType type, Precision arithmetic) {
    try (Device cpu = Device.open(CPU)) {
      assertUnpacked(cpu, type, arithmetic, 37, 300);
    }
  }

  @Test
  void soDoesOneOnAGpu() {
    try (EmulatedCuda cuda = new EmulatedCuda(Precision.BF16)) {
      assertUnpacked(cuda.device(), ElementType.BF16, Precision.BF16, 3, 10);
    }
  }

  @Test
  void oneThatRoundsOrSharesTheWeightIsNotExact() {
    try (Device cpu = Device.open(CPU);
        Device reference = Device.open(CPU.withName("reference"))) {
      PackedWeight narrow =
          new PackedWeight(cpu.scope(), cpu.scope().filled(1, 2, 2), Precision.INT8);
      Scope scope = reference.scope();

      assertThat(narrow.isExact()).isEqualTo(narrow.format() == Precision.FP32);
      assertThat(new PackedWeight(scope, scope.filled(1, 2, 2)).isExact()).isFalse();
    }
  }

  private static void assertUnpacked(
      Device device, ElementType type, Precision arithmetic, int rows, int columns) {
    try (Scope scope = device.lastingScope()) {
      Random random = new Random(1);
      float[] values = new float[rows * columns];
      for (int i = 0; i < values.length; i++) {
        values[i] = random.nextFloat(-1, 1);
      }
      Tensor weight = scope.allocate(type, rows, columns);
      weight.set(values);
      float[] expected = weight.toArray();
      PackedWeight packed = new PackedWeight(scope, weight, arithmetic);
      long held = Backend.of(device).pool().bytesHeld();
      scope.release(weight);
      assertThat(Backend.of(device).pool().bytesHeld()).isLessThan(held);

      Tensor back = scope.empty(rows, columns);
      packed.unpack(back);
      assertThat(packed.isExact()).isTrue();
      assertThat(back.toArray()).isEqualTo(expected);
    }
  }
}
