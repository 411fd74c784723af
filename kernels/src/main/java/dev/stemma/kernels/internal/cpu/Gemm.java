package dev.stemma.kernels.internal.cpu;

import static dev.stemma.kernels.internal.cpu.NativeMemory.FLOAT;

import dev.stemma.kernels.internal.cpu.Packer.Panels;
import dev.stemma.kernels.internal.cpu.loop.Routine;
import dev.stemma.tensor.DeviceOptions.Precision;
import dev.stemma.tensor.ElementType;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.PackedMatrix;
import dev.stemma.tensor.spi.Unary;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Large matrix products, cut into blocks for the caches and the threads.
 *
 * <p>A task owns a block of the result. It copies its part of the right operand into panels as wide
 * as a tile, which stay in the second-level cache while the rows of the left operand pass by.
 */
final class Gemm {
  /** Fewer multiply-adds than this are not worth handing to another thread. */
  private static final long GRAIN = 1 << 18;

  /** Beyond this depth a sum of int8 might not fit in 32 bits, and int16 is coarser than bf16. */
  private static final int DEEPEST = 1 << 16;

  /** The words of a weight that may be read several times, from the last cache. */
  private static final long CACHED = 1 << 21;

  private final Kernels kernels;
  private final WorkerPool workers;

  private final int panel;

  /** The most words of the right operand that a task keeps in its cache. */
  private final int block;

  Gemm(Kernels kernels, WorkerPool workers) {
    this.kernels = kernels;
    this.workers = workers;
    panel = kernels.panelColumns();
    block = panel > Packing.GROUP ? 147_456 : 73_728;
  }

  /**
   * The product and the bias are written or added to sums, and then y = f(sums).
   *
   * @param bias an address, or 0
   */
  private record Result(Matrix sums, boolean add, long bias, Unary f, Matrix y) {
    static Result of(Tensor sums, @Nullable Tensor bias, Unary f, Tensor y) {
      return new Result(Matrix.of(sums), false, bias == null ? 0 : bias.address(), f, Matrix.of(y));
    }

    Result from(int row) {
      return new Result(sums.from(row, 0), add, bias, f, y.from(row, 0));
    }
  }

  void matmul(
      Precision precision,
      Tensor a,
      boolean transposeA,
      Tensor b,
      boolean transposeB,
      Tensor c,
      boolean add) {
    Matrix sums = Matrix.of(c);
    int depth = transposeA ? a.rows() : a.columns();
    new Plan(
            packer(bearable(precision, depth)),
            transposeA ? Matrix.of(a).transposed() : Matrix.of(a),
            transposeB ? Matrix.of(b).transposed() : Matrix.of(b),
            null,
            c.rows(),
            c.columns(),
            depth,
            new Result(sums, add, 0, Unary.IDENTITY, sums))
        .run();
  }

  void linear(
      Precision precision,
      Tensor x,
      Tensor weight,
      @Nullable Tensor bias,
      Unary f,
      @Nullable Tensor preactivation,
      Tensor y) {
    Packer packer = packer(bearable(precision, x.columns()));
    Result result = Result.of(preactivation == null ? y : preactivation, bias, f, y);
    Matrix b = Matrix.of(weight).transposed();
    new Plan(packer, Matrix.of(x), b, null, y.rows(), y.columns(), x.columns(), result).run();
  }

  void linear(Tensor x, PackedMatrix weight, @Nullable Tensor bias, Unary f, Tensor y) {
    Packer shared = packer(weight.format());
    Matrix a = Matrix.of(x);
    Matrix b = Matrix.of(weight.memory());
    Result result = Result.of(y, bias, f, y);
    int rows = y.rows();
    int columns = weight.rows();
    int depth = weight.columns();
    Panels panels = shared.panels(b.address(), depth, columns);
    int threads = workers.size();
    if (rows < Product.BAND * threads || shared.words(depth, columns) > CACHED) {
      new Plan(shared, a, b, panels, rows, columns, depth, result).run();
      return;
    }
    // A thread rounds a few rows and multiplies them at once, while they are in its cache.
    int tiles = Math.ceilDiv(rows, MicroKernel.ROWS);
    int parts = Math.ceilDiv(rows, 2 * Product.BAND * threads) * threads;
    workers.run(
        parts,
        (worker, part) -> {
          int top = WorkerPool.share(tiles, part, parts) * MicroKernel.ROWS;
          int bottom = Math.min(rows, WorkerPool.share(tiles, part + 1, parts) * MicroKernel.ROWS);
          Packer own = packer(weight.format(), worker, worker.left);
          new Plan(own, a.from(top, 0), b, panels, bottom - top, columns, depth, result.from(top))
              .runOn(worker);
        });
  }

