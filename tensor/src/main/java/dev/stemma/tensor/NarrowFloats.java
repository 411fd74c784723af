package dev.stemma.tensor;

import java.lang.foreign.MemorySegment;

/** Converts between floats on the heap and tensors of the narrow types. */
final class NarrowFloats {
  private static final int I8_LEVELS = 127;

  private NarrowFloats() {}

  static MemorySegment toBf16(float[] values) {
    short[] halves = new short[values.length];
    for (int i = 0; i < values.length; i++) {
      int bits = Float.floatToIntBits(values[i]);
      halves[i] = (short) ((bits + 0x7fff + (bits >>> 16 & 1)) >>> 16); // Ties go to the even one.
    }
    return MemorySegment.ofArray(halves);
  }

  static float[] fromBf16(short[] halves) {
    float[] values = new float[halves.length];
    for (int i = 0; i < values.length; i++) {
      values[i] = Float.intBitsToFloat(halves[i] << 16);
    }
    return values;
  }

  /** Also sets the scales, so that each row's greatest magnitude becomes 127. */
  static MemorySegment toI8(float[] values, Tensor scales, int columns) {
    float[] factors = new float[(int) scales.size()];
    for (int i = 0; i < values.length; i++) {
      factors[i / columns] = Math.max(factors[i / columns], Math.abs(values[i]) / I8_LEVELS);
    }
    scales.set(factors);
    byte[] steps = new byte[values.length];
    for (int i = 0; i < values.length; i++) {
      steps[i] =
          (byte) Math.clamp(Math.round(values[i] / factors[i / columns]), -I8_LEVELS, I8_LEVELS);
    }
    return MemorySegment.ofArray(steps);
  }

  static float[] fromI8(byte[] steps, Tensor scales, int columns) {
    float[] factors = scales.toArray();
    float[] values = new float[steps.length];
    for (int i = 0; i < values.length; i++) {
      values[i] = steps[i] * factors[i / columns];
    }
    return values;
  }
}
