package dev.stemma.tensor.spi;

import dev.stemma.tensor.Tensor;
import java.lang.foreign.MemorySegment;
import java.util.function.LongFunction;

/** What devices that compute in the host's memory have in common. */
public abstract class HostBackend implements Backend {
  private final MemoryPool pool;

  /** With plain off-heap memory. */
  protected HostBackend() {
    this(HostBackend::allocateOffHeap);
  }

  /** With an allocator as {@link MemoryPool} takes it. */
  protected HostBackend(LongFunction<Memory> allocator) {
    pool = new MemoryPool(allocator);
  }

  /** Memory from Java's own allocator. */
  public static Memory allocateOffHeap(long bytes) {
    return HostMemory.allocate(bytes);
  }

  /** Work on the items from {@code from} up to {@code to}. */
  @FunctionalInterface
  public interface Range {
    /** Does that work. Other ranges may run at the same time. */
    void run(int from, int to);
  }

  /**
   * Shares items among the device's threads, and returns when all are done. This is how a CPU
   * kernel of one's own uses every core. The work may not call the device.
   *
   * @param elementsEach about how many elements an item covers, so that small jobs stay on one
   *     thread
   */
  public void parallelFor(int items, long elementsEach, Range range) {
    range.run(0, items);
  }

  @Override
  public final MemoryPool pool() {
    return pool;
  }

  @Override
  public final void upload(MemorySegment from, Tensor to) {
    to.segment().copyFrom(from);
  }

  @Override
  public final void download(Tensor from, MemorySegment to) {
    to.copyFrom(from.segment());
  }

  @Override
  public final void synchronize() {}

  @Override
  public void close() {
    pool.close();
  }
}
