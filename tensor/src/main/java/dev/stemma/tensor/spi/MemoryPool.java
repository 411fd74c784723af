package dev.stemma.tensor.spi;

import dev.stemma.tensor.OutOfDeviceMemoryException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.LongFunction;

/** All memory of one device. Scopes borrow it in chunks, which are kept for the next scope. */
public final class MemoryPool implements AutoCloseable {
  private static final long SMALLEST_CHUNK = 1 << 20;
  private static final long USUAL_CHUNK = 32 << 20;

  private final LongFunction<Memory> allocator;
  private final Set<Memory> all = Collections.newSetFromMap(new IdentityHashMap<>());
  private final List<Memory> idle = new ArrayList<>();
  private final DeviceLock lock = new DeviceLock();
  private long bytesLent;
  private long mostLent;
  private long allocations;
  private long bytesHeld;
  private volatile boolean closed;

  /** The allocator throws {@link OutOfDeviceMemoryException} when the device is full. */
  public MemoryPool(LongFunction<Memory> allocator) {
    this.allocator = allocator;
  }

  /** The lock of the device. Whoever frees memory that a kernel may be using must hold it. */
  public DeviceLock lock() {
    return lock;
  }

  /** The smallest idle chunk that holds {@code bytes}, or a new one. */
  public synchronized Memory borrow(long bytes) {
    Memory chunk = idleOrNew(bytes);
    bytesLent += chunk.bytes();
    mostLent = Math.max(mostLent, bytesLent);
    return chunk;
  }

  private Memory idleOrNew(long bytes) {
    int best = -1;
    for (int i = 0; i < idle.size(); i++) {
      long size = idle.get(i).bytes();
      if (size >= bytes && (best < 0 || size < idle.get(best).bytes())) {
        best = i;
      }
    }
    if (best >= 0) {
      return idle.remove(best);
    }
    // Chunks grow with the pool, and leave room for a batch that is a little larger.
    long usual = Math.clamp(bytesHeld, SMALLEST_CHUNK, USUAL_CHUNK);
    long size = Math.max(usual, bytes + bytes / 4);
    freeOutgrown(bytesLent + size);
    try {
      return allocate(size);
    } catch (OutOfDeviceMemoryException noRoomToSpare) {
      return allocate(bytes);
    }
  }

  /** Frees idle chunks, the smallest first, until all take a quarter more than was ever needed. */
  private void freeOutgrown(long needed) {
    long allowed = Math.max(mostLent, needed) * 5 / 4 + USUAL_CHUNK;
    long excess = needed + idle.stream().mapToLong(Memory::bytes).sum() - allowed;
    idle.sort(Comparator.comparingLong(Memory::bytes));
    while (excess > 0) {
      Memory smallest = idle.removeFirst();
      excess -= smallest.bytes();
      free(smallest);
    }
  }

  /** Keeps a borrowed chunk for the next scope. */
  public synchronized void giveBack(Memory chunk) {
    if (!closed) {
      idle.add(chunk);
      bytesLent -= chunk.bytes();
    }
  }

  /** New memory of exactly this size. Idle chunks are freed if that makes room. */
  public synchronized Memory allocate(long bytes) {
    if (closed) {
      throw new IllegalStateException("This device is closed");
    }
    Memory memory;
    try {
      memory = allocator.apply(bytes);
    } catch (OutOfDeviceMemoryException full) {
      idle.forEach(this::free);
      idle.clear();
      memory = allocator.apply(bytes);
    }
    all.add(memory);
    allocations++;
    bytesHeld += memory.bytes();
    return memory;
  }

  /** Frees memory that came from {@link #allocate}. */
  public synchronized void free(Memory memory) {
    if (all.remove(memory)) {
      bytesHeld -= memory.bytes();
      memory.free();
    }
  }

  /** How often the device has been asked for memory. */
  public synchronized long allocations() {
    return allocations;
  }

  /** The size of all memory, idle or in use. */
  public synchronized long bytesHeld() {
    return bytesHeld;
  }

  /** Whether all memory has been freed for good. */
  public boolean isClosed() {
    return closed;
  }

  /** Waits for the operation under way. */
  @Override
  public void close() {
    lock.atOnce(this::freeAll);
  }

  private synchronized void freeAll() {
    closed = true;
    idle.clear();
    List.copyOf(all).forEach(this::free);
  }
}
