package dev.stemma.kernels.internal.cpu;

/** Copies that lay operands out as a {@link MicroKernel} reads them fastest. */
public interface Packing {
  /** Rows are transposed this many at a time, and no vector has more lanes. */
  int GROUP = 16;

  /** Copies [rows, columns], and pads each row with zeros to whole vectors. */
  void copy(long from, long fromRow, int rows, int columns, long to, long toRow);

  /**
   * Copies [rows, columns] to [columns, rows]. The new rows need room for whole groups, and are
   * padded to that with their last element.
   */
  void transpose(long from, long fromRow, int rows, int columns, long to, long toRow);

  /** So many elements, rounded up to whole groups. */
  static int grouped(int elements) {
    return (elements + GROUP - 1) & -GROUP;
  }
}
