package dev.stemma.bench.counts;

import dev.stemma.kernels.internal.cuda.Cublas;
import dev.stemma.kernels.internal.cuda.CudaProvider;
import dev.stemma.kernels.internal.cuda.Driver;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.spi.Backend;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.TreeMap;

/** A driver and a cuBLAS that execute nothing, and count what they are asked for. */
final class CountingDriver implements Driver, Cublas {
  private static final long CAPACITY = 80L << 30;

  private final Map<String, DriverCounts.Work> work = new TreeMap<>();
  private long nextAddress = 1L << 40;
  private long uploads;
  private long uploadBytes;
  private long downloadBytes;
  private long drains;

  // Places in the stream: its end, and how far the host has waited.
  private long queued;
  private long awaited;

  private final Device device = CudaProvider.simulated(this, this);

  /** The CUDA device as it ships, on this driver. */
  Device device() {
    return device;
  }

  DriverCounts count(Runnable job) {
    Backend.of(device).synchronize();
    work.clear();
    uploads = 0;
    uploadBytes = 0;
    downloadBytes = 0;
    drains = 0;
    job.run();
    long drained = drains;
    Backend.of(device).synchronize(); // It sends the launches that are held.
    return new DriverCounts(new TreeMap<>(work), uploads, uploadBytes, downloadBytes, drained);
  }

  @Override
  public Card findCard() {
    return new Card("No card: launches are only counted", 9, 0);
  }

  @Override
  public void open() {}

  @Override
  public void makeCurrent() {}

  @Override
  public long freeBytes() {
    return CAPACITY;
  }

  @Override
  public synchronized long allocate(long bytes) {
    long address = nextAddress;
    nextAddress += Math.ceilDiv(bytes, 256) * 256;
    return address;
  }

  @Override
  public void free(long address) {}

  @Override
  public MemorySegment allocatePinned(int bytes) {
    return MemorySegment.ofArray(new byte[bytes]);
  }

  @Override
  public synchronized void copyToDevice(MemorySegment pinned, long address) {
    queued++;
    uploads++;
    uploadBytes += pinned.byteSize();
  }

  /** Every result is zero. */
  @Override
  public synchronized void copyToHost(long address, MemorySegment pinned) {
    queued++;
    downloadBytes += pinned.byteSize();
    pinned.fill((byte) 0);
  }

  @Override
  public LoadedModule loadModule(String ptx) {
    return (name, _) -> (_, arguments) -> count(name, arguments.bytesMoved(), 0);
  }

  @Override
  public void gemmEx(Call call) {
    long operands = ((long) call.m() + call.n()) * call.k() * bytesOf(call.type());
    long result = (long) call.m() * call.n() * bytesOf(call.cType()) * (call.adds() ? 2 : 1);
    count(DriverCounts.PRODUCTS, operands + result, 2L * call.m() * call.n() * call.k());
  }

  @Override
  public Event createEvent() {
    return new Mark();
  }

  @Override
  public synchronized void synchronize() {
    await(queued);
  }

  @Override
  public void close() {}

  private synchronized void count(String kernel, long bytes, long flops) {
    queued++;
    work.merge(kernel, DriverCounts.Work.ofLaunch(bytes, flops), DriverCounts.Work::plus);
  }

  private synchronized void await(long place) {
    if (place > awaited) {
      awaited = place;
      drains += place == queued ? 1 : 0;
    }
  }

  private synchronized long end() {
    return queued;
  }

  private static int bytesOf(int type) {
    return type == R_16BF ? 2 : 4;
  }

  private final class Mark implements Event {
    private long place;

    @Override
    public void record() {
      place = end();
    }

    @Override
    public void synchronize() {
      await(place);
    }

    @Override
    public float millisSince(Event earlier) {
      throw new UnsupportedOperationException("Nothing runs here, so nothing can be timed");
    }
  }
}
