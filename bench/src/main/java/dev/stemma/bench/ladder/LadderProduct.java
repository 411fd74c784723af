package dev.stemma.bench.ladder;

import java.util.Random;

/** The task of adding a [m, k] · b [k, n] to c [m, n]. All three are row-major. */
@SuppressWarnings("ArrayRecordComponent") // Shared on purpose, and never compared.
public record LadderProduct(float[] a, float[] b, float[] c, int m, int k, int n) {
  public static LadderProduct random(int m, int k, int n) {
    Random random = new Random(1);
    return new LadderProduct(
        elements(random, m * k), elements(random, k * n), elements(random, m * n), m, k, n);
  }

  public double flops() {
    return 2.0 * m * k * n;
  }

  private static float[] elements(Random random, int count) {
    float[] elements = new float[count];
    for (int i = 0; i < count; i++) {
      elements[i] = random.nextFloat(-1, 1);
    }
    return elements;
  }
}
