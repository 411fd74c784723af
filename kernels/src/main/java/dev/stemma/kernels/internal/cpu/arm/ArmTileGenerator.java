package dev.stemma.kernels.internal.cpu.arm;

import static dev.stemma.kernels.internal.cpu.arm.ArmAssembler.TEMPORARY;
import static dev.stemma.kernels.internal.cpu.arm.ArmAssembler.VECTOR;

import dev.stemma.kernels.internal.cpu.Int8Kernels;
import dev.stemma.kernels.internal.cpu.generated.MachineCode;
import dev.stemma.kernels.internal.cpu.generated.TileShape;
import dev.stemma.tensor.DeviceOptions.Precision;

/**
 * Writes the innermost loop of every matrix product, for one precision and one shape of tile.
 *
 * <p>The sums of up to six rows by four vectors stay in registers. {@code fmla} and {@code sdot}
 * multiply a vector of b by one word of a. {@code smmla} and {@code bfmmla} multiply two rows by
 * two columns over two steps, so their sums are squares, which are turned into rows at the end.
 */
final class ArmTileGenerator {
  // General registers. Those from 0 to 5 are at the tile's rows of a.
  private static final int DEPTH = 6,
      LEFT_STEP = 7,
      RIGHT = 8,
      RIGHT_STEP = 9,
      COUNT = 10,
      RESULT = 11,
      RESULT_ROW = 12,
      LEFT_ROW = 13,
      RAGGED_LANES = 14,
      TILES_LEFT = 15,
      POINTER = 16;

  // Vector registers. The sums come first.
  private static final int FIRST_RIGHT = 24, FIRST_LEFT = 28, SPARE = 31;

  private final ArmAssembler x = new ArmAssembler(0);
  private final TileShape tile;
  private final int rows;
  private final int vectors;
  private final ArmOp multiply;

  /** The steps that one instruction covers. */
  private final int together;

  /** The rows of sums. Squares have an even number. */
  private final int height;

  ArmTileGenerator(ArmInstructionSet set, TileShape tile) {
    this.tile = tile;
    rows = tile.rows();
    vectors = tile.vectors();
    multiply = set.multiply(tile.precision());
    together = set.stepsTogether(tile.precision());
    height = Math.ceilDiv(rows, together) * together;
  }

  /** The function computes a column of such tiles. */
  MachineCode generate() {
    x.loadArgument(0, TileShape.A);
    x.loadArgument(LEFT_ROW, TileShape.A_ROW);
    x.loadArgument(LEFT_STEP, TileShape.A_STEP);
    x.loadArgument(RIGHT_STEP, TileShape.B_STEP);
    x.loadArgument(RESULT, TileShape.C);
    x.loadArgument(RESULT_ROW, TileShape.C_ROW);
    x.loadArgument(TILES_LEFT, TileShape.TILES);
    x.loadArgument(RAGGED_LANES, TileShape.RAGGED_LANES);
    if (together == 2) {
      x.op(ArmOp.ADD, LEFT_STEP, LEFT_STEP, LEFT_STEP);
      x.op(ArmOp.ADD, RIGHT_STEP, RIGHT_STEP, RIGHT_STEP);
    }
    int nextTile = x.here();
    for (int i = 1; i < rows; i++) {
      x.op(ArmOp.ADD, i, i - 1, LEFT_ROW);
    }
    clear();
    if (tile.precision() == Precision.INT8) {
      multiplyOutliers();
    }
    multiply();
    if (together == 2) {
      turnSquaresIntoRows();
    }
    if (tile.precision() == Precision.INT8) {
      scale();
    }
    addBias();
    addOldResult();
    store();
    x.op(ArmOp.ADD, 0, rows - 1, LEFT_ROW);
    x.countDown(TILES_LEFT, 1, nextTile);
    return x.finish();
  }

  private int sum(int row, int vector) {
    return row * vectors + vector;
  }

  /** The result's memory is on its way while the sums are computed. */
  private void clear() {
    x.add(POINTER, RESULT, 0);
    for (int i = 0; i < rows; i++) {
      x.immediate(ArmOp.PRFM, 0, POINTER, 0);
      x.op(ArmOp.ADD, POINTER, POINTER, RESULT_ROW);
    }
    for (int sum = 0; sum < height * vectors; sum++) {
      x.op(ArmOp.ZERO, sum, 0);
    }
  }

  private void multiply() {
    x.set(DEPTH, 0);
    x.loadArgument(RIGHT, TileShape.B);
    x.loadArgument(COUNT, TileShape.STEPS);
    int nextStep = x.here();
    step();
    x.op(ArmOp.ADD, DEPTH, DEPTH, LEFT_STEP);
    x.op(ArmOp.ADD, RIGHT, RIGHT, RIGHT_STEP);
    x.countDown(COUNT, together, nextStep);
  }

  private void step() {
    if (together == 2) {
      stepOfSquares();
      return;
    }
    load(RIGHT);
    for (int i = 0; i < rows; i++) {
      int left = FIRST_LEFT + i % 4;
      x.op(ArmOp.LDR_S_INDEXED, left, i, DEPTH);
      for (int j = 0; j < vectors; j++) {
        x.op(multiply, sum(i, j), FIRST_RIGHT + j, left);
      }
    }
  }

