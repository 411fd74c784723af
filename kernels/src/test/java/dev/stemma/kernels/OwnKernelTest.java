package dev.stemma.kernels;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stemma.kernels.internal.cuda.EmulatedCuda;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.HostBackend;
import java.lang.foreign.MemorySegment;
import org.junit.jupiter.api.Test;

/** Kernels that a user writes by hand, for what no formula can say. */
class OwnKernelTest {
  private static final PtxKernel REVERSE =
      new PtxKernel(
          """
          .version 7.0
          .target sm_70
          .address_size 64

          .visible .entry reverse(.param .u64 x, .param .u64 y, .param .u32 last)
          {
            .reg .pred %idle;
            .reg .b32 %i, %last;
            .reg .b64 %at;
            .reg .f32 %value;
            mov.u32 %i, %tid.x;
            ld.param.u32 %last, [last];
            setp.gt.s32 %idle, %i, %last;
            @%idle ret;
            ld.param.u64 %at, [x];
            mad.wide.s32 %at, %i, 4, %at;
            ld.global.f32 %value, [%at];
            sub.s32 %i, %last, %i;
            ld.param.u64 %at, [y];
            mad.wide.s32 %at, %i, 4, %at;
            st.global.f32 [%at], %value;
            ret;
          }
          """,
          "reverse");

  @Test
  void ptxRunsOnTheCardAlone() {
    try (EmulatedCuda cuda = new EmulatedCuda(DeviceOptions.Precision.FP32);
        Device cpu = Device.open(DeviceOptions.defaults().withName("reference"));
        Scope scope = cuda.device().scope()) {
      Tensor y = scope.empty(3);

      REVERSE.launch(y.device(), 1, 32, scope.of(new float[] {1, 2, 3}, 3), y, 2);

      assertThat(y.toArray()).containsExactly(3, 2, 1);
      assertThatThrownBy(() -> REVERSE.launch(cpu, 1, 1))
          .hasMessage("The PTX kernel reverse needs the cuda device, not reference");
      assertThatThrownBy(() -> REVERSE.launch(y.device(), 1, 1, cpu.scope().empty(1), y, 0))
          .hasMessageContaining("is on the reference device");
    }
  }

  @Test
  void theThreadsOfTheCpuCoverEachItemOnce() {
    try (Device cpu = Device.open(DeviceOptions.defaults().withName("cpu").withThreads(2));
        Scope scope = cpu.scope()) {
      Tensor x = scope.filled(1, 40_001);
      MemorySegment cells = x.segment();

      ((HostBackend) x.device())
          .parallelFor(
              40_001,
              1,
              (from, to) -> {
                for (int i = from; i < to; i++) {
                  cells.setAtIndex(JAVA_FLOAT, i, cells.getAtIndex(JAVA_FLOAT, i) + 1);
                }
              });

      assertThat(x.toArray()).containsOnly(2);
    }
  }
}
