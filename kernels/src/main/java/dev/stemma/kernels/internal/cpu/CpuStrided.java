package dev.stemma.kernels.internal.cpu;

import static dev.stemma.kernels.internal.cpu.NativeMemory.FLOAT;

import dev.stemma.kernels.internal.StridedKernels;
import dev.stemma.kernels.internal.cpu.Blocks.Block;
import dev.stemma.kernels.internal.cpu.loop.Routine;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.Formula;
import dev.stemma.tensor.spi.Primitive;
import dev.stemma.tensor.spi.Reduction;
import dev.stemma.tensor.spi.View;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/**
 * Map, reduce, gather and scatter, a block at a time. A formula's loop reads rows whose elements
 * follow one another or repeat. Any other operand is first copied to the thread's scratch memory.
 */
final class CpuStrided extends StridedKernels {
  /** The elements of a block: enough to hide the cost of finding it, and few enough to share. */
  private static final int BLOCK = 8_192;

  /** The side of a block that is transposed. */
  private static final int SQUARE = 64;

  private final WorkerPool workers;
  private final Loops loops;

  CpuStrided(Device device, WorkerPool workers, Loops loops) {
    super(device);
    this.workers = workers;
    this.loops = loops;
  }

  @Override
  protected void apply(Formula f, View[] views, boolean add) {
    Blocks blocks = blocks(views);
    Routine loop = loops.get(new MapLoop(f, repeated(views), add ? Primitive.ADD : null, false));
    float[] numbers = f.numbers();
    blocks.forEach(
        views,
        (worker, block) -> {
          long spare = bind(worker, blocks, views, block, numbers, 0);
          Matrix y = blocks.of(views, 0, block);
          if (y.columnStride() == FLOAT || block.columns == 1) {
            run(loop, worker, y);
            return;
          }
          Matrix dense = new Matrix(spare, block.columns * FLOAT, FLOAT);
          if (add) {
            move(worker, y, dense, block.rows, block.columns, false);
          }
          run(loop, worker, dense);
          move(worker, dense, y, block.rows, block.columns, false);
        });
  }

  @Override
  protected int chunk(int extent, boolean isLastAxis) {
    return isLastAxis ? 16_384 : 1_024;
  }

  /**
   * Along rows, the loop gives a number for each. Across them, it joins each row to one row of
   * totals, and the threads share out the columns.
   */
  @Override
  protected void apply(Formula f, View[] views, Pass pass) {
    int last = views[0].rank() - 1;
    boolean along = pass.axis() == last;
    Blocks blocks =
        along
            ? new Blocks(
                workers, longest(views[0]), Math.ceilDiv(BLOCK, pass.chunk()), pass.chunk())
            : new Blocks(workers, pass.axis(), pass.chunk(), share(views[0].size(last)));
    boolean sums = pass.reduction() == Reduction.SUM;
    Routine loop =
        loops.get(
            new MapLoop(f, repeated(views), sums ? Primitive.ADD : Primitive.MAX_OR_NAN, along));
    float[] numbers = f.numbers();
    blocks.forEach(
        views,
        (worker, block) -> {
          long totals =
              bind(worker, blocks, views, block, numbers, along ? block.rows : block.columns);
          if (!along) {
            worker.ops.fill(sums ? 0 : Float.NEGATIVE_INFINITY, totals, block.columns);
          }
          run(loop, worker, new Matrix(totals, along ? FLOAT : 0, FLOAT));
          Matrix y = blocks.of(views, 0, block);
          long part = (along ? block.left : block.top) / pass.chunk() * pass.partStride() * FLOAT;
          move(
              worker,
              new Matrix(totals, 0, FLOAT),
              new Matrix(y.address() + part, 0, along ? y.rowStride() : y.columnStride()),
              1,
              along ? block.rows : block.columns,
              pass.add());
        });
  }

