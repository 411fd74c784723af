package dev.stemma.kernels.internal.cpu;

/** Functions of runs of whole vectors, in place if wished. Only AdamW takes any length. */
public interface VectorMath {
  /** The least argument for which {@link #exp} has a normal result. */
  float LOWEST_EXPONENT = -86.5f;

  /** Smaller probabilities count as zero, or their products would be slow subnormal numbers. */
  float LOWEST_LOG_PROBABILITY = -50;

  float HIGHEST_EXPONENT = 88.72283f;
  float LOG2_E = 1.442695f;
  float LN2_HIGH = 0.6933594f;
  float LN2_LOW = (float) (0.6931471805599453 - LN2_HIGH);

  /** Adding this rounds to a whole number n, and leaves the exponent of 2ⁿ⁻¹ in the low bits. */
  float ROUNDER = 0x1.8p23f + 126;

  /** 2 φ(0). */
  float TWICE_PEAK = 0.7978846f;

  /** A moment that has decayed below this becomes zero before it becomes slow and subnormal. */
  float NEGLIGIBLE_MOMENT = 1e-32f;

  /** y = exp(x), or zero where x is below {@code lowest}. */
  void exp(long x, float lowest, long y, int n);

  /** y = x Φ(x), where Φ is the normal distribution. */
  void gelu(long x, long y, int n);

  /** dX = dY · (Φ(x) + x φ(x)). */
  void geluBackward(long x, long dY, long dX, int n);

  /** y = log(x) for positive, finite and normal x. A NaN stays one. */
  void logOfNormal(long x, long y, int n);

  /** y = tanh(x), given exp(2x). Near zero that form cancels, and Taylor's series takes over. */
  void tanh(long x, long expOfTwice, long y, int n);

  /** y = numerator / (x + shift). */
  void reciprocal(float numerator, long x, float shift, long y, int n);

  void sqrt(long x, long y, int n);

  /** y = x above zero, and leak · x elsewhere, for a leak from 0 to 1. */
  void rectify(long x, float leak, long y, int n);

  /** y = 1 where x is above zero, and leak elsewhere. */
  void step(long x, float leak, long y, int n);

  void adamW(AdamUpdate update, long w, long g, long m, long v, int n);

  /** y = log(x) for any x, one element at a time. */
  default void log(long x, long y, int n) {
    for (long i = 0; i < n * NativeMemory.FLOAT; i += NativeMemory.FLOAT) {
      NativeMemory.set(y + i, (float) StrictMath.log(NativeMemory.get(x + i)));
    }
  }

  /** The numbers of one AdamW step. */
  record AdamUpdate(
      float clip,
      float beta1,
      float beta2,
      float epsilon,
      float shrink,
      float stepSize,
      float correction) {}
}
