package dev.stemma.kernels.internal.cuda;

/** The shape of a launch: x · y · z blocks, each of {@code width} · {@code height} threads. */
public record Grid(int x, int y, int z, int width, int height) {
  static final int BLOCK = 256;
  static final int TILE = 16;

  private static final int WARP = 32;
  private static final int WARPS = 4;

  /** A thread for each quad of a matrix, as {@code my_quad} expects. */
  static Grid ofQuads(int rows, int columns) {
    int quads = Math.multiplyExact(rows, Math.ceilDiv(columns, 4));
    return ofBlocks(Math.ceilDiv(quads, BLOCK));
  }

  static Grid ofBlocks(int blocks) {
    return new Grid(blocks, 1, 1, BLOCK, 1);
  }

  /** This many warps, as {@code global_warp_id} expects. */
  static Grid ofWarps(int warps) {
    return new Grid(Math.ceilDiv(warps, WARPS), 1, 1, WARP, WARPS);
  }

  /** As {@link #ofWarps}, in blocks of the 8 that {@code add_block_sums} expects. */
  static Grid ofPooledWarps(int warps) {
    return new Grid(Math.ceilDiv(warps, 8), 1, 1, WARP, 8);
  }

  /** {@code units} warps for each tile of each sentence's rows, as {@code my_rows} expects. */
  static Grid ofTiles(int sentences, int longest, int units) {
    return new Grid(
        sentences, Math.ceilDiv(longest, TILE), Math.ceilDiv(units, WARPS), WARP, WARPS);
  }

  /** A block of 8 warps for each 64 rows of 128 columns, for {@code bias_activation_backward}. */
  static Grid ofStrips(int rows, int columns) {
    int blocks = Math.multiplyExact(Math.ceilDiv(rows, 64), Math.ceilDiv(columns, 128));
    return new Grid(blocks, 1, 1, WARP, 8);
  }
}
