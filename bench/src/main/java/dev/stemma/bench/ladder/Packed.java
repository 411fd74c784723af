package dev.stemma.bench.ladder;

import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorSpecies;

/**
 * A tile of c, four rows by two vectors, stays in registers for a whole pass: six loads feed eight
 * multiply-adds, and nothing is stored. Both operands are first copied into the order in which the
 * tile reads them, with zeros past the edges.
 */
final class Packed {
  private static final VectorSpecies<Float> SPECIES = FloatVector.SPECIES_PREFERRED;
  private static final int LANES = SPECIES.length();
  private static final int COLUMNS = 2 * LANES;
  static final int ROWS = 4;

  private Packed() {}

  static void multiply(LadderProduct p) {
    multiplyRows(p, packB(p), 0, p.m());
  }

  /** Panels of [k, COLUMNS]. */
  static float[][] packB(LadderProduct p) {
    float[][] panels = new float[Math.ceilDiv(p.n(), COLUMNS)][p.k() * COLUMNS];
    for (int j = 0; j < p.n(); j += COLUMNS) {
      for (int depth = 0; depth < p.k(); depth++) {
        int width = Math.min(COLUMNS, p.n() - j);
        System.arraycopy(p.b(), depth * p.n() + j, panels[j / COLUMNS], depth * COLUMNS, width);
      }
    }
    return panels;
  }

  static void multiplyRows(LadderProduct p, float[][] panels, int first, int end) {
    float[] strip = new float[p.k() * ROWS];
    float[] tile = new float[ROWS * COLUMNS];
    for (int i = first; i < end; i += ROWS) {
      int height = Math.min(ROWS, end - i);
      packA(p, i, height, strip);
      for (int j = 0; j < p.n(); j += COLUMNS) {
        multiplyTile(strip, panels[j / COLUMNS], p.k(), tile);
        for (int row = 0; row < height; row++) {
          add(tile, row * COLUMNS, p.c(), (i + row) * p.n() + j, Math.min(COLUMNS, p.n() - j));
        }
      }
    }
  }

  /** A strip of [k, ROWS]. */
  private static void packA(LadderProduct p, int first, int height, float[] strip) {
    for (int row = 0; row < ROWS; row++) {
      for (int depth = 0; depth < p.k(); depth++) {
        strip[depth * ROWS + row] = row < height ? p.a()[(first + row) * p.k() + depth] : 0;
      }
    }
  }

  private static void multiplyTile(float[] strip, float[] panel, int k, float[] tile) {
    FloatVector zero = FloatVector.zero(SPECIES);
    FloatVector left0 = zero, left1 = zero, left2 = zero, left3 = zero;
    FloatVector right0 = zero, right1 = zero, right2 = zero, right3 = zero;
    for (int depth = 0; depth < k; depth++) {
      FloatVector left = FloatVector.fromArray(SPECIES, panel, depth * COLUMNS);
      FloatVector right = FloatVector.fromArray(SPECIES, panel, depth * COLUMNS + LANES);
      FloatVector a0 = FloatVector.broadcast(SPECIES, strip[depth * ROWS]);
      FloatVector a1 = FloatVector.broadcast(SPECIES, strip[depth * ROWS + 1]);
      FloatVector a2 = FloatVector.broadcast(SPECIES, strip[depth * ROWS + 2]);
      FloatVector a3 = FloatVector.broadcast(SPECIES, strip[depth * ROWS + 3]);
      left0 = a0.fma(left, left0);
      right0 = a0.fma(right, right0);
      left1 = a1.fma(left, left1);
      right1 = a1.fma(right, right1);
      left2 = a2.fma(left, left2);
      right2 = a2.fma(right, right2);
      left3 = a3.fma(left, left3);
      right3 = a3.fma(right, right3);
    }
    left0.intoArray(tile, 0);
    right0.intoArray(tile, LANES);
    left1.intoArray(tile, COLUMNS);
    right1.intoArray(tile, COLUMNS + LANES);
    left2.intoArray(tile, 2 * COLUMNS);
    right2.intoArray(tile, 2 * COLUMNS + LANES);
    left3.intoArray(tile, 3 * COLUMNS);
    right3.intoArray(tile, 3 * COLUMNS + LANES);
  }

  private static void add(float[] tile, int from, float[] c, int to, int width) {
    for (int j = 0; j < width; j++) {
      c[to + j] += tile[from + j];
    }
  }
}
