package dev.stemma.kernels.internal.cpu;

/** The loops of products in int8, whose step is four numbers that are neighbours in depth. */
public interface Int8Kernels {
  MicroKernel microKernel();

  /** The room that a row needs, of activations or of weights. */
  long rowBytes(int depth);

  /** Rounds up to one tile's rows of activations. There must be room for a whole tile. */
  void quantizeTile(
      VectorOps ops, long from, long fromRow, int rows, int depth, long to, long toRow);

  /** Rounds each row to the levels from -127 to 127, as 8-bit files do, and writes its scale. */
  void quantizeWeights(
      long from, long fromRow, int rows, int depth, long to, long toRow, long scales);

  /** y = levels · scale, for a run of any length. */
  void dequantize(long levels, float scale, long y, int n);

  /** Adds 128 to each level, since one factor of the instruction must have no sign. */
  void offsetWeights(long levels, int words);
}
