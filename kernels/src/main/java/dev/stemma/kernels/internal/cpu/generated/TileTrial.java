package dev.stemma.kernels.internal.cpu.generated;

import static dev.stemma.kernels.internal.cpu.NativeMemory.FLOAT;

import dev.stemma.kernels.internal.cpu.Int8Kernels;
import dev.stemma.kernels.internal.cpu.MicroKernel;
import dev.stemma.kernels.internal.cpu.Packing;
import dev.stemma.kernels.internal.cpu.Product;
import dev.stemma.kernels.internal.cpu.loop.KernelFailure;
import dev.stemma.tensor.DeviceOptions.Precision;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;

/** Runs each tile once on small whole numbers, whose products are exact in every precision. */
final class TileTrial {
  private static final int COLUMNS = 64;
  private static final int[] HEIGHTS = {1, 2, 3, 4, 5, 2 * MicroKernel.ROWS};

  /** The words of a row of a: two planes, and what int8 keeps after them. */
  private static final int A_ROW = 208;

  /** The rows that a matrix unit reads at a time. */
  private static final int BLOCK = 32;

  private static final int OUTLIER_STEP = 2;

  private final Target target;
  private final Precision precision;
  private final int perStep;
  private final int rows;
  private final int panel;
  private final int steps;
  private final boolean winograd;
  private final int plane;
  private final int[] a = new int[2 * BLOCK * A_ROW];
  private final int[] b;

  private TileTrial(Target target, Precision precision) {
    winograd = target.usesWinograd(precision);
    steps = winograd ? 50 : 17;
    plane = Packing.grouped(steps);

    this.target = target;
    this.precision = precision;
    perStep = TileShape.depthOfStep(precision);
    rows = precision == Precision.FP32 || winograd ? 2 * MicroKernel.ROWS : BLOCK + 4;
    panel = target.tileVectors() * target.lanes();
    b = new int[plane * panel];
  }

  static void require(Target target, Precision precision, MicroKernel kernel) {
    if (!new TileTrial(target, precision).passes(kernel)) {
      throw new KernelFailure("its " + precision + " product gives wrong results");
    }
  }

  // Columns repeat every five, which keeps the expected result cheap.
  private int right(int k, int column) {
    return ((k + column % 5 * (k + 1)) % 7 - 3)
        * (!isLarge(k) ? 1 : precision == Precision.INT7 ? 21 : 40);
  }

  /** The second group is too large to be added in 16 bits, and for Winograd to be one digit. */
  private boolean isLarge(int k) {
    return precision.isForInference() && k / perStep / Int8Kernels.GROUP_STEPS == 1;
  }

  private int left(int row, int k) {
    if (isLarge(k)) {
      return -40 - row % 3 - (precision == Precision.INT7 ? k % 2 * 60 : 0);
    }
    boolean outlier = precision.isForInference() && k == OUTLIER_STEP * perStep;
    return (row + k * (row + 2)) % 11 - 5 + (outlier ? 256 : 0);
  }

  private boolean passes(MicroKernel kernel) {
    float[] expected = prepare();
    float[] twos = new float[rows * COLUMNS];
    Arrays.fill(twos, 2);
    try (Arena arena = Arena.ofConfined()) {
      long left = arena.allocateFrom(ValueLayout.JAVA_INT, a).address();
      long right = arena.allocateFrom(ValueLayout.JAVA_INT, b).address();
      MemorySegment terms = arena.allocateFrom(ValueLayout.JAVA_FLOAT, twos);
      for (int row = 0; precision.isForInference() && row < rows; row += MicroKernel.ROWS) {
        kernel.arrangeDigits(left + row * FLOAT * A_ROW, A_ROW * FLOAT, steps);
      }
      kernel.arrange(right, steps, terms.address() + panel * FLOAT);
      MemorySegment constants = arena.allocateFrom(ValueLayout.JAVA_FLOAT, twos);
      MemorySegment c = arena.allocate(constants.byteSize());
      Product product = new Product(kernel, arena.allocate(Product.SPARE_BYTES).address());
      product.columnScales = terms.address();
      float[] halves = new float[rows];
      Arrays.fill(halves, 0.5f);
      product.rowScales = arena.allocateFrom(ValueLayout.JAVA_FLOAT, halves).address();
      for (int height : HEIGHTS) {
        int m = height > MicroKernel.ROWS ? rows : height;
        for (int vectors = 0; vectors <= target.tileVectors(); vectors++) {
          int n = Math.max(3, vectors * target.lanes());
          c.copyFrom(constants);
          product
              .of(left, A_ROW * FLOAT, FLOAT, m, steps)
              .times(right, panel * FLOAT, n)
              .into(c.address(), COLUMNS * FLOAT, true, constants.address());
          float[] wanted = twos.clone();
          for (int row = 0; row < m; row++) {
            System.arraycopy(expected, row * COLUMNS, wanted, row * COLUMNS, n);
          }
          if (!Arrays.equals(c.toArray(ValueLayout.JAVA_FLOAT), wanted)) {
            return false;
          }
        }
      }
      return true;
    }
  }

  /** Lays the operands out, and returns their product plus the bias and the old result. */
  private float[] prepare() {
    float[] expected = new float[rows * COLUMNS];
    for (int k = 0; k < steps * perStep; k++) {
      for (int column = 0; column < panel; column++) {
        b[k / perStep * panel + column] |= encode(right(k, column), k);
      }
    }
    for (int row = 0; row < rows; row++) {
      int[] sums = new int[5];
      int total = 0;
      for (int k = 0; k < steps * perStep; k++) {
        int value = left(row, k);
        total += value;
        a[row * A_ROW + k / perStep] |= encode(value > 5 ? value - 256 : value, k);
        for (int column = 0; column < sums.length; column++) {
          sums[column] += value * right(k, column);
        }
      }
      describeInt8Row(row * A_ROW, total);
      for (int column = 0; column < COLUMNS; column++) {
        expected[row * COLUMNS + column] = sums[column % sums.length] + 4f;
      }
    }
    return expected;
  }

  /** The row's scale undoes that of the columns. */
  private void describeInt8Row(int start, int total) {
    int terms = start + 2 * plane;
    a[start + plane + OUTLIER_STEP] = 1;
    a[terms + Int8Kernels.SCALE / 4] = Float.floatToRawIntBits(0.5f);
    a[terms + Int8Kernels.EXCESS / 4] = 128 * total;
    int list = terms + Int8Kernels.OUTLIERS / 4;
    for (int step = 0; step < steps; step++) {
      if (step == OUTLIER_STEP || (winograd && isLarge(step * perStep))) {
        a[list + ++a[list]] = step;
      }
    }
  }

  private int encode(int value, int k) {
    int width = Integer.SIZE / perStep;
    int bits =
        precision.isForInference() || precision == Precision.INT16
            ? value & ((1 << width) - 1)
            : Float.floatToRawIntBits((float) value) >>> (Integer.SIZE - width);
    return bits << (k % perStep * width);
  }
}