  /** A weight [out, in] as the right operand of its products. */
  PackedMatrix pack(Precision wanted, Scope scope, Tensor weight) {
    int columns = weight.rows();
    int depth = weight.columns();
    Precision precision = bearable(wanted, depth);
    Packer packer = packer(precision);
    int count = Math.ceilDiv(columns, panel);
    Tensor packed =
        scope.allocate(
            ElementType.I32, Math.toIntExact(packer.words(depth, columns) / panel + 1), panel);

    Panels panels = packer.panels(packed.address(), depth, columns);
    workers.run(
        count,
        (worker, i) -> packPanel(worker, packer, weight, i * panel, from(panels, 0, i * panel)));
    return new PackedMatrix(precision, columns, depth, packed);
  }

  private void packPanel(Worker worker, Packer packer, Tensor weight, int first, Panels to) {
    int depth = weight.columns();
    int columns = Math.min(panel, weight.rows() - first);
    long rows = weight.address() + (long) first * depth * weight.type().bytes();
    if (weight.type() == ElementType.I8) {
      if (packer instanceof Int8Packer integers && integers.takesStored()) {
        integers.stored(
            worker, rows, weight.scales().address() + first * FLOAT, depth, columns, to);
        return;
      }
      rows = worker.scratch.reserve((long) panel * depth);
      Objects.requireNonNull(kernels.bytes())
          .dequantize(worker.staging, weight, null, first, columns, rows);
    }
    packer.right(worker, new Matrix(rows, FLOAT, depth * FLOAT), depth, columns, to);
  }

  void dequantize(Tensor x, @Nullable Tensor rows, Tensor y) {
    Indices chosen = rows == null ? null : Indices.of(rows, x.rows());
    Matrix out = Matrix.of(y);
    Int8Kernels bytes = Objects.requireNonNull(kernels.bytes());
    workers.split(
        y.rows(),
        y.columns(),
        (worker, from, to) ->
            bytes.dequantize(worker.staging, x, chosen, from, to - from, out.row(from)));
  }

  /** The part of some panels that begins at a step, and at a panel's first column. */
  private Panels from(Panels all, int step, int column) {
    return new Panels(
        all.address() + column / panel * all.panelBytes() + step * FLOAT * panel,
        all.panelBytes(),
        all.columnScales() + column / panel * all.termBytes(),
        all.termBytes());
  }

  private static Precision bearable(Precision wanted, int depth) {
    return wanted != Precision.BF16 && depth > DEEPEST ? Precision.FP32 : wanted;
  }

  private Packer packer(Precision precision) {
    return packer(precision, workers::split, workers.shared());
  }

  private Packer packer(Precision precision, Packer.Splitter splitter, Scratch left) {
    return switch (precision) {
      case BF16, INT16 ->
          new PairPacker(Objects.requireNonNull(kernels.pairs(precision)), splitter, panel, left);
      case INT8, INT7 ->
          new Int8Packer(Objects.requireNonNull(kernels.bytes(precision)), splitter, panel, left);
      default -> new Fp32Packer(splitter, panel, left);
    };
  }

  private static int gcd(int a, int b) {
    return b == 0 ? a : gcd(b, a % b);
  }

  /** One product: a [rows, depth] times b [depth, columns], which may be packed already. */
  private final class Plan {
    private final Packer packer;
    private final Matrix a;
    private final Matrix b;
    private final @Nullable Panels packed;
    private final int rows;
    private final int columns;
    private final int depth;
    private final Result result;
    private final int steps;
    private final @Nullable Routine activation;

    /** One row times a matrix as it lies, which a linear layer's transposed weight never is. */
    private final boolean streams;

    /** The steps of one pass. They follow from the depth alone, as the order of the sums must. */
    private final int pass;

    Plan(
        Packer packer,
        Matrix a,
        Matrix b,
        @Nullable Panels packed,
        int rows,
        int columns,
        int depth,
        Result result) {
      this.packer = packer;
      this.a = packer.left(a, rows, depth);
      this.b = b;
      this.packed = packed;
      this.rows = rows;
      this.columns = columns;
      this.depth = depth;
      this.result = result;
      steps = packer.steps(depth);
      activation =
          result.f == Unary.IDENTITY && result.sums.address() == result.y.address()
              ? null
              : kernels.loops().get(new MapLoop(packer.formula(result.f), 0));
      streams =
          rows == 1
              && packed == null
              && packer instanceof Fp32Packer
              && b.columnStride() == FLOAT
              && depth > 1;
      // Packed integers have their terms for the whole depth.
      int passes =
          packed != null && packer.termRows(depth) > 0
              ? 1
              : Math.ceilDiv(steps, kernels.deepestPass());
      pass = Packing.grouped(Math.ceilDiv(steps, passes));
    }

