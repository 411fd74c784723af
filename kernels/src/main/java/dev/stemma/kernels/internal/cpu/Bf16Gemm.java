package dev.stemma.kernels.internal.cpu;

import static dev.stemma.kernels.internal.cpu.NativeMemory.FLOAT;

import dev.stemma.kernels.internal.cpu.x86.Bf16Kernels;
import dev.stemma.tensor.spi.MemoryPool;
import dev.stemma.tensor.spi.Unary;

/** Large products of operands that are rounded to bf16 as they are packed. */
final class Bf16Gemm {
  private static final int PANEL = 64;
  private static final long PANEL_ROW = PANEL * FLOAT;
  private static final int STEPS = 512;
  private static final int BLOCK = 131_072;
  private static final int BAND = 48;

  private final Bf16Kernels kernels = new Bf16Kernels();
  private final WorkerPool workers;
  private final Scratch rounded;

  Bf16Gemm(WorkerPool workers, MemoryPool pool) {
    this.workers = workers;
    this.rounded = new Scratch(pool);
  }

  void multiply(
      Matrix a,
      Matrix b,
      int rows,
      int columns,
      int depth,
      Matrix sums,
      boolean add,
      long bias,
      Unary f,
      Matrix y) {
    int allSteps = Math.ceilDiv(depth, 2);
    Matrix left = round(a, rows, depth);
    int pass = Packing.grouped(Math.ceilDiv(allSteps, Math.ceilDiv(allSteps, STEPS)));
    int panels = Math.ceilDiv(columns, PANEL);
    int fitting = Math.ceilDiv(panels, Math.max(1, BLOCK / (pass * PANEL)));
    int across = Math.min(panels, Math.ceilDiv(fitting, workers.size()) * workers.size());
    workers.run(
        across,
        (worker, index) -> {
          int first = WorkerPool.share(panels, index, across) * PANEL;
          int end = Math.min(columns, WorkerPool.share(panels, index + 1, across) * PANEL);
          long spare =
              worker.scratch.reserve(
                  Math.max(BLOCK, (long) pass * (end - first + PANEL)) + 16L * (STEPS + 16));
          long block = spare + 16L * (STEPS + 16) * FLOAT;
          for (int k = 0; k < allSteps; k += pass) {
            int steps = Math.min(pass, allSteps - k);
            int deep = Math.min(2 * steps, depth - 2 * k);
            long panelBytes = steps * PANEL_ROW;
            if (b.columnStride() == FLOAT) {
              for (int i = 0; i < deep; i += 8) {
                for (int column = first; column < end; column += PANEL) {
                  kernels.pair(
                      b.at(2 * k + i, column),
                      b.rowStride(),
                      Math.min(8, deep - i),
                      Math.min(PANEL, end - column),
                      block + (column - first) / PANEL * panelBytes + i / 2 * PANEL_ROW,
                      PANEL_ROW);
                }
              }
            } else {
              long stride = (pass | 16) * FLOAT;
              for (int column = first; column < end; column += 16) {
                int n = Math.min(16, end - column);
                kernels.round(b.at(2 * k, column), b.columnStride(), n, deep, spare, stride);
                worker.packing.transpose(
                    spare,
                    stride,
                    n,
                    steps,
                    block + (column - first) / PANEL * panelBytes + column % PANEL * FLOAT,
                    PANEL_ROW);
              }
            }
            for (int row = 0; row < rows; row += BAND) {
              int n = Math.min(BAND, rows - row);
              for (int column = first; column < end; column += PANEL) {
                kernels.multiply(
                    left.at(row, k),
                    left.rowStride(),
                    n,
                    steps,
                    block + (column - first) / PANEL * panelBytes,
                    Math.min(PANEL, end - column),
                    sums.at(row, column),
                    sums.rowStride(),
                    add || k > 0,
                    k > 0 || bias == 0 ? 0 : bias + column * FLOAT);
              }
              if (k + steps == allSteps && (f != Unary.IDENTITY || sums.address() != y.address())) {
                for (int i = row; i < row + n; i++) {
                  worker.activations.apply(f, sums.at(i, first), y.at(i, first), end - first);
                }
              }
            }
          }
        });
  }

  /** The left operand as rows of steps. */
  private Matrix round(Matrix a, int rows, int depth) {
    long stride = Packing.grouped(Math.ceilDiv(depth, 2)) | 16;
    Matrix to = new Matrix(rounded.reserve(rows * stride), stride * FLOAT, FLOAT);
    if (a.columnStride() == FLOAT) {
      workers.split(
          rows,
          depth,
          (worker, first, end) ->
              kernels.round(
                  a.row(first), a.rowStride(), end - first, depth, to.row(first), to.rowStride()));
      return to;
    }
    int slice = 256;
    int groups = Math.ceilDiv(depth, 32);
    workers.split(
        Math.ceilDiv(rows, slice) * groups,
        32L * slice,
        (worker, first, end) -> {
          long pairs = worker.scratch.reserve(16L * (slice + 16));
          for (int piece = first; piece < end; piece++) {
            int row = piece / groups * slice;
            int k = piece % groups * 32;
            int deep = Math.min(32, depth - k);
            int n = Math.min(slice, rows - row);
            kernels.pair(a.at(row, k), a.columnStride(), deep, n, pairs, (slice + 16) * FLOAT);
            worker.packing.transpose(
                pairs,
                (slice + 16) * FLOAT,
                Math.ceilDiv(deep, 2),
                n,
                to.at(row, k / 2),
                to.rowStride());
          }
        });
    return to;
  }
}
