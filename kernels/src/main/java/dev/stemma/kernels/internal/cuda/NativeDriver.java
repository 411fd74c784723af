package dev.stemma.kernels.internal.cuda;

import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR;
import static jcuda.driver.CUevent_flags.CU_EVENT_DEFAULT;
import static jcuda.driver.CUfunction_attribute.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
import static jcuda.driver.CUstream_flags.CU_STREAM_NON_BLOCKING;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntSupplier;
import java.util.function.IntUnaryOperator;
import jcuda.Pointer;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUevent;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmodule;
import jcuda.driver.CUresult;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;

/** NVIDIA's driver, through JCuda. docs/gpu.md gives the rule that each call follows. */
final class NativeDriver implements Driver {
  private final CUdevice device = new CUdevice();
  private final CUcontext context = new CUcontext();
  private final CUstream stream = new CUstream();

  private final Map<Long, CUdeviceptr> allocations = new HashMap<>();
  // What close must undo, the latest first.
  private final Deque<Runnable> undo = new ArrayDeque<>();

  private final IntUnaryOperator choice;

  /** The choice gives the card's number, from the count of those that this process sees. */
  NativeDriver(IntUnaryOperator choice) {
    this.choice = choice;
  }

  @Override
  public Card findCard() {
    JCudaLoader.load(JCudaDriver.class);
    check("cuInit", JCudaDriver.cuInit(0));
    int[] count = {0};
    check("cuDeviceGetCount", JCudaDriver.cuDeviceGetCount(count));
    check("cuDeviceGet", JCudaDriver.cuDeviceGet(device, choice.applyAsInt(count[0])));
    byte[] name = new byte[256];
    check("cuDeviceGetName", JCudaDriver.cuDeviceGetName(name, name.length - 1, device));
    String padded = new String(name, StandardCharsets.US_ASCII);
    return new Card(
        padded.substring(0, padded.indexOf('\0')),
        attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
        attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
  }

  @Override
  public void open() {
    check("cuDevicePrimaryCtxRetain", JCudaDriver.cuDevicePrimaryCtxRetain(context, device));
    onClose("cuDevicePrimaryCtxRelease", () -> JCudaDriver.cuDevicePrimaryCtxRelease(device));
    makeCurrent();
    onClose("cuCtxSetCurrent", () -> JCudaDriver.cuCtxSetCurrent(new CUcontext()));
    check("cuStreamCreate", JCudaDriver.cuStreamCreate(stream, CU_STREAM_NON_BLOCKING));
    onClose("cuStreamDestroy", () -> JCudaDriver.cuStreamDestroy(stream));
  }

  @Override
  public void makeCurrent() {
    check("cuCtxSetCurrent", JCudaDriver.cuCtxSetCurrent(context));
  }

  @Override
  public long streamHandle() {
    return RawPointer.addressOf(stream);
  }

  @Override
  public long freeBytes() {
    long[] free = new long[1];
    check("cuMemGetInfo", JCudaDriver.cuMemGetInfo(free, new long[1]));
    return free[0];
  }

  @Override
  public long allocate(long bytes) {
    CUdeviceptr memory = new CUdeviceptr();
    check("cuMemAlloc", JCudaDriver.cuMemAlloc(memory, bytes));
    long address = RawPointer.addressOf(memory);
    allocations.put(address, memory);
    return address;
  }

  @Override
  public void free(long address) {
    check("cuMemFree", JCudaDriver.cuMemFree(Objects.requireNonNull(allocations.remove(address))));
  }

  @Override
  public MemorySegment allocatePinned(int bytes) {
    Pointer memory = new Pointer();
    check("cuMemAllocHost", JCudaDriver.cuMemAllocHost(memory, bytes));
    onClose("cuMemFreeHost", () -> JCudaDriver.cuMemFreeHost(memory));
    return MemorySegment.ofAddress(RawPointer.addressOf(memory)).reinterpret(bytes);
  }

  @Override
  public void copyToDevice(MemorySegment pinned, long address) {
    Pointer from = new RawPointer(pinned.address());
    check(
        "cuMemcpyHtoDAsync",
        JCudaDriver.cuMemcpyHtoDAsync(onCard(address), from, pinned.byteSize(), stream));
  }

  @Override
  public void copyToHost(long address, MemorySegment pinned) {
    Pointer to = new RawPointer(pinned.address());
    check(
        "cuMemcpyDtoHAsync",
        JCudaDriver.cuMemcpyDtoHAsync(to, onCard(address), pinned.byteSize(), stream));
  }

  @Override
  public LoadedModule loadModule(String ptx) {
    CUmodule module = new CUmodule();
    byte[] image = (ptx + '\0').getBytes(StandardCharsets.US_ASCII);
    check("cuModuleLoadData", JCudaDriver.cuModuleLoadData(module, image));
    onClose("cuModuleUnload", () -> JCudaDriver.cuModuleUnload(module));
    return (name, sharedBytes) -> entry(module, name, sharedBytes);
  }

  private Entry entry(CUmodule module, String name, int sharedBytes) {
    CUfunction function = new CUfunction();
    check("cuModuleGetFunction", JCudaDriver.cuModuleGetFunction(function, module, name));
    if (sharedBytes > 0) {
      check(
          "cuFuncSetAttribute",
          JCudaDriver.cuFuncSetAttribute(
              function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, sharedBytes));
    }
    String call = "cuLaunchKernel of " + name;
    return (grid, arguments) ->
        check(
            call,
            JCudaDriver.cuLaunchKernel(
                function,
                grid.x(),
                grid.y(),
                grid.z(),
                grid.width(),
                grid.height(),
                1,
                sharedBytes,
                stream,
                new RawPointer(arguments.table().address()),
                null));
  }

  @Override
  public Event createEvent() {
    CUevent event = new CUevent();
    check("cuEventCreate", JCudaDriver.cuEventCreate(event, CU_EVENT_DEFAULT));
    onClose("cuEventDestroy", () -> JCudaDriver.cuEventDestroy(event));
    return new NativeEvent(event, stream);
  }

  @Override
  public void synchronize() {
    check("cuStreamSynchronize", JCudaDriver.cuStreamSynchronize(stream));
  }

  /** cuBLAS 12 on this stream. The library is loaded already. */
  Cublas jcublas() {
    return new JCublas(stream);
  }

  /** The cuBLAS in that library, on this stream. */
  Cublas foreignCublas(SymbolLookup library) {
    return new ForeignCublas(library, RawPointer.addressOf(stream));
  }

  /** After a kernel's fault every call fails, and the context must be released all the same. */
  @Override
  public void close() {
    if (!undo.isEmpty()) {
      undo.push(this::makeCurrent);
    }
    List<CudaException> failures = new ArrayList<>();
    while (!undo.isEmpty()) {
      try {
        undo.pop().run();
      } catch (CudaException e) {
        failures.add(e);
      }
    }
    if (!failures.isEmpty()) {
      throw failures.getFirst();
    }
  }

  private int attribute(int which) {
    int[] value = new int[1];
    check("cuDeviceGetAttribute", JCudaDriver.cuDeviceGetAttribute(value, which, device));
    return value[0];
  }

  private void onClose(String call, IntSupplier status) {
    undo.push(() -> check(call, status.getAsInt()));
  }

  private static CUdeviceptr onCard(long address) {
    return new CUdeviceptr().withByteOffset(address);
  }

  private static void check(String call, int status) {
    if (status != CUresult.CUDA_SUCCESS) {
      throw new CudaException(call, CUresult.stringFor(status));
    }
  }

  private record NativeEvent(CUevent event, CUstream stream) implements Event {
    @Override
    public void record() {
      check("cuEventRecord", JCudaDriver.cuEventRecord(event, stream));
    }

    @Override
    public void synchronize() {
      check("cuEventSynchronize", JCudaDriver.cuEventSynchronize(event));
    }

    @Override
    public float millisSince(Event earlier) {
      float[] millis = new float[1];
      CUevent start = ((NativeEvent) earlier).event;
      check("cuEventElapsedTime", JCudaDriver.cuEventElapsedTime(millis, start, event));
      return millis[0];
    }
  }
}
