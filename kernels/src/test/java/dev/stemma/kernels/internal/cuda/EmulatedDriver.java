package dev.stemma.kernels.internal.cuda;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.stemma.kernels.internal.cuda.interpreter.Fault;
import dev.stemma.kernels.internal.cuda.interpreter.GlobalMemory;
import dev.stemma.kernels.internal.cuda.interpreter.KernelRun;
import dev.stemma.kernels.internal.cuda.interpreter.Program;
import dev.stemma.kernels.internal.cuda.interpreter.PtxModule;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * A driver whose card is the PTX interpreter.
 *
 * <p>It is as lazy as a stream may be: nothing happens until the host waits for it. So a host that
 * reuses pinned memory, or reads a result, too early gets wrong numbers here every time.
 */
final class EmulatedDriver implements Driver {
  final GlobalMemory memory = new GlobalMemory();

  /** The status with which a method of this name fails. */
  final Map<String, String> failures = new HashMap<>();

  /** The name of each kernel launched. */
  final List<String> launched = new ArrayList<>();

  Card card = new Card("Interpreter", 8, 0);
  long capacity = 1L << 30;
  int uploads;

  private final Deque<Runnable> stream = new ArrayDeque<>();
  private final List<MemorySegment> pinned = new ArrayList<>();
  private final ThreadLocal<Boolean> current = ThreadLocal.withInitial(() -> false);
  private final List<PtxModule> modules = new ArrayList<>();

  /** Other code that is loaded in the place of a module. */
  final Map<String, String> miscompiled = new HashMap<>();

  private final List<String> texts = new ArrayList<>();
  private long queued;
  private int waits;
  private boolean open;

  /** How often the host has had to wait for the card. */
  int waits() {
    return waits;
  }

  boolean isOpen() {
    return open;
  }

  /** Adds a call's work to the stream. */
  synchronized void enqueue(String call, Runnable work) {
    enter(call);
    stream.add(work);
    queued++;
  }

  @Override
  public Card findCard() {
    failIfTold("findCard");
    return card;
  }

  @Override
  public void open() {
    failIfTold("open");
    open = true;
  }

  @Override
  public void makeCurrent() {
    current.set(true);
    enter("makeCurrent");
  }

  @Override
  public synchronized long freeBytes() {
    enter("freeBytes");
    return capacity - memory.bytesAllocated();
  }

  @Override
  public synchronized long allocate(long bytes) {
    enter("allocate");
    if (bytes < 1 || bytes > freeBytes()) {
      throw new CudaException(
          "allocate", bytes < 1 ? "CUDA_ERROR_INVALID_VALUE" : CudaException.OUT_OF_MEMORY);
    }
    return memory.allocate(bytes);
  }

  @Override
  public void free(long address) {
    enter("free");
    memory.free(address);
  }

  @Override
  public MemorySegment allocatePinned(int bytes) {
    enter("allocatePinned");
    pinned.add(MemorySegment.ofArray(new int[bytes / 4]));
    return pinned.getLast();
  }

  @Override
  public void copyToDevice(MemorySegment from, long address) {
    requirePinned(from);
    uploads++;
    enqueue(
        "copyToDevice",
        () -> {
          for (long at = 0; at < from.byteSize(); at += 4) {
            MemorySegment word = MemorySegment.ofArray(new int[1]);
            MemorySegment.copy(from, at, word, 0, Math.min(4, from.byteSize() - at));
            memory.set(address + at, word.get(JAVA_INT, 0));
          }
        });
  }

  @Override
  public void copyToHost(long address, MemorySegment to) {
    requirePinned(to);
    enqueue(
        "copyToHost",
        () -> {
          for (long at = 0; at < to.byteSize(); at += 4) {
            MemorySegment word = MemorySegment.ofArray(new int[] {memory.get(address + at)});
            MemorySegment.copy(word, 0, to, at, Math.min(4, to.byteSize() - at));
          }
        });
  }

  @Override
  public LoadedModule loadModule(String ptx) {
    enter("loadModule");
    int module = modules.size();
    modules.add(new PtxModule(miscompiled.getOrDefault(ptx, ptx)));
    texts.add(ptx);
    return (name, sharedBytes) -> entry(module, name, sharedBytes);
  }

  /** Puts other code behind the kernels of the module that was loaded with this text. */
  void replaceModule(String original, String ptx) {
    modules.set(texts.indexOf(original), new PtxModule(ptx));
  }

  private Entry entry(int module, String name, int sharedBytes) {
    enter("entry");
    if (!modules.get(module).names().contains(name)) {
      throw new CudaException("entry", "CUDA_ERROR_NOT_FOUND");
    }
    return (grid, arguments) -> {
      Program program = modules.get(module).program(name);
      long[] values = read(arguments, name, program);
      KernelRun run =
          new KernelRun(
              program, grid.x(), grid.y(), grid.z(), grid.width(), grid.height(), sharedBytes);
      enqueue("launch", () -> run.run(memory, values));
      launched.add(name);
    };
  }

  @Override
  public Event createEvent() {
    enter("createEvent");
    return new Mark();
  }

  @Override
  public void synchronize() {
    enter("synchronize");
    runUntil(queued);
  }

  @Override
  public void close() {
    open = false;
  }

  /** As the driver does: by the kernel's own list of parameters, through the table of pointers. */
  private static long[] read(Arguments arguments, String name, Program program) {
    List<String> given =
        arguments.types().stream().map(type -> type.name().toLowerCase(Locale.ROOT)).toList();
    if (!given.equals(program.parameterTypes())) {
      throw new Fault(
          "%s takes %s, but was given %s".formatted(name, program.parameterTypes(), given));
    }
    long[] values = new long[given.size()];
    for (int i = 0; i < values.length; i++) {
      MemorySegment value = arguments.table().getAtIndex(ADDRESS, i).reinterpret(8);
      values[i] = given.get(i).equals("u64") ? value.get(JAVA_LONG, 0) : value.get(JAVA_INT, 0);
    }
    return values;
  }

  private synchronized void runUntil(long place) {
    if (queued - stream.size() < place) {
      waits++;
    }
    try {
      while (queued - stream.size() < place) {
        stream.remove().run();
      }
    } catch (Fault fault) {
      stream.clear();
      throw fault;
    }
  }

  private void requirePinned(MemorySegment segment) {
    if (pinned.stream().noneMatch(whole -> whole.asOverlappingSlice(segment).isPresent())) {
      throw new Fault("a queued copy needs pinned memory");
    }
  }

  private void enter(String call) {
    if (!open || !current.get()) {
      throw new Fault("%s is called with no context current on this thread".formatted(call));
    }
    failIfTold(call);
  }

  private void failIfTold(String call) {
    if (failures.containsKey(call)) {
      throw new CudaException(call, failures.get(call));
    }
  }

  /** Its clock shows a millisecond for each piece of work in the stream. */
  private final class Mark implements Event {
    private long place;

    @Override
    public void record() {
      enter("record");
      place = queued;
    }

    @Override
    public void synchronize() {
      enter("synchronize");
      runUntil(place);
    }

    @Override
    public float millisSince(Event earlier) {
      enter("millisSince");
      if (queued - stream.size() < place) {
        throw new CudaException("millisSince", "CUDA_ERROR_NOT_READY");
      }
      return (float) (place - ((Mark) earlier).place);
    }
  }
}
