package dev.stemma.tensor;

/**
 * What a tensor's elements hold. Operations compute on {@link #F32} and index with {@link #I32}.
 */
public enum ElementType {
  /** A {@code float}. */
  F32(4),
  /** An {@code int}. */
  I32(4),
  /** The upper 16 bits of a {@code float}, rounded to the nearest. */
  BF16(2),
  /** A whole number from -127 to 127, times its row's entry in {@link Tensor#scales}. */
  I8(1);

  private final int bytes;

  ElementType(int bytes) {
    this.bytes = bytes;
  }

  /** The size of one element. */
  public int bytes() {
    return bytes;
  }
}
