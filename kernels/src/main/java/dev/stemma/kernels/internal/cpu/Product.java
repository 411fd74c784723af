package dev.stemma.kernels.internal.cpu;

/**
 * One thread's matrix product, on operands where they lie: name the left and the right, then say
 * where the result goes. It is reused, so the many small products of attention allocate nothing.
 *
 * <p>Depth is counted in steps of four bytes: one fp32 number, two in 16 bits or four in int8.
 */
public final class Product {
  /** The rows that meet every panel before the next rows do: whole tiles, on AMX too. */
  static final int BAND = 96;

  /** Room for the bare sums of one row under the widest panel, and of a band. */
  public static final int SPARE_ROW = 64 * Float.BYTES;

  public static final long SPARE_BYTES = (long) BAND * SPARE_ROW;

  /** Step k of row i is at {@code a + i * aRow + k * aStep}. */
  public long a;

  public long aRow;
  public long aStep;
  public int rows;
  public int steps;

  /** Step k of all columns is at {@code b + k * bStep}. */
  public long b;

  public long bStep;
  public int columns;
  public boolean padded;

  /** If not 0, the panel that comes next. It is fetched while this one is multiplied. */
  public long ahead;

  public long c;
  public long cRow;
  public boolean add;
  public long bias;

  /** In integers, what each column's sums are multiplied by. */
  public long columnScales;

  /** In int16, what each row's are. */
  public long rowScales;

  /** Whether the spare room has what the tiles need to know of this left operand. */
  public boolean hasRowTerms;

  public final long spare;

  private final MicroKernel usual;

  public Product(MicroKernel usual, long spare) {
    this.usual = usual;
    this.spare = spare;
  }

  /** The left operand [rows, steps], with any strides. */
  public Product of(long address, long rowStride, long columnStride, int rows, int steps) {
    this.a = address;
    this.aRow = rowStride;
    this.aStep = columnStride;
    this.rows = rows;
    this.steps = steps;
    this.hasRowTerms = false;
    return this;
  }

  /** The right operand [steps, columns], whose rows are runs of elements. */
  public Product times(long address, long rowStride, int columns) {
    this.b = address;
    this.bStep = rowStride;
    this.columns = columns;
    this.padded = false;
    this.ahead = 0;
    return this;
  }

  /** As {@link #times}, for rows that {@link Packing} has padded to whole vectors. */
  Product timesPadded(long address, long rowStride, int columns) {
    times(address, rowStride, columns).padded = true;
    return this;
  }

  Product before(long nextPanel) {
    ahead = nextPanel;
    return this;
  }

  void writeTo(long c, long cRow) {
    into(c, cRow, false, 0);
  }

  /**
   * Writes or adds the product to c.
   *
   * @param bias the address of elements to add to each row, or 0
   */
  public void into(long c, long cRow, boolean add, long bias) {
    into(usual, c, cRow, add, bias);
  }

  void into(MicroKernel kernel, long c, long cRow, boolean add, long bias) {
    this.c = c;
    this.cRow = cRow;
    this.add = add;
    this.bias = bias;
    kernel.multiply(this);
  }
}
