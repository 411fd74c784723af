package dev.stemma.kernels.internal.cuda;

import dev.stemma.kernels.internal.collective.Nccl;
import dev.stemma.tensor.DeviceOptions.Precision;
import dev.stemma.tensor.Formula;
import dev.stemma.tensor.OutOfDeviceMemoryException;
import dev.stemma.tensor.RoundedCopies;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Memory;
import dev.stemma.tensor.spi.MemoryPool;
import java.lang.foreign.MemorySegment;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Function;

/**
 * A card in use: its memory, its kernels and the one stream through which all work goes.
 *
 * <p>CUDA ties a context to a thread of the operating system, and the next call may come on
 * another. So every way in makes the context current first, which is cheap.
 */
final class Gpu implements AutoCloseable {
  /** Left free for the driver and cuBLAS, which load their kernels on first use. */
  static final long HEADROOM = 128 << 20;

  private final Driver driver;
  private final Map<Ptx.Variant, Map<Kernel, Driver.Entry>> entries =
      new EnumMap<>(Ptx.Variant.class);
  private final Map<List<Object>, Driver.Entry> lateEntries = new HashMap<>();

  private final MemoryPool pool = new MemoryPool(this::allocate);
  private final LateChecks checks = new LateChecks(this);
  private final CommandQueue queue;

  private final Driver.Event started;
  private final Driver.Event ended;

  /** Threads wait for their downloads without the device's lock, and closing waits for them. */
  private final ReadWriteLock arrivals = new ReentrantReadWriteLock();

  private volatile boolean closed;

  /** The driver is open, and is closed with this. */
  Gpu(Driver driver, List<Precision> arithmetics, Function<Ptx.Variant, String> modules) {
    this.driver = driver;
    driver.makeCurrent();
    for (Ptx.Variant variant : Ptx.Variant.values()) {
      if (arithmetics.contains(variant == Ptx.Variant.FP32 ? Precision.FP32 : Precision.BF16)) {
        entries.put(variant, entriesOf(variant, driver.loadModule(modules.apply(variant))));
      }
    }

    started = driver.createEvent();
    ended = driver.createEvent();
    queue =
        new CommandQueue(
            new StagingRing(driver),
            entry(generalVariant(), Kernel.SCATTER_UPLOADS),
            pool.allocate(CommandQueue.ARRIVAL_BYTES).address());
  }

  private static Map<Kernel, Driver.Entry> entriesOf(
      Ptx.Variant variant, Driver.LoadedModule module) {
    Map<Kernel, Driver.Entry> found = new EnumMap<>(Kernel.class);
    for (Kernel kernel : Kernel.values()) {
      if (variant.has(kernel)) {
        found.put(kernel, module.entry(kernel.entryName(), kernel.sharedBytes()));
      }
    }
    return found;
  }

  /** All but the kernels that multiply are the same in each whole module. */
  private Ptx.Variant generalVariant() {
    return hasBf16() ? Ptx.Variant.BF16 : Ptx.Variant.FP32;
  }

  private Driver.Entry entry(Ptx.Variant variant, Kernel kernel) {
    return Objects.requireNonNull(Objects.requireNonNull(entries.get(variant)).get(kernel));
  }

  boolean hasBf16() {
    return entries.containsKey(Ptx.Variant.BF16);
  }

  /** Takes all but fp32 for bf16, and gives the other of the two for one that has no module. */
  Precision nearest(Precision wanted) {
    boolean fp32 = wanted == Precision.FP32 ? entries.containsKey(Ptx.Variant.FP32) : !hasBf16();
    return fp32 ? Precision.FP32 : Precision.BF16;
  }

  MemoryPool pool() {
    return pool;
  }

  LateChecks checks() {
    return checks;
  }

  CommandQueue queue() {
    return queue;
  }

  /** Begins a launch, which must be run before the next is begun. */
  Launch launch(Kernel kernel) {
    return launch(generalVariant(), kernel);
  }

