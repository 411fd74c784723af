package dev.stemma.autograd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stemma.kernels.internal.cuda.EmulatedCuda;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions;
import dev.stemma.tensor.DeviceOptions.Precision;
import dev.stemma.tensor.Tensor;
import java.util.Collections;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** General operations leave a GPU's queue running, and still refuse a stray index. */
class WithoutWaitingTest {
  @Test
  void neitherPassWaitsAndABatchedProductIsOneLaunch() {
    try (EmulatedCuda cuda = new EmulatedCuda(Precision.FP32);
        Step step = Step.training(cuda.device(), 0, 0)) {
      Tensor x = step.scope().filled(1, 5, 3, 3);
      Tensor dX = step.scope().filled(0, 5, 3, 3);
      step.watch(x, dX);
      dX.toArray();
      int waits = cuda.waits();
      cuda.launched().clear();

      Tensor best = Reductions.argmax(step, x, 1);
      Tensor y = Indexing.scatterAdd(step, x, 1, best, Indexing.gather(step, x, 1, best));
      y = Indexing.select(step, Products.matmul(step, y, x), 2, 0, 0);
      step.backward(Reductions.sum(step, y));

      assertThat(cuda.waits()).isEqualTo(waits);
      assertThat(dX.toArray()).startsWith(12, 4, 4, 10, 2, 2);
      assertThat(Collections.frequency(cuda.launched(), "gemm_fp32")).isEqualTo(3);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {-1, 3, Integer.MIN_VALUE})
  void aStrayIndexFailsOnTheCpuAtOnceAndOnTheCardWhenAResultIsRead(int stray) {
    String message = "gather needs an index from 0 to 2 for F32[3], not " + stray;
    try (Device cpu = Device.open(DeviceOptions.defaults().withName("cpu"));
        Step step = Step.inference(cpu)) {
      assertThatThrownBy(() -> gather(step, stray)).hasMessage(message);
    }
    try (EmulatedCuda cuda = new EmulatedCuda(Precision.FP32);
        Step step = Step.inference(cuda.device())) {
      assertThatThrownBy(gather(step, stray)::toArray).hasMessage(message);
      assertThat(gather(step, 2).toArray()).containsExactly(7, 7);
    }
  }

  private static Tensor gather(Step step, int index) {
    return Indexing.gather(step, step.scope().filled(7, 3), 0, step.scope().ofInts(0, index));
  }
}
