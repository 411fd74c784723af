package dev.stemma.kernels.internal.cuda;

import dev.stemma.tensor.OutOfDeviceMemoryException;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Memory;
import dev.stemma.tensor.spi.MemoryPool;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/**
 * The bf16 copies that AdamW writes beside the weights, so that no step need round those. A copy
 * covers all that one update does, many matrices end to end, and is stale after any other write.
 */
final class Bf16Weights {
  private static final class Copy {
    final long start;
    final long end;
    final Memory memory;
    boolean fresh;

    Copy(long start, long end, Memory memory) {
      this.start = start;
      this.end = end;
      this.memory = memory;
    }

    boolean overlaps(long from, long to) {
      return start < to && from < end;
    }
  }

  private final MemoryPool pool;

  // Any thread may free a model's memory, and so drop its copies.
  private final List<Copy> copies = new CopyOnWriteArrayList<>();

  Bf16Weights(MemoryPool pool) {
    this.pool = pool;
  }

  /** Where a matrix lies in bf16, with no padding, or 0. */
  long find(Tensor matrix) {
    long start = matrix.address();
    for (Copy copy : copies) {
      if (copy.fresh && copy.start <= start && end(matrix) <= copy.end) {
        long address = copy.memory.address() + (start - copy.start) / 2;
        return address % 16 == 0 && matrix.columns() % 8 == 0 ? address : 0;
      }
    }
    return 0;
  }

  /** Makes a place for the copy of these weights, if the card has room for it. */
  void reserve(Tensor weights) {
    if (of(weights) == null) {
      drop(weights.address(), end(weights));
      try {
        Memory memory = pool.allocate(Math.ceilDiv(weights.size(), 4) * 8);
        copies.add(new Copy(weights.address(), end(weights), memory));
      } catch (OutOfDeviceMemoryException _) {
        // Then each step rounds them.
      }
    }
  }

  /** The place that was reserved, which the caller is about to fill, or 0. */
  long refresh(Tensor weights) {
    Copy copy = of(weights);
    if (copy == null) {
      return 0;
    }
    copy.fresh = true;
    return copy.memory.address();
  }

  void forget(Tensor changed) {
    long start = changed.address();
    long end = end(changed);
    for (Copy copy : copies) {
      copy.fresh &= !copy.overlaps(start, end);
    }
  }

  /** Frees the copies of all weights in this memory. */
  void drop(long start, long end) {
    for (Copy copy : List.copyOf(copies)) {
      if (copy.overlaps(start, end) && copies.remove(copy)) {
        pool.free(copy.memory);
      }
    }
  }

  private @Nullable Copy of(Tensor weights) {
    return copies.stream()
        .filter(copy -> copy.start == weights.address() && copy.end == end(weights))
        .findFirst()
        .orElse(null);
  }

  private static long end(Tensor tensor) {
    return tensor.address() + tensor.size() * tensor.type().bytes();
  }
}
