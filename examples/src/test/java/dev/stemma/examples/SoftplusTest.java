package dev.stemma.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.within;

import dev.stemma.autograd.GradientCheck;
import dev.stemma.autograd.Step;
import dev.stemma.kernels.internal.cuda.EmulatedCuda;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions;
import org.junit.jupiter.api.Test;

class SoftplusTest {
  @Test
  void runsAsItStands() {
    assertThatCode(() -> Softplus.main(new String[0])).doesNotThrowAnyException();
  }

  @Test
  void theCpuKernelIsRightOnSeveralThreads() {
    try (Device cpu = Device.open(DeviceOptions.defaults().withName("cpu").withThreads(2))) {
      check(cpu, 40_001);
    }
  }

  @Test
  void thePtxIsRightInTheInterpreter() {
    try (EmulatedCuda cuda = new EmulatedCuda(DeviceOptions.Precision.FP32)) {
      check(cuda.device(), 300);
    }
  }

  private static void check(Device device, int size) {
    float[] x = new float[size];
    float[] expected = new float[size];
    for (int i = 0; i < size; i++) {
      x[i] = 200f * i / size - 100;
      expected[i] = (float) Math.log1p(Math.exp(x[i]));
    }
    try (Step step = Step.inference(device)) {
      assertThat(Softplus.softplus(step, step.scope().of(x, size)).toArray())
          .containsExactly(expected, within(1e-5f));
      GradientCheck.verify(
          (s, in) -> Softplus.softplus(s, in[0]), step.scope().of(new float[] {-2, 0, 1}, 3));
    }
  }
}
