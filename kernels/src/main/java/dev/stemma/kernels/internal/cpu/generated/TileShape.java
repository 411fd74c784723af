package dev.stemma.kernels.internal.cpu.generated;

import dev.stemma.kernels.internal.cpu.Packing;
import dev.stemma.tensor.DeviceOptions.Precision;

/**
 * What one function of a product is written for. It computes a column of such tiles.
 *
 * @param ragged whether the tile is one vector, of which only some lanes exist
 */
public record TileShape(Precision precision, int rows, int vectors, boolean ragged) {
  // The function's arguments. Most are the fields of a Product.
  public static final int A = 0,
      A_ROW = 1,
      A_STEP = 2,
      B = 3,
      B_STEP = 4,
      STEPS = 5,
      C = 6,
      C_ROW = 7,
      TILES = 8,
      RAGGED_LANES = 9,
      ADD = 10,
      BIAS = 11,
      PLANE = 12,
      COLUMN_SCALES = 13,
      BARE_SUMS = 14,
      AHEAD = 15;

  /**
   * The bytes of the next panel to fetch at each step. Only the widest tile, never ragged, does.
   */
  public static final int PACE = RAGGED_LANES;

  /** What {@link Target#panelTerms} wrote, for tiles that need it. Their steps are four bytes. */
  public static final int NORMS = A_STEP;

  /** The {@link #third} of Winograd's tiles, whose steps are four bytes too. */
  public static final int THIRD = A_STEP;

  /** In int16, whose rows have no planes. */
  public static final int ROW_SCALES = PLANE;

  /** In whole groups of steps. What three leave is multiplied plainly. */
  public static int third(int steps) {
    return steps / 3 & -Packing.GROUP;
  }

  /** The numbers in a step of four bytes. */
  public static int depthOfStep(Precision precision) {
    return precision.isForInference() ? 4 : precision == Precision.FP32 ? 1 : 2;
  }
}