    /** On one thread. */
    void runOn(Worker worker) {
      int width = Math.ceilDiv(Math.ceilDiv(columns, panel), blocks()) * panel;
      for (int first = 0; first < columns; first += width) {
        block(worker, 0, rows, first, Math.min(columns, first + width));
      }
    }

    /** The fewest parts of b of which each fits in the cache. */
    private int blocks() {
      return streams ? 1 : Math.ceilDiv(columns, Math.max(1, block / (pass * panel)) * panel);
    }

    /** Cutting the columns costs nothing, while each cut of the rows packs b again. */
    void run() {
      int threads = Math.clamp((long) rows * columns * steps / GRAIN, 1, workers.size());
      int panels = Math.ceilDiv(columns, panel);
      int tiles = Math.ceilDiv(rows, MicroKernel.ROWS);
      int across = Math.min(panels, Math.ceilDiv(blocks(), threads) * threads);
      int down =
          Math.min(
              tiles,
              across % threads == 0 || across > 8 * threads ? 1 : threads / gcd(across, threads));
      workers.run(
          across * down,
          (worker, index) ->
              block(
                  worker,
                  WorkerPool.share(tiles, index % down, down) * MicroKernel.ROWS,
                  Math.min(
                      rows, WorkerPool.share(tiles, index % down + 1, down) * MicroKernel.ROWS),
                  WorkerPool.share(panels, index / down, across) * panel,
                  Math.min(columns, WorkerPool.share(panels, index / down + 1, across) * panel)));
    }

    private void block(Worker worker, int top, int bottom, int first, int end) {
      if (streams) {
        oneRow(worker, first, end);
        return;
      }
      MicroKernel kernel = packer.microKernel(worker);
      Product product = worker.product;
      for (int k = 0; k < steps; k += pass) {
        Panels panels = packed == null ? pack(worker, k, first, end) : from(packed, k, first);
        for (int row = top; row < bottom; row += Product.BAND) {
          int height = Math.min(Product.BAND, bottom - row);
          product.of(
              a.at(row, k), a.rowStride(), a.columnStride(), height, Math.min(pass, steps - k));

          product.rowScales = Packer.rowScales(a, rows) + row * FLOAT;
          for (int column = first; column < end; column += panel) {
            packer
                .times(product, panels, column - first, end - first)
                .before(packed == null ? 0 : packer.columnOf(panels, column - first + panel))
                .into(
                    kernel,
                    result.sums.at(row, column),
                    result.sums.rowStride(),
                    k > 0 || result.add,
                    k > 0 || result.bias == 0 ? 0 : result.bias + column * FLOAT);
          }
          if (k + pass >= steps) {
            activate(row, height, first, end - first);
          }
        }
      }
    }

    /** Each row of b is used once, so it is read where it lies. The sums have a tile's order. */
    private void oneRow(Worker worker, int first, int end) {
      int n = end - first;
      long sums = worker.scratch.reserve(n);
      long c = result.sums.at(0, first);
      for (int k = 0; k < steps; k += pass) {
        worker.ops.fill(0, sums, n);
        for (int step = k; step < Math.min(steps, k + pass); step++) {
          worker.ops.addScaled(sums, NativeMemory.get(a.at(0, step)), b.at(step, first), sums, n);
        }
        if (k > 0 || result.add) {
          worker.ops.add(sums, c, sums, n);
        }
        worker.ops.copy(sums, c, n);
      }
    }

    private Panels pack(Worker worker, int step, int first, int end) {
      long words = Math.max(block, (long) pass * (end - first + panel));
      int perStep = Packing.GROUP / packer.steps(Packing.GROUP);
      int termRows = packer.termRows(pass * perStep);
      long room = worker.scratch.reserve(words + (long) termRows * (end - first + panel));
      Panels panels =
          new Panels(
              room, pass * packer.panelRow(), room + words * FLOAT, termRows * packer.panelRow());
      int k = step * perStep;
      packer.right(
          worker, b.from(k, first), Math.min(pass * perStep, depth - k), end - first, panels);
      return panels;
    }

    /**
     * Runs on what the tiles have just written. Under one panel, each row's loads would wait for
     * the stores of the last, which seem to have the same address if they are 4 KiB apart.
     */
    private void activate(int row, int height, int column, int width) {
      if (activation != null) {
        activation.call(
            width,
            height,
            result.y.at(row, column),
            result.y.rowStride(),
            result.sums.at(row, column),
            result.sums.rowStride());
      }
    }
  }
}
