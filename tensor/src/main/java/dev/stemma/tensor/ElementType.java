package dev.stemma.tensor;

/** What a tensor's cells hold. Values are {@link #F32} and indices {@link #I32}. */
public enum ElementType {
  /** A {@code float}. */
  F32(4),
  /** An {@code int}. */
  I32(4),
  /** The form in which a GPU keeps the operands of its products. */
  BF16(2);

  private final int bytes;

  ElementType(int bytes) {
    this.bytes = bytes;
  }

  /** The size of one cell. */
  public int bytes() {
    return bytes;
  }
}
