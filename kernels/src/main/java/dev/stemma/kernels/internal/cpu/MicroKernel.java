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

  /** Turns whole panels, as a {@link Packer} wrote them, into the form that the tiles read. */
  default void arrange(long panels, int words) {}
}
