package dev.stemma.autograd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions;
import dev.stemma.tensor.DeviceOptions.Precision;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Threads on the fast CPU device, whose kernels share working memory and take bare addresses. */
@Timeout(60)
class SharedDeviceTest {
  private static final DeviceOptions CPU = DeviceOptions.defaults().withName("cpu").withThreads(2);
  private static final Executor NEW_THREAD = Thread.ofPlatform()::start;
  private static final int SIDE = 96;

  @Test
  void eachThreadGetsItsOwnGradientsInItsOwnArithmetic() {
    try (Device device = Device.open(CPU)) {
      List<CompletableFuture<Long>> wrong =
          IntStream.rangeClosed(1, 3)
              .mapToObj(
                  n -> CompletableFuture.supplyAsync(() -> wrongGradients(device, n), NEW_THREAD))
              .toList();

      assertThat(wrong.stream().map(CompletableFuture::join)).containsOnly(0L);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"weights", "step", "device"})
  void closingUnderAnotherThreadGivesItAnException(String closed) throws Exception {
    for (int trial = 0; trial < 5; trial++) {
      try (Device device = Device.open(CPU);
          Scope weights = device.lastingScope();
          Step step = Step.inference(device)) {
        Tensor weight = weights.filled(1, 1_024, 1_024);
        Tensor x = step.scope().filled(1, 64, 1_024);
        CompletableFuture<Boolean> begun = new CompletableFuture<>();
        Runnable multiply =
            () -> {
              while (true) {
                step.scope().release(Products.linear(step, x, weight, null, Activation.NONE));
                begun.complete(true);
              }
            };
        CompletableFuture<?> other = CompletableFuture.runAsync(multiply, NEW_THREAD);
        begun.join();
        (closed.equals("weights") ? weights : closed.equals("step") ? step : device).close();

        assertThatThrownBy(other::join)
            .hasCauseInstanceOf(IllegalStateException.class)
            .hasMessageContaining("closed");
      }
    }
  }

  private static long wrongGradients(Device device, int thread) {
    Precision arithmetic = thread == 1 ? Precision.FP32 : Precision.BF16;
    float value = thread == 1 ? 1 + 0x1p-10f : thread; // bf16 would round the first.
    return IntStream.range(0, 300)
        .filter(
            number -> {
              try (Step step = Step.training(device, 1, number).withArithmetic(arithmetic)) {
                Tensor a = step.scope().filled(value, SIDE, SIDE);
                Tensor gradient = step.scope().filled(0, SIDE, SIDE);
                step.watch(a, gradient);
                step.backward(Reductions.sum(step, Products.matmul(step, a, a)));
                float[] found = gradient.toArray();
                return IntStream.range(0, found.length).anyMatch(i -> found[i] != 2 * SIDE * value);
              }
            })
        .count();
  }
}
