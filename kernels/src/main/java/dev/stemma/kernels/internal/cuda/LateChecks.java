package dev.stemma.kernels.internal.cuda;

import dev.stemma.tensor.Tensor;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.DoubleConsumer;

/** Checks of numbers that the card has yet to compute. They run when the host next waits for it. */
final class LateChecks {
  /** With so many waiting, the host takes the oldest, which has long arrived. */
  private static final int MOST = 1_024;

  private final Gpu gpu;
  private final List<Runnable> waiting = new ArrayList<>();

  LateChecks(Gpu gpu) {
    this.gpu = gpu;
  }

  void add(Tensor number, DoubleConsumer check) {
    float[] value = new float[1];
    Runnable arrival = gpu.download(number, MemorySegment.ofArray(value));
    waiting.add(
        () -> {
          arrival.run();
          check.accept(value[0]);
        });
    if (waiting.size() > MOST) {
      waiting.removeFirst().run();
    }
  }

  /** A wait for the card, followed by the checks so far. */
  Runnable after(Runnable wait) {
    List<Runnable> checks = List.copyOf(waiting);
    waiting.clear();
    return () -> {
      wait.run();
      checks.forEach(Runnable::run);
    };
  }
}
