package dev.stemma.kernels.internal.cpu;

import static dev.stemma.kernels.internal.cpu.NativeMemory.FLOAT;

import dev.stemma.tensor.spi.View;

/**
 * Cuts views of one shape into blocks, and shares those among the threads. A block's columns run
 * along the last axis, and its rows along one other.
 */
record Blocks(WorkerPool workers, int rowAxis, int height, int width) {
  /** One block. It is reused for the next. */
  static final class Block {
    /** Of each view's first element. */
    final long[] addresses;

    int top;
    int left;
    int rows;
    int columns;

    private Block(int views) {
      addresses = new long[views];
    }
  }

  interface Work {
    void on(Worker worker, Block block);
  }

  void forEach(View[] views, Work work) {
    View shape = views[0];
    int last = shape.rank() - 1;
    int across = Math.ceilDiv(shape.size(last), width);
    int down = Math.ceilDiv(shape.size(rowAxis), height);
    long count = (long) across * down;
    for (int axis = 0; axis < last; axis++) {
      count *= axis == rowAxis ? 1 : shape.size(axis);
    }
    long[] starts = new long[views.length];
    for (int i = 0; i < views.length; i++) {
      starts[i] = views[i].tensor().address() + views[i].first() * FLOAT;
    }
    workers.split(
        Math.toIntExact(count),
        (long) Math.min(height, shape.size(rowAxis)) * Math.min(width, shape.size(last)),
        (worker, from, to) -> {
          Block block = new Block(views.length);
          for (int index = from; index < to; index++) {
            block.left = index % across * width;
            block.top = index / across % down * height;
            block.columns = Math.min(width, shape.size(last) - block.left);
            block.rows = Math.min(height, shape.size(rowAxis) - block.top);
            System.arraycopy(starts, 0, block.addresses, 0, starts.length);
            move(block, views, last, block.left);
            move(block, views, rowAxis, block.top);
            for (int axis = last - 1, rest = index / across / down; rest > 0; axis--) {
              if (axis != rowAxis) {
                move(block, views, axis, rest % shape.size(axis));
                rest /= shape.size(axis);
              }
            }
            work.on(worker, block);
          }
        });
  }

  /** A view's part of a block. */
  Matrix of(View[] views, int view, Block block) {
    View x = views[view];
    return new Matrix(
        block.addresses[view], x.stride(rowAxis) * FLOAT, x.stride(x.rank() - 1) * FLOAT);
  }

  private static void move(Block block, View[] views, int axis, int places) {
    for (int i = 0; i < views.length; i++) {
      block.addresses[i] += views[i].stride(axis) * places * FLOAT;
    }
  }
}
