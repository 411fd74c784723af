package dev.stemma.kernels.internal.cuda;

import dev.stemma.tensor.ElementType;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Memory;
import dev.stemma.tensor.spi.MemoryPool;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Remembers the bf16 copies of tensors until those change. A linear layer's input, weight and
 * gradient each enter two products of a training step, and so are rounded only once. Often the
 * kernel that writes a tensor writes its copy too.
 *
 * <p>Copies lie one after another in one block of memory. When it is full all are forgotten, which
 * is safe since the stream finishes the products that read them before it overwrites them.
 */
final class Bf16Copies {
  private static final long ALIGNMENT = 256;

  /** The copy at {@code address} of the matrix that ends at {@code sourceEnd}. */
  private record Copy(long sourceEnd, int columns, long address) {}

  private final MemoryPool pool;
  private final long usualBytes;
  private final Bf16Weights weights;
  // Sources never overlap, so a write can reach only one that starts below it.
  private final TreeMap<Long, Copy> bySourceStart = new TreeMap<>();
  private @Nullable Memory block;
  private long next;

  Bf16Copies(MemoryPool pool, long usualBytes) {
    this.pool = pool;
    this.usualBytes = usualBytes;
    this.weights = new Bf16Weights(pool);
  }

  Bf16Weights weights() {
    return weights;
  }

  /** Whether a product has lately read a part of this tensor. */
  boolean hasCopyWithin(Tensor whole) {
    return !bySourceStart.subMap(whole.address(), end(whole)).isEmpty();
  }

  /** The elements from row to row of a copy: whole 16-byte chunks, as tensor cores like them. */
  static int pitch(int columns) {
    return Math.ceilDiv(columns, 8) * 8;
  }

  /** Sees to it that {@link #addressOf} has room for all of these. */
  void makeRoom(Tensor... sources) {
    long bytes = 0;
    for (Tensor source : sources) {
      bytes += bytesOfCopy(source);
    }
    if (block != null && next + bytes <= block.address() + block.bytes()) {
      return;
    }
    bySourceStart.clear();
    if (block != null && block.bytes() < bytes) {
      pool.free(block);
      block = null;
    }
    if (block == null) {
      block = pool.allocate(Math.max(usualBytes, 2 * bytes));
    }
    next = block.address();
  }

  /** Where the tensor's copy is. If there is none yet, {@code round} is told where to put it. */
  long addressOf(Tensor source, LongConsumer round) {
    long ofWeights = weights.find(source);
    if (ofWeights != 0) {
      return ofWeights;
    }
    Copy copy = bySourceStart.get(source.address());
    if (copy == null || copy.sourceEnd != end(source) || copy.columns != source.columns()) {
      copy = new Copy(end(source), source.columns(), next);
      round.accept(next);
      next += bytesOfCopy(source);
      forgetCopies(source);
      bySourceStart.put(source.address(), copy);
    }
    return copy.address;
  }

  /** Forgets the copies of all tensors that share an element with this one. */
  void forget(Tensor changed) {
    weights.forget(changed);
    forgetCopies(changed);
  }

  private void forgetCopies(Tensor changed) {
    long start = changed.address();
    Map.Entry<Long, Copy> below = bySourceStart.lowerEntry(start);
    if (below != null && below.getValue().sourceEnd > start) {
      bySourceStart.remove(below.getKey());
    }
    bySourceStart.subMap(start, end(changed)).clear();
  }

  private static long end(Tensor tensor) {
    return tensor.address() + tensor.size() * tensor.type().bytes();
  }

  private static long bytesOfCopy(Tensor source) {
    long bytes =
        source.type() == ElementType.BF16 ? 0 : 2L * source.rows() * pitch(source.columns());
    return Math.ceilDiv(bytes, ALIGNMENT) * ALIGNMENT;
  }
}