  /** In a scatter, all that may meet in one element is in one block, so it is added in order. */
  @Override
  protected void apply(View[] views, Lookup lookup) {
    View table = views[2];
    int last = table.rank() - 1;
    Blocks whole = blocks(new View[] {views[0]});
    for (int axis = 0; lookup.scatters() && axis <= last; axis++) {
      int extent = table.size(axis);
      if (table.stride(axis) == 0 && extent > 1) {
        whole =
            axis == last
                ? new Blocks(workers, longest(table), Math.ceilDiv(BLOCK, extent), extent)
                : new Blocks(workers, axis, extent, share(table.size(last)));
      }
    }
    Blocks blocks = whole;
    blocks.forEach(
        views,
        (worker, block) -> {
          Matrix dense = blocks.of(views, 0, block);
          Matrix indices = blocks.of(views, 1, block);
          Matrix entries = blocks.of(views, 2, block);
          boolean runs =
              indices.columnStride() == 0
                  && dense.columnStride() == FLOAT
                  && entries.columnStride() == FLOAT;
          // Rows that follow one another on both sides, as those of a window do, go as one.
          boolean joins =
              entries.rowStride() == 0
                  && lookup.stride() == block.columns
                  && dense.rowStride() == block.columns * FLOAT;
          for (int row = 0, count = 1; row < block.rows; row += count, count = 1) {
            if (runs) {
              int index = NativeMemory.getInt(indices.row(row));
              while (joins
                  && row + count < block.rows
                  && index >= 0
                  && count < lookup.limit() - index
                  && NativeMemory.getInt(indices.row(row + count)) == index + count) {
                count++;
              }
              lookRun(
                  worker.ops,
                  lookup,
                  dense.row(row),
                  index,
                  entries.row(row),
                  count * block.columns);
            } else if (dense.columnStride() == FLOAT
                && indices.columnStride() == FLOAT
                && entries.columnStride() == 0
                && lookup.stride() == 1) {
              lookAlong(lookup, dense.row(row), indices.row(row), entries.row(row), block.columns);
            } else {
              lookEach(lookup, dense, indices, entries, row, block.columns);
            }
          }
        });
  }

  private static void lookRun(
      VectorOps ops, Lookup lookup, long dense, int index, long entries, int n) {
    long entry = entries + index * lookup.stride() * FLOAT;
    if (index < 0 || index >= lookup.limit()) {
      ops.fill(0, dense, lookup.scatters() ? 0 : n);
    } else if (lookup.scatters()) {
      ops.add(entry, dense, entry, n);
    } else {
      ops.copy(entry, dense, n);
    }
  }

  /** Along the last axis of dense tensors. HotSpot makes a much shorter loop of this. */
  private static void lookAlong(Lookup lookup, long dense, long indices, long entries, int n) {
    MemorySegment elements = NativeMemory.RAM.asSlice(dense, n * FLOAT);
    MemorySegment places = NativeMemory.RAM.asSlice(indices, n * FLOAT);
    int limit = lookup.limit();
    boolean scatters = lookup.scatters();
    for (int i = 0; i < n; i++) {
      int index = places.getAtIndex(ValueLayout.JAVA_INT_UNALIGNED, i);
      boolean exists = Integer.compareUnsigned(index, limit) < 0;
      long at = entries + index * FLOAT;
      if (!scatters) {
        elements.setAtIndex(NativeMemory.ELEMENT, i, exists ? NativeMemory.get(at) : 0);
      } else if (exists) {
        NativeMemory.set(at, NativeMemory.get(at) + elements.getAtIndex(NativeMemory.ELEMENT, i));
      }
    }
  }

  private static void lookEach(
      Lookup lookup, Matrix dense, Matrix indices, Matrix entries, int row, int n) {
    long stride = lookup.stride() * FLOAT;
    int limit = lookup.limit();
    boolean scatters = lookup.scatters();
    long denseStep = dense.columnStride();
    long indexStep = indices.columnStride();
    long entryStep = entries.columnStride();
    long element = dense.row(row);
    long place = indices.row(row);
    long entry = entries.row(row);
    for (int i = 0; i < n; i++, element += denseStep, place += indexStep, entry += entryStep) {
      int index = NativeMemory.getInt(place);
      boolean exists = Integer.compareUnsigned(index, limit) < 0;
      long at = entry + index * stride;
      if (!scatters) {
        NativeMemory.setInt(element, exists ? NativeMemory.getInt(at) : 0);
      } else if (exists) {
        NativeMemory.set(at, NativeMemory.get(at) + NativeMemory.get(element));
      }
    }
  }