  /**
   * Of rows i and i + 1, sum(i, j) has the first two columns of vector j, and sum(i + 1, j) the
   * other two. Here b is always a packed panel, so a ragged tile may read a whole vector's columns.
   */
  private void stepOfSquares() {
    for (int i = 0; i < rows; i += 2) {
      int left = FIRST_LEFT + i / 2;
      x.op(ArmOp.LDR_D_INDEXED, left, i, DEPTH);
      if (i + 1 < rows) {
        x.op(ArmOp.LDR_D_INDEXED, SPARE, i + 1, DEPTH);
        x.op(ArmOp.ZIP1_PAIRS, left, left, SPARE);
      }
    }
    for (int j = 0; j < vectors; j++) {
      int right = FIRST_RIGHT + j % 2 * 2;
      x.pair(ArmOp.LDP_Q, right, right + 1, RIGHT, j * 2 * VECTOR);
      for (int i = 0; i < height; i++) {
        x.op(multiply, sum(i, j), FIRST_LEFT + i / 2, right + i % 2);
      }
    }
  }

  private void turnSquaresIntoRows() {
    for (int i = 0; i < rows; i += 2) {
      for (int j = 0; j < vectors; j++) {
        x.copy(SPARE, sum(i, j));
        x.op(ArmOp.ZIP1_PAIRS, sum(i, j), SPARE, sum(i + 1, j));
        x.op(ArmOp.ZIP2_PAIRS, sum(i + 1, j), SPARE, sum(i + 1, j));
      }
    }
  }

  /** The high digits, at the few steps that have any, and then a shift to their place. */
  private void multiplyOutliers() {
    seekTerm(Int8Kernels.OUTLIERS);
    x.op(ArmOp.ADD, POINTER, 0, DEPTH);
    x.immediate(ArmOp.LDR_W, COUNT, POINTER, 0);
    x.compare(COUNT, 0);
    int none = x.jumpAhead(ArmOp.B_EQUAL);
    int next = x.here();
    x.add(POINTER, POINTER, Integer.BYTES);
    x.immediate(ArmOp.LDR_W, TEMPORARY, POINTER, 0);
    x.loadArgument(DEPTH, TileShape.PLANE);
    x.op(ArmOp.ADD_FOURFOLD, DEPTH, DEPTH, TEMPORARY);
    x.loadArgument(RIGHT, TileShape.B_STEP);
    x.op(ArmOp.MUL, TEMPORARY, TEMPORARY, RIGHT);
    x.loadArgument(RIGHT, TileShape.B);
    x.op(ArmOp.ADD, RIGHT, RIGHT, TEMPORARY);
    step();
    x.countDown(COUNT, 1, next);
    for (int sum = 0; sum < height * vectors; sum++) {
      x.shift(ArmOp.SHL, sum, sum, Byte.SIZE);
    }
    x.land(none);
  }

  /** Sets DEPTH to the place in a row of one of the terms that follow its digits. */
  private void seekTerm(int term) {
    x.loadArgument(DEPTH, TileShape.PLANE);
    x.op(ArmOp.ADD, DEPTH, DEPTH, DEPTH);
    x.add(DEPTH, DEPTH, term);
  }

  /** Both factors have a sign, so the weights have no offset to take out. */
  private void scale() {
    x.loadArgument(POINTER, TileShape.COLUMN_SCALES);
    load(POINTER);
    seekTerm(Int8Kernels.SCALE);
    for (int i = 0; i < rows; i++) {
      x.op(ArmOp.LDR_S_INDEXED, SPARE, i, DEPTH);
      for (int j = 0; j < vectors; j++) {
        int sum = sum(i, j);
        x.op(ArmOp.SCVTF, sum, sum);
        x.op(ArmOp.FMUL, sum, sum, FIRST_RIGHT + j);
        x.op(ArmOp.FMUL_FIRST, sum, sum, SPARE);
      }
    }
  }

  private void addBias() {
    int absent = skipUnless(TileShape.BIAS);
    load(POINTER);
    for (int i = 0; i < rows; i++) {
      addToRow(i);
    }
    x.land(absent);
  }

  private void addOldResult() {
    int absent = skipUnless(TileShape.ADD);
    x.add(POINTER, RESULT, 0);
    for (int i = 0; i < rows; i++) {
      load(POINTER);
      addToRow(i);
      x.op(ArmOp.ADD, POINTER, POINTER, RESULT_ROW);
    }
    x.land(absent);
  }

  private void addToRow(int row) {
    for (int j = 0; j < vectors; j++) {
      x.op(ArmOp.FADD, sum(row, j), sum(row, j), FIRST_RIGHT + j);
    }
  }

  /** Loads an argument into POINTER, and jumps ahead if it is zero. */
  private int skipUnless(int argument) {
    x.loadArgument(POINTER, argument);
    x.compare(POINTER, 0);
    return x.jumpAhead(ArmOp.B_EQUAL);
  }

  /** Loads the tile's width into the registers of b. */
  private void load(int base) {
    if (tile.ragged()) {
      x.loadRagged(FIRST_RIGHT, base, RAGGED_LANES);
    } else {
      x.loadAll(FIRST_RIGHT, vectors, base);
    }
  }

  private void store() {
    for (int i = 0; i < rows; i++) {
      if (tile.ragged()) {
        x.storeRagged(sum(i, 0), RESULT, RAGGED_LANES);
      } else {
        x.storeAll(sum(i, 0), vectors, RESULT);
      }
      x.op(ArmOp.ADD, RESULT, RESULT, RESULT_ROW);
    }
  }
}
