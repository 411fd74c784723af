package dev.stemma.kernels.internal.cpu.x86;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;

/** Machine code in executable memory, which lasts as long as the process. */
@SuppressWarnings("restricted")
public final class NativeFunction {
  private static final int ARGUMENTS = 16;
  private static final int PROT_READ = 1;
  private static final int PROT_WRITE = 2;
  private static final int PROT_EXEC = 4;
  private static final int MAP_PRIVATE_ANONYMOUS =
      "Linux".equals(System.getProperty("os.name")) ? 0x22 : 0x1002;

  /**
   * Linking a signature takes milliseconds, so all functions share one, and ignore the arguments
   * that they do not have. A critical call is as cheap as a C call, but holds up the collector.
   */
  private static final MethodHandle CALL = link();

  private final MemorySegment entry;

  private NativeFunction(MemorySegment entry) {
    this.entry = entry;
  }

  /** The pages are first writable and then executable, never both. */
  static NativeFunction of(MachineCode code) {
    int size = code.bytes().length;
    long pages = libc("mmap").call(0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE_ANONYMOUS, -1, 0);
    if (pages == -1) {
      throw new KernelFailure("the system gives no memory for code");
    }
    MemorySegment memory = MemorySegment.ofAddress(pages).reinterpret(size);
    memory.copyFrom(MemorySegment.ofArray(code.bytes()));
    if ((int) libc("mprotect").call(pages, size, PROT_READ | PROT_EXEC) != 0) {
      throw new KernelFailure("the system forbids executable memory");
    }
    return new NativeFunction(memory.asSlice(code.entry()));
  }

  static NativeFunction libc(String name) {
    return new NativeFunction(Linker.nativeLinker().defaultLookup().findOrThrow(name));
  }

  /** A float as an argument. */
  static long bits(float value) {
    return Float.floatToRawIntBits(value);
  }

  public long call(long a, long b, long c) {
    return call(a, b, c, 0, 0, 0);
  }

  long call(long a, long b, long c, long d) {
    return call(a, b, c, d, 0, 0);
  }

  long call(long a, long b, long c, long d, long e) {
    return call(a, b, c, d, e, 0);
  }

  long call(long a, long b, long c, long d, long e, long f) {
    return call(a, b, c, d, e, f, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
  }

  /** Any other number of arguments. The short forms spare the hottest calls this array. */
  long call(long... arguments) {
    long[] a = Arrays.copyOf(arguments, ARGUMENTS);
    return call(
        a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11], a[12], a[13],
        a[14], a[15]);
  }

  long call(
      long a,
      long b,
      long c,
      long d,
      long e,
      long f,
      long g,
      long h,
      long i,
      long j,
      long k,
      long l,
      long m,
      long n,
      long o,
      long p) {
    try {
      return (long) CALL.invokeExact(entry, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p);
    } catch (Throwable failure) {
      throw new IllegalStateException("A call of machine code failed", failure);
    }
  }

  private static MethodHandle link() {
    MemoryLayout[] longs = new MemoryLayout[ARGUMENTS];
    Arrays.fill(longs, JAVA_LONG);
    return Linker.nativeLinker()
        .downcallHandle(FunctionDescriptor.of(JAVA_LONG, longs), Linker.Option.critical(false));
  }
}
