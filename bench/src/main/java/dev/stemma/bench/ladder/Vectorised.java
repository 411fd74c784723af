package dev.stemma.bench.ladder;

import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorSpecies;

/**
 * The inner loop a vector at a time. Each multiply-add still costs two loads and a store, which now
 * set the measurement.
 */
final class Vectorised {
  private static final VectorSpecies<Float> SPECIES = FloatVector.SPECIES_PREFERRED;

  private Vectorised() {}

  static void multiply(float[] a, float[] b, float[] c, int m, int k, int n) {
    for (int block = 0; block < k; block += Blocked.DEPTH) {
      for (int i = 0; i < m; i++) {
        for (int p = block; p < Math.min(block + Blocked.DEPTH, k); p++) {
          addRow(a[i * k + p], b, p * n, c, i * n, n);
        }
      }
    }
  }

  private static void addRow(float factor, float[] b, int from, float[] c, int to, int n) {
    FloatVector factors = FloatVector.broadcast(SPECIES, factor);
    int j = 0;
    for (; j < SPECIES.loopBound(n); j += SPECIES.length()) {
      FloatVector.fromArray(SPECIES, b, from + j)
          .fma(factors, FloatVector.fromArray(SPECIES, c, to + j))
          .intoArray(c, to + j);
    }
    for (; j < n; j++) {
      c[to + j] += factor * b[from + j];
    }
  }
}
