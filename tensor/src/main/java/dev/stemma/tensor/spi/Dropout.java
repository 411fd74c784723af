package dev.stemma.tensor.spi;

import dev.stemma.tensor.Tensor;
import org.jspecify.annotations.Nullable;

/**
 * A dropout mask that is never stored. Whether an element survives is a hash of the key and the
 * element's index, so backward passes, resumed runs and all devices see the same mask.
 *
 * @param rowIndices I32 [rows]: the index of each row's first element, which within a sequence
 *     rises by {@link #POSITION_STEP} a row. Without them an element's index is its offset in the
 *     tensor.
 */
public record Dropout(float rate, int key, @Nullable Tensor rowIndices) {
  /** Between the indices of two rows. Irrational shares of 2³² keep their runs of indices apart. */
  public static final int POSITION_STEP = 0x6A09E667;

  /** Between the indices of two heads of attention. */
  public static final int HEAD_STEP = 0xBB67AE85;

  /** Drops nothing. */
  public static final Dropout NONE = new Dropout(0, 0);

  /** The hash starts from index · STRIDE + key. */
  public static final int STRIDE = 0x9E3779B9;

  /** The factor of the hash's first round. */
  public static final int FIRST_MIX = 0x85EBCA6B;

  /** The factor of the hash's second round. */
  public static final int SECOND_MIX = 0xC2B2AE35;

  /** Refuses a rate outside [0, 1). */
  public Dropout {
    if (!(rate >= 0 && rate < 1)) {
      throw new IllegalArgumentException("A dropout rate lies in [0, 1), unlike " + rate);
    }
  }

  /** A mask by each element's offset in the tensor. */
  public Dropout(float rate, int key) {
    this(rate, key, null);
  }

  /** Whether anything is dropped. */
  public boolean isActive() {
    return rate > 0;
  }

  /** Elements whose 24-bit hash is below this are dropped. */
  public int threshold() {
    return (int) (rate * (1 << 24));
  }

  /** What survivors are multiplied by, so that the mean stays. */
  public float scale() {
    return 1 / (1 - rate);
  }

  /** Zero or {@link #scale}. The index may have wrapped round. */
  public float factor(int index) {
    int hash = index * STRIDE + key; // Then the multiplying rounds of MurmurHash3's finaliser.
    hash = (hash ^ (hash >>> 16)) * FIRST_MIX;
    hash = (hash ^ (hash >>> 13)) * SECOND_MIX;
    return (hash >>> 8) < threshold() ? 0 : scale();
  }
}
