package dev.stemma.kernels.internal.cuda;

import java.lang.foreign.MemorySegment;

/**
 * All that the device asks of NVIDIA's driver: one card, one stream and its modules. {@link
 * NativeDriver} is the real one, and the tests put an interpreter of PTX here.
 *
 * <p>A call that fails throws {@link CudaException}. Those after {@link #open} need {@link
 * #makeCurrent} on the same thread first. Copies, launches and events join the stream, and happen
 * in order but later.
 */
public interface Driver extends AutoCloseable {
  /** {@code major} and {@code minor} are the compute capability: 9 and 0 for sm_90. */
  record Card(String name, int major, int minor) {
    @Override
    public String toString() {
      return name + " (sm_" + major + minor + ")";
    }
  }

  /** Compiled PTX. It lasts until {@link #close}. */
  interface LoadedModule {
    /** A kernel whose launches get this much shared memory, beyond what it declares with a size. */
    Entry entry(String name, int sharedBytes);
  }

  /** A kernel of a module. */
  interface Entry {
    /** The arguments are copied before this returns. */
    void launch(Grid grid, Arguments arguments);
  }

  /** A mark in the stream. */
  interface Event {
    void record();

    /** Waits until the stream has reached the last {@link #record}, if there was one. */
    void synchronize();

    float millisSince(Event earlier);
  }

  /** Starts the driver, and describes the card that was asked for. */
  Card findCard();

  /** Takes a share in that card's primary context, and creates the stream. */
  void open();

  void makeCurrent();

  /** The stream's handle, for another library. A stand-in for the driver has none. */
  default long streamHandle() {
    throw new UnsupportedOperationException("This driver has no native stream");
  }

  long freeBytes();

  /** The address of new memory on the card, a multiple of 256. */
  long allocate(long bytes);

  void free(long address);

  /** Host memory that the card can reach by itself. It lasts until {@link #close}. */
  MemorySegment allocatePinned(int bytes);

  void copyToDevice(MemorySegment pinned, long address);

  void copyToHost(long address, MemorySegment pinned);

  LoadedModule loadModule(String ptx);

  Event createEvent();

  /** Waits until the stream is empty. A kernel's fault shows here at the latest. */
  void synchronize();

  /** Gives back all but the memory from {@link #allocate}, however far {@link #open} got. */
  @Override
  void close();
}
