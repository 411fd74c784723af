package dev.stemma.kernels.internal.cpu;

/**
 * The bottom of a matrix product: tiles of a few rows and vectors, whose sums stay in registers.
 *
 * <p>Each element is one chain of multiply-adds in the order of depth. So its bits do not depend on
 * the tile, the thread or the other rows of the batch.
 */
public interface MicroKernel {
  /** The rows of a whole tile. */
  int ROWS = 6;

  void multiply(Product product);

  /** Whether the tiles add the two operands, each of which must leave a bit to spare. */
  default boolean addsOperands() {
    return false;
  }

  /** The words that a panel needs after its scales. */
  default int termWords(int steps) {
    return 0;
  }

  /**
   * Turns a panel, as a {@link Packer} wrote it, into the form that the tiles read.
   *
   * @param terms the place of its {@link #termWords}
   */
  default void arrange(long panel, int steps, long terms) {}

  /** Turns the digits of one tile's rows into the form that the tiles read. */
  default void arrangeDigits(long rows, long stride, int steps) {}
}
