package dev.stemma.cli.internal;

import dev.stemma.autograd.Activation;
import dev.stemma.autograd.PackedWeight;
import dev.stemma.autograd.Step;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import java.util.SplittableRandom;

/**
 * A linear layer of BERT-base's width on a device, checked against plain Java and timed.
 *
 * @param error of the first rows: its root mean square, over that of the result
 * @param operationsPerSecond in the fastest call, with a multiply-add counted as two
 */
record ProductTrial(double error, double operationsPerSecond) {
  private static final int WIDTH = 768;
  private static final int CHECKED_ROWS = 6;
  private static final int MOST_ROWS = CHECKED_ROWS << 10;
  private static final long LONG_CALL_NANOS = 10_000_000;
  private static final long STEADY_NANOS = 150_000_000;
  private static final long MOST_NANOS = 2_000_000_000;

  /** Kernels in the Vector API stay below this until the JVM has compiled them. */
  private static final double UNCOMPILED_RATE = 1e9;

  static ProductTrial on(Device device) {
    try (Scope scope = device.scope()) {
      float[] w = random(WIDTH * WIDTH);
      PackedWeight weight = new PackedWeight(scope, scope.of(w, WIDTH, WIDTH));
      float[] first = random(CHECKED_ROWS * WIDTH);
      Tensor x = scope.of(first, CHECKED_ROWS, WIDTH);
      double error;
      try (Step step = Step.inference(device)) {
        error = error(weight.linear(step, x, null, Activation.NONE).toArray(), first, w);
      }
      // The rows grow until they keep the device busy, and the calls go on until it gains no more.
      double fastest = 0;
      for (long spent = 0, end = STEADY_NANOS; spent < Math.min(end, MOST_NANOS); ) {
        long nanos = time(device, weight, x);
        double rate = 2e9 * x.rows() * WIDTH * WIDTH / nanos;
        spent += nanos;
        if (rate > 1.1 * fastest || fastest < UNCOMPILED_RATE) {
          end = spent + STEADY_NANOS;
        }
        fastest = Math.max(fastest, rate);
        if (nanos < LONG_CALL_NANOS && x.rows() < MOST_ROWS) {
          x = scope.of(random(2 * x.rows() * WIDTH), 2 * x.rows(), WIDTH);
        }
      }
      return new ProductTrial(error, fastest);
    }
  }

  private static long time(Device device, PackedWeight weight, Tensor x) {
    try (Step step = Step.inference(device)) {
      long start = System.nanoTime();
      // Reading an element waits for a GPU.
      var _ = weight.linear(step, x, null, Activation.NONE).region(0, 1).toArray();
      return Math.max(1, System.nanoTime() - start);
    }
  }

  private static double error(float[] y, float[] x, float[] w) {
    double wrong = 0;
    double whole = 0;
    for (int i = 0; i < y.length; i++) {
      double sum = 0;
      for (int k = 0; k < WIDTH; k++) {
        sum += (double) x[i / WIDTH * WIDTH + k] * w[i % WIDTH * WIDTH + k];
      }
      wrong += (y[i] - sum) * (y[i] - sum);
      whole += sum * sum;
    }
    return Math.sqrt(wrong / whole);
  }

  private static float[] random(int count) {
    SplittableRandom random = new SplittableRandom(count);
    float[] values = new float[count];
    for (int i = 0; i < count; i++) {
      values[i] = random.nextFloat(-1, 1);
    }
    return values;
  }
}
