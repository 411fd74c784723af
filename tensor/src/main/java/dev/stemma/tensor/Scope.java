package dev.stemma.tensor;

import dev.stemma.tensor.spi.Backend;
import dev.stemma.tensor.spi.DeviceLock;
import dev.stemma.tensor.spi.Memory;
import dev.stemma.tensor.spi.MemoryPool;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Owns tensors. Closing it hands their memory back to the device's pool, where the next scope finds
 * it, so a warm training step allocates nothing. A {@link Device#lastingScope} frees it instead.
 * Any thread may close it: that waits for the operation under way, and later ones throw.
 */
public final class Scope implements AutoCloseable {
  private static final long ALIGNMENT = 256;

  private final Device device;
  private final Backend backend;
  private final DeviceLock lock;
  private final MemoryPool pool;
  private final boolean pooled;
  private final Thread creator = Thread.currentThread();
  private final List<Memory> chunks = new ArrayList<>();
  private final List<Block> liveBlocks = new ArrayList<>();
  // Layers repeat their shapes, so a released block soon finds a tensor of exactly its size.
  private final Map<Long, ArrayDeque<Block>> releasedBySize = new HashMap<>();
  private long[] usedBytes = new long[8];
  private long allocations;
  private volatile boolean closed;

  Scope(Device device, boolean pooled) {
    this.device = device;
    this.backend = Backend.of(device);
    this.pool = backend.pool();
    this.lock = pool.lock();
    this.pooled = pooled;
  }

  /** The device whose memory this is. */
  public Device device() {
    return device;
  }

  /** A tensor whose elements hold anything until they are written. */
  public Tensor allocate(ElementType type, int... shape) {
    if (isPrivate()) {
      return lock.call(() -> place(type, shape));
    }
    Tensor[] placed = new Tensor[1];
    lock.atOnce(() -> placed[0] = place(type, shape));
    return placed[0];
  }

  /** No pass uses the tensors of another's step, so none need wait while those come and go. */
  private boolean isPrivate() {
    return pooled && creator.equals(Thread.currentThread());
  }

  private void guarded(Runnable change) {
    if (isPrivate()) {
      lock.privately(change);
    } else {
      lock.atOnce(change);
    }
  }

  private Tensor place(ElementType type, int[] shape) {
    if (closed) {
      throw new IllegalStateException("This scope is closed");
    }
    long bytes = aligned(Math.multiplyExact(Math.max(1, Tensor.sizeOf(shape)), type.bytes()));
    // The scales of an 8-bit tensor follow its elements.
    int[] rows = {type == ElementType.I8 ? Tensor.rowsOf(shape) : 0};
    Block block = reserve(bytes + aligned((long) rows[0] * Float.BYTES));
    liveBlocks.add(block);
    Tensor scales =
        type == ElementType.I8
            ? new Tensor(block, block.offset + bytes, ElementType.F32, rows, null)
            : null;
    return new Tensor(block, block.offset, type, shape, scales);
  }

  /** A float tensor whose elements hold anything until they are written. */
  public Tensor empty(int... shape) {
    return allocate(ElementType.F32, shape);
  }

  /** A float tensor with this value in every element. */
  public Tensor filled(float value, int... shape) {
    Tensor tensor = empty(shape);
    backend.fill(tensor, value);
    return tensor;
  }

  /** A float tensor with a copy of these values, row by row. */
  public Tensor of(float[] values, int... shape) {
    Tensor tensor = empty(shape);
    tensor.set(values);
    return tensor;
  }

  /** A vector of indices. */
  public Tensor ofInts(int... values) {
    Tensor tensor = allocate(ElementType.I32, values.length);
    tensor.setInts(values);
    return tensor;
  }

  /**
   * Ends a tensor's life, and that of its regions, before the scope's. A lasting scope frees it.
   */
  public void release(Tensor tensor) {
    guarded(
        () -> {
          if (!liveBlocks.reversed().remove(tensor.block())) {
            throw new IllegalArgumentException(tensor + " is not a live tensor of this scope");
          }
          tensor.block().recycle();
        });
  }

  /** The present moment, for {@link #releaseSince}. */
  public long mark() {
    return allocations;
  }

  /** Releases every tensor allocated after {@code mark} but those to keep. */
  public void releaseSince(long mark, Collection<Tensor> keep) {
    List<Block> kept = new ArrayList<>();
    keep.forEach(tensor -> kept.add(tensor.block()));
    guarded(
        () -> {
          for (int i = liveBlocks.size() - 1; i >= 0 && liveBlocks.get(i).serial >= mark; i--) {
            if (!kept.contains(liveBlocks.get(i))) {
              liveBlocks.remove(i).recycle();
            }
          }
        });
  }

  /** Ends the life of all its tensors. Using one afterwards throws. */
  @Override
  public void close() {
    guarded(
        () -> {
          closed = true;
          chunks.forEach(pooled ? pool::giveBack : pool::free);
          chunks.clear();
        });
  }

  private static long aligned(long bytes) {
    return Math.ceilDiv(bytes, ALIGNMENT) * ALIGNMENT;
  }

  private Block reserve(long bytes) {
    if (!pooled) {
      chunks.add(pool.allocate(bytes));
      return new Block(chunks.getLast(), 0, bytes);
    }
    ArrayDeque<Block> released = releasedBySize.get(bytes);
    if (released != null && !released.isEmpty()) {
      Block previous = released.pop();
      return new Block(previous.memory, previous.offset, bytes);
    }
    int chunk = 0;
    while (chunk < chunks.size() && chunks.get(chunk).bytes() - usedBytes[chunk] < bytes) {
      chunk++;
    }
    if (chunk == chunks.size()) {
      chunks.add(pool.borrow(bytes));
      if (chunk == usedBytes.length) {
        usedBytes = Arrays.copyOf(usedBytes, 2 * chunk);
      }
    }
    usedBytes[chunk] += bytes;
    return new Block(chunks.get(chunk), usedBytes[chunk] - bytes, bytes);
  }

  /** The part of a chunk that one tensor and its regions occupy. */
  final class Block {
    private final Memory memory;
    private final long offset;
    private final long bytes;
    private final long serial = allocations++;
    private boolean released;
    private @Nullable RoundedCopies copies;
    boolean readOnly;
    long version;

    private Block(Memory memory, long offset, long bytes) {
      this.memory = memory;
      this.offset = offset;
      this.bytes = bytes;
    }

    Device device() {
      return device;
    }

    Backend backend() {
      return backend;
    }

    RoundedCopies copies() {
      if (copies == null) {
        copies = new RoundedCopies();
      }
      return copies;
    }

    /** A BF16 tensor for the {@link #copies}, which alone release it. */
    Tensor companion(int... shape) {
      Tensor tensor = place(ElementType.BF16, shape);
      liveBlocks.removeLast();
      return tensor;
    }

    void recycle() {
      if (copies != null) {
        copies.recycle();
      }
      released = true;
      if (pooled) {
        releasedBySize.computeIfAbsent(bytes, _ -> new ArrayDeque<>()).push(this);
      } else if (chunks.remove(memory)) {
        pool.free(memory);
      }
    }

    void requireWritable() {
      if (readOnly) {
        throw new IllegalStateException("This tensor is read-only, as frozen parameters are");
      }
    }

    Memory memory() {
      if (closed || released) {
        throw new IllegalStateException(
            closed ? "A tensor was used after its scope closed" : "A released tensor was used");
      }
      if (pool.isClosed()) {
        throw new IllegalStateException("A tensor was used after its device closed");
      }
      return memory;
    }
  }
}
