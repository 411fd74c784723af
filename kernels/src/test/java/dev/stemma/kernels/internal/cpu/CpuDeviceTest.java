package dev.stemma.kernels.internal.cpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stemma.kernels.DeviceCase;
import dev.stemma.kernels.DeviceCases;
import dev.stemma.tensor.DeviceOptions.Precision;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.AdamStep;
import dev.stemma.tensor.spi.Backend;
import dev.stemma.tensor.spi.RowSegments;
import dev.stemma.tensor.spi.Unary;
import java.util.Arrays;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;

class CpuDeviceTest {
  @Test
  void everyInstructionSetMatchesTheReference() {
    for (Kernels kernels : TestKernels.generated()) {
      try (Backend device = new CpuDevice(kernels, 2, Precision.FP32)) {
        Assertions.assertAll(
            kernels.description(),
            DeviceCases.small().stream()
                .map(c -> () -> c.check(device, DeviceCases.FP32_TOLERANCE)));
      }
    }
  }

  @Test
  void everyCaseMatchesTheReference() {
    try (Backend device = TestKernels.fastest(3, Precision.FP32)) {
      Assertions.assertAll(
          DeviceCases.all().stream().map(c -> () -> c.check(device, DeviceCases.FP32_TOLERANCE)));
    }
  }

  @Test
  void bitsDoNotDependOnTheThreads() {
    try (Backend one = TestKernels.fastest(1, Precision.FP32);
        Backend five = TestKernels.fastest(5, Precision.FP32)) {
      for (DeviceCase c : DeviceCases.large()) {
        if (!c.name().matches("(copy|fill).*|.* (3x20011|2003x3).*")) {
          assertThat(Arrays.deepEquals(c.bits(five).toArray(), c.bits(one).toArray()))
              .as(c.name())
              .isTrue();
        }
      }
    }
  }

  @Test
  void aRowHasTheSameBitsAloneAsInABatch() {
    try (Backend device = TestKernels.fastest(2, Precision.FP32);
        Scope scope = device.scope()) {
      Tensor x = Layer.random(scope, 11, 801);
      Tensor weight = Layer.random(scope, 70, 801);
      Tensor batch = scope.empty(11, 70);
      Tensor alone = scope.empty(1, 70);
      device.linear(x, weight, null, Unary.GELU, null, batch);
      device.packedLinear(
          x.region(4 * 801, 1, 801), device.pack(scope, weight), null, Unary.GELU, alone);
      assertThat(alone.toArray()).isEqualTo(batch.region(4 * 70, 70).toArray());
    }
  }

  @Test
  void oneRowThatNeedsNoTileHasTheBitsThatATileGivesIt() {
    try (Backend device = TestKernels.fastest(2, Precision.FP32);
        Scope scope = device.scope()) {
      Tensor x = Layer.random(scope, 2, 801);
      Tensor matrix = Layer.random(scope, 801, 70);
      Tensor both = scope.filled(1, 2, 70);
      Tensor alone = scope.filled(1, 1, 70);
      device.matmul(x, false, matrix, false, both, true);
      device.matmul(x.region(0, 1, 801), false, matrix, false, alone, true);
      assertThat(alone.toArray()).isEqualTo(both.region(0, 70).toArray());
    }
  }

  @Test
  void decayedMomentsBecomeZeroAndNeverSubnormal() {
    try (Backend device = TestKernels.fastest(1, Precision.FP32);
        Scope scope = device.scope()) {
      AdamStep.State state =
          new AdamStep.State(
              scope.filled(1, 19),
              scope.filled(0, 19),
              scope.filled(-Float.MIN_NORMAL, 19),
              scope.filled(Float.MIN_NORMAL, 19));
      device.adamW(
          new AdamStep(0.1f, 0.9f, 0.99f, 1e-8f, 0, 5, 9), state, null, scope.filled(1, 1));
      assertThat(state.firstMoments().toArray()).containsOnly(0f);
      assertThat(state.secondMoments().toArray()).containsOnly(0f);
    }
  }

  @Test
  void anIndexOutsideItsTensorIsRefused() {
    try (Backend device = TestKernels.fastest(2, Precision.FP32);
        Scope scope = device.scope()) {
      RowSegments mix =
          new RowSegments(scope.ofInts(0), scope.ofInts(0, 1), scope.ofInts(4), scope.filled(1, 1));
      assertThatThrownBy(
              () -> device.segmentSum(scope.filled(0, 4, 3), mix, scope.empty(1, 3), false))
          .isInstanceOf(IndexOutOfBoundsException.class);
    }
  }

  @Test
  void aClosedDeviceTouchesNoMemory() {
    Backend device = TestKernels.fastest(2, Precision.FP32);
    Tensor x = device.scope().filled(0, 8);
    device.close();
    assertThatThrownBy(() -> device.fill(x, 1)).hasMessageContaining("closed");
  }

  @Test
  void largeTensorsKeepTheirElementsOnHugePages() {
    try (Backend device = TestKernels.fastest(1, Precision.FP32);
        Scope scope = device.lastingScope()) {
      float[] elements = new float[1_500_001];
      Arrays.fill(elements, 7);
      Tensor before = scope.of(elements, elements.length);
      scope.empty(elements.length);
      assertThat(Arrays.equals(before.toArray(), elements)).isTrue();
    }
  }
}
