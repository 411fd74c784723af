package dev.stemma.kernels.internal.cpu;

import static dev.stemma.kernels.internal.cpu.NativeMemory.FLOAT;

import dev.stemma.tensor.ElementType;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.MemoryPool;
import dev.stemma.tensor.spi.Unary;
import org.jspecify.annotations.Nullable;

/**
 * Large matrix products, cut into blocks for the caches and the threads.
 *
 * <p>A task owns a block of the result. It copies its part of the right operand into panels as wide
 * as a tile, which stay in the second-level cache while the rows of the left operand pass by.
 */
final class Gemm {
  /** The columns of a panel: a whole number of tiles, and of transposed groups. */
  static final int PANEL = 64;

  private static final long PANEL_ROW = PANEL * FLOAT;

  /** The most depth that one pass covers. A Xeon's wide tile waits for memory in a deeper one. */
  private static final int DEPTH = Processor.INTEL ? 384 : 768;

  /** The most elements of the right operand that a task keeps in its cache. */
  private static final int BLOCK = 147_456;

  /** The rows that meet every panel before the next rows do. */
  private static final int BAND = 8 * MicroKernel.ROWS;

  /** Fewer multiply-adds than this are not worth handing to another thread. */
  private static final long GRAIN = 1 << 18;

  /** The columns that one task transposes. */
  private static final int SLICE = 256;

  /**
   * Marks a packed weight. Its elements are floats, but no other operation may take it for a
   * matrix.
   */
  private static final ElementType PACKED = ElementType.I32;

  private final WorkerPool workers;
  private final Scratch transposedLeft;

  private final @Nullable Bf16Gemm bf16;

  Gemm(WorkerPool workers, MemoryPool pool, boolean bf16) {
    this.bf16 = bf16 ? new Bf16Gemm(workers, pool) : null;
    this.workers = workers;
    this.transposedLeft = new Scratch(pool);
  }

  /** An operand [depth, columns], as it lies or as {@link #pack} left it. */
  private record Right(Matrix elements, boolean packed) {}

  /**
   * The product and the bias are written or added to sums, and then y = f(sums).
   *
   * @param bias an address, or 0
   */
  private record Result(Matrix sums, boolean add, long bias, Unary f, Matrix y) {}

  void matmul(Tensor a, boolean transposeA, Tensor b, boolean transposeB, Tensor c, boolean add) {
    Matrix sums = Matrix.of(c);
    if (bf16 != null) {
      bf16.multiply(
          transposeA ? Matrix.of(a).transposed() : Matrix.of(a),
          transposeB ? Matrix.of(b).transposed() : Matrix.of(b),
          c.rows(),
          c.columns(),
          transposeA ? a.rows() : a.columns(),
          sums,
          add,
          0,
          Unary.IDENTITY,
          sums);
      return;
    }
    Plan plan =
        new Plan(
            transposeA ? transposed(a) : Matrix.of(a),
            new Right(transposeB ? Matrix.of(b).transposed() : Matrix.of(b), false),
            new Result(sums, add, 0, Unary.IDENTITY, sums),
            transposeA ? a.rows() : a.columns());
    share(plan, c.rows(), c.columns());
  }

  void linear(
      Tensor x,
      Tensor weight,
      @Nullable Tensor bias,
      Unary f,
      @Nullable Tensor preactivation,
      Tensor y) {
    Matrix sums = Matrix.of(preactivation == null ? y : preactivation);
    if (bf16 != null && weight.type() != PACKED) {
      bf16.multiply(
          Matrix.of(x),
          Matrix.of(weight).transposed(),
          y.rows(),
          y.columns(),
          x.columns(),
          sums,
          false,
          bias == null ? 0 : bias.address(),
          f,
          Matrix.of(y));
      return;
    }
    Plan plan =
        new Plan(
            Matrix.of(x),
            new Right(Matrix.of(weight).transposed(), weight.type() == PACKED),
            new Result(sums, false, bias == null ? 0 : bias.address(), f, Matrix.of(y)),
            x.columns());
    share(plan, y.rows(), y.columns());
  }

  /** A weight [out, in] as panels [out / PANEL, in, PANEL]. */
  Tensor pack(Scope scope, Tensor weight) {
    int columns = weight.rows();
    int depth = weight.columns();
    int panels = Math.ceilDiv(columns, PANEL);
    Tensor packed = scope.allocate(PACKED, panels, depth, PANEL);
    Matrix from = Matrix.of(weight);
    long to = packed.address();
    workers.run(
        panels,
        (worker, panel) ->
            worker.packing.transpose(
                from.row(panel * PANEL),
                from.rowStride(),
                Math.min(PANEL, columns - panel * PANEL),
                depth,
                to + panel * PANEL_ROW * depth,
                PANEL_ROW));
    return packed;
  }

