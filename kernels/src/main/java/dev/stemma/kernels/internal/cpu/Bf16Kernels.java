package dev.stemma.kernels.internal.cpu;

/** The loops of products in bf16, whose step is a pair of numbers that are neighbours in depth. */
public interface Bf16Kernels {
  MicroKernel microKernel();

  /** Rounds rows that run along the depth, and pads them with zeros to whole vectors. */
  void round(long from, long fromRow, int rows, int columns, long to, long toRow);

  /** Rounds rows that run across the depth, and interleaves each two. An odd one gets zeros. */
  void pair(long from, long fromRow, int rows, int columns, long to, long toRow);
}