  /** Squares if a view must be transposed, and otherwise long rows. */
  private Blocks blocks(View[] views) {
    int last = views[0].rank() - 1;
    for (View view : views) {
      for (int axis = 0; axis < last && isStaged(view); axis++) {
        if (view.stride(axis) == 1) {
          return new Blocks(workers, axis, SQUARE, SQUARE);
        }
      }
    }
    int width = Math.min(views[0].size(last), BLOCK);
    boolean small = (long) views[0].size(last - 1) * width < BLOCK / 16;
    return new Blocks(workers, small ? longest(views[0]) : last - 1, BLOCK / width, width);
  }

  /** The longest axis but for the last. */
  private static int longest(View view) {
    int longest = 0;
    for (int axis = 1; axis < view.rank() - 1; axis++) {
      longest = view.size(axis) >= view.size(longest) ? axis : longest;
    }
    return longest;
  }

  /** The columns that one thread takes of many rows: whole cache lines. */
  private int share(int columns) {
    return Math.clamp(Packing.grouped(Math.ceilDiv(columns, workers.size())), 64, 1_024);
  }

  private static boolean isStaged(View view) {
    long stride = view.stride(view.rank() - 1);
    return stride != 0 && stride != 1;
  }

  private static int repeated(View[] views) {
    int bits = 0;
    for (int i = 1; i < views.length; i++) {
      bits |= views[i].stride(views[i].rank() - 1) == 0 ? 1 << (i - 1) : 0;
    }
    return bits;
  }

  /** Sets the arguments of a {@link MapLoop} but for the result, and returns room for that. */
  private static long bind(
      Worker worker, Blocks blocks, View[] views, Block block, float[] numbers, int totals) {
    long pitch = Packing.grouped(block.columns);
    long room = pitch * block.rows;
    int staged = 0;
    for (View view : views) {
      staged += isStaged(view) ? 1 : 0;
    }
    long spare = staged + totals == 0 ? 0 : worker.scratch.reserve(staged * room + totals);
    long[] arguments = worker.arguments;
    arguments[0] = block.columns;
    arguments[1] = block.rows;
    for (int i = 1; i < views.length; i++) {
      Matrix x = blocks.of(views, i, block);
      arguments[2 * i + 2] = x.address();
      arguments[2 * i + 3] = x.rowStride();
      if (isStaged(views[i])) {
        if (x.rowStride() == FLOAT && x.columnStride() > 0) {
          worker.packing.transpose(
              x.address(), x.columnStride(), block.columns, block.rows, spare, pitch * FLOAT);
        } else {
          move(
              worker, x, new Matrix(spare, pitch * FLOAT, FLOAT), block.rows, block.columns, false);
        }
        arguments[2 * i + 2] = spare;
        arguments[2 * i + 3] = pitch * FLOAT;
        spare += room * FLOAT;
      }
    }
    for (int i = 0; i < numbers.length; i++) {
      arguments[2 * views.length + 2 + i] = NativeFunction.bits(numbers[i]);
    }
    return spare;
  }

  private static void run(Routine loop, Worker worker, Matrix result) {
    worker.arguments[2] = result.address();
    worker.arguments[3] = result.rowStride();
    loop.call(worker.arguments);
  }

  /** Copies or adds, between any strides. */
  private static void move(Worker worker, Matrix from, Matrix to, int rows, int n, boolean add) {
    for (int row = 0; row < rows; row++) {
      if (from.columnStride() != FLOAT || to.columnStride() != FLOAT) {
        for (int i = 0; i < n; i++) {
          float value = NativeMemory.get(from.at(row, i));
          NativeMemory.set(to.at(row, i), add ? NativeMemory.get(to.at(row, i)) + value : value);
        }
      } else if (add) {
        worker.ops.add(to.row(row), from.row(row), to.row(row), n);
      } else {
        worker.ops.copy(from.row(row), to.row(row), n);
      }
    }
  }
}