  /**
   * A wide tile has time to read a transposed operand in place, unless a stride of whole pages
   * crowds it into a few sets of the cache. Otherwise it is copied.
   */
  private Matrix transposed(Tensor a) {
    Matrix from = Matrix.of(a);
    boolean crowded = a.columns() >= 1_024 && Integer.bitCount(a.columns()) == 1;
    if (!crowded) {
      return from.transposed();
    }
    int depth = a.rows();
    int rows = a.columns();
    // An odd number of cache lines to a row spreads the rows over the cache's sets.
    long stride = Packing.grouped(depth) | Packing.GROUP;
    Matrix to = new Matrix(transposedLeft.reserve(rows * stride), stride * FLOAT, FLOAT);
    int slices = Math.ceilDiv(rows, SLICE);
    int groups = Math.ceilDiv(depth, Packing.GROUP);
    workers.split(
        slices * groups,
        (long) SLICE * Packing.GROUP,
        (worker, first, end) -> {
          for (int piece = first; piece < end; piece++) {
            int row = piece / groups * SLICE;
            int k = piece % groups * Packing.GROUP;
            worker.packing.transpose(
                from.at(k, row),
                from.rowStride(),
                Math.min(Packing.GROUP, depth - k),
                Math.min(SLICE, rows - row),
                to.at(row, k),
                to.rowStride());
          }
        });
    return to;
  }

  private void share(Plan plan, int rows, int columns) {
    int panels = Math.ceilDiv(columns, PANEL);
    int tiles = Math.ceilDiv(rows, MicroKernel.ROWS);
    int threads = Math.clamp((long) rows * columns * plan.depth / GRAIN, 1, workers.size());
    // Cutting the columns costs nothing, while each cut of the rows packs the right operand again.
    int fitting = Math.ceilDiv(panels, Math.max(1, BLOCK / (plan.pass() * PANEL)));
    int across = Math.min(panels, Math.ceilDiv(fitting, threads) * threads);
    int down =
        Math.min(
            tiles,
            across % threads == 0 || across > 8 * threads ? 1 : threads / gcd(across, threads));
    workers.run(
        across * down,
        (worker, index) ->
            plan.block(
                worker,
                WorkerPool.share(tiles, index % down, down) * MicroKernel.ROWS,
                Math.min(rows, WorkerPool.share(tiles, index % down + 1, down) * MicroKernel.ROWS),
                WorkerPool.share(panels, index / down, across) * PANEL,
                Math.min(columns, WorkerPool.share(panels, index / down + 1, across) * PANEL)));
  }

  private static int gcd(int a, int b) {
    return b == 0 ? a : gcd(b, a % b);
  }

  private record Plan(Matrix a, Right b, Result result, int depth) {
    /** It follows from the depth alone, as the order of the sums must. */
    int pass() {
      return Packing.grouped(Math.ceilDiv(depth, Math.ceilDiv(depth, DEPTH)));
    }

    void block(Worker worker, int top, int bottom, int left, int right) {
      int pass = pass();
      for (int k = 0; k < depth; k += pass) {
        int steps = Math.min(pass, depth - k);
        long panelBytes = (b.packed ? depth : steps) * PANEL_ROW;
        long panels =
            b.packed
                ? b.elements.address() + left / PANEL * panelBytes + k * PANEL_ROW
                : pack(worker, k, steps, left, right);
        for (int row = top; row < bottom; row += BAND) {
          int end = Math.min(bottom, row + BAND);
          worker.product.of(a.at(row, k), a.rowStride(), a.columnStride(), end - row, steps);
          long panel = panels;
          for (int column = left; column < right; column += PANEL, panel += panelBytes) {
            long bias = k > 0 || result.bias == 0 ? 0 : result.bias + column * FLOAT;
            worker
                .product
                .timesPadded(panel, PANEL_ROW, Math.min(PANEL, right - column))
                .into(
                    result.sums.at(row, column),
                    result.sums.rowStride(),
                    k > 0 || result.add,
                    bias);
          }
          if (k + steps == depth) {
            activate(worker, row, end, left, right);
          }
        }
      }
    }

    private long pack(Worker worker, int k, int steps, int left, int right) {
      long panels = worker.scratch.reserve(Math.max(BLOCK, (long) steps * (right - left + PANEL)));
      Matrix from = b.elements;
      boolean byRows = from.columnStride() == FLOAT;
      int slice = byRows ? 8 : steps; // Either way, memory is read along its rows.
      for (int i = 0; i < steps; i += slice) {
        long panel = panels + i * PANEL_ROW;
        for (int column = left; column < right; column += PANEL, panel += steps * PANEL_ROW) {
          int width = Math.min(PANEL, right - column);
          if (byRows) {
            worker.packing.copy(
                from.at(k + i, column),
                from.rowStride(),
                Math.min(slice, steps - i),
                width,
                panel,
                PANEL_ROW);
          } else {
            worker.packing.transpose(
                from.at(k, column), from.columnStride(), width, steps, panel, PANEL_ROW);
          }
        }
      }
      return panels;
    }

    private void activate(Worker worker, int top, int bottom, int left, int right) {
      if (result.f != Unary.IDENTITY || result.sums.address() != result.y.address()) {
        for (int row = top; row < bottom; row++) {
          worker.activations.apply(
              result.f, result.sums.at(row, left), result.y.at(row, left), right - left);
        }
      }
    }
  }
}