  /** Begins the launch of a kernel that multiplies. */
  Launch launch(Precision arithmetic, Kernel kernel) {
    return launch(arithmetic == Precision.BF16 ? Ptx.Variant.BF16 : Ptx.Variant.FP32, kernel);
  }

  Launch launch(Ptx.Variant variant, Kernel kernel) {
    enter();
    return new Launch(entry(variant, kernel), queue);
  }

  /** Begins the launch of a kernel that is compiled when a formula first needs it. */
  Launch launch(Kernel kernel, Formula f) {
    enter();
    Ptx.Variant variant = hasBf16() ? Ptx.Variant.BF16 : Ptx.Variant.FP32;
    Driver.Entry entry =
        lateEntries.computeIfAbsent(
            List.of(kernel, f),
            _ -> driver.loadModule(Ptx.module(variant, kernel, f)).entry(kernel.entryName(), 0));
    return new Launch(entry, queue);
  }

  /** Begins the launch of a kernel of another module, which is compiled on its first use. */
  Launch launch(String ptx, String name) {
    enter();
    Driver.Entry entry =
        lateEntries.computeIfAbsent(List.of(ptx, name), _ -> driver.loadModule(ptx).entry(name, 0));
    queue.touch(0, Long.MAX_VALUE); // It may follow any address.
    return new Launch(entry, queue);
  }

  void upload(MemorySegment from, Tensor to) {
    enter();
    Objects.checkFromIndexSize(0, from.byteSize(), to.size() * to.type().bytes());
    RoundedCopies.forget(to);
    queue.upload(from, to.address());
  }

  Runnable download(Tensor from, MemorySegment to) {
    enter();
    Runnable arrival =
        queue.download(from.address(), to.asSlice(0, from.size() * from.type().bytes()));
    return () -> {
      arrivals.readLock().lock();
      try {
        enter();
        arrival.run();
      } finally {
        arrivals.readLock().unlock();
      }
    };
  }

  Nccl.Card forNccl() {
    Runnable handOver =
        () ->
            pool.lock()
                .atOnce(
                    () -> {
                      enter();
                      queue.flush();
                    });
    return new Nccl.Card(driver.streamHandle(), handOver, RoundedCopies::forget);
  }

  void synchronize() {
    enter();
    queue.flush();
    driver.synchronize();
  }

  double elapsedMillis(Runnable work) {
    enter();
    queue.flush();
    started.record();
    work.run();
    enter();
    queue.flush();
    ended.record();
    ended.synchronize();
    return ended.millisSince(started);
  }

  /** Makes the context current, for the driver and for cuBLAS. */
  void enter() {
    if (closed) {
      throw new IllegalStateException("This device is closed");
    }
    driver.makeCurrent();
  }

  boolean isClosed() {
    return closed;
  }

  @Override
  public void close() {
    arrivals.writeLock().lock();
    try (driver) {
      queue.discard();
      pool.close();
    } finally {
      closed = true;
      arrivals.writeLock().unlock();
    }
  }

  private Memory allocate(long bytes) {
    enter();
    long room = Math.max(0, driver.freeBytes() - HEADROOM);
    if (bytes > room) {
      throw new OutOfDeviceMemoryException(
          "The GPU has no room for %d MiB more: %d MiB are free, and this program holds %d MiB."
              .formatted(Math.ceilDiv(bytes, 1 << 20), room >> 20, pool.bytesHeld() >> 20));
    }
    try {
      return new Allocation(driver.allocate(bytes), bytes);
    } catch (CudaException e) {
      throw e.forCaller();
    }
  }

  private final class Allocation implements Memory {
    private final long address;
    private final long bytes;

    Allocation(long address, long bytes) {
      this.address = address;
      this.bytes = bytes;
    }

    @Override
    public long address() {
      return address;
    }

    @Override
    public long bytes() {
      return bytes;
    }

    @Override
    public void free() {
      synchronize(); // Queued kernels may still use it.
      driver.free(address);
    }
  }
}
