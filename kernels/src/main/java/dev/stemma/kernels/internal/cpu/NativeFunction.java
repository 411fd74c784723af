package dev.stemma.kernels.internal.cpu;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;

/** Machine code that takes integers and addresses: a generated kernel, or one of the system. */
@SuppressWarnings("restricted")
public final class NativeFunction {
  private static final int ARGUMENTS = 16;

  /**
   * Linking a signature takes milliseconds, so all functions share one, and ignore the arguments
   * that they do not have. A critical call is as cheap as a C call, but holds up the collector.
   */
  private static final MethodHandle CALL = link();

  private static final SymbolLookup SYSTEM =
      OperatingSystem.CURRENT == OperatingSystem.WINDOWS
          ? SymbolLookup.libraryLookup("kernel32.dll", Arena.global())
          : Linker.nativeLinker().defaultLookup();

  private final MemorySegment entry;

  public NativeFunction(MemorySegment entry) {
    this.entry = entry;
  }

  /** A function of the C library, or under Windows of kernel32. */
  public static NativeFunction system(String name) {
    return new NativeFunction(SYSTEM.findOrThrow(name));
  }

  /** A float as an argument. */
  public static long bits(float value) {
    return Float.floatToRawIntBits(value);
  }

  public long call(long a, long b, long c) {
    return call(a, b, c, 0, 0, 0);
  }

  public long call(long a, long b, long c, long d) {
    return call(a, b, c, d, 0, 0);
  }

  public long call(long a, long b, long c, long d, long e) {
    return call(a, b, c, d, e, 0);
  }

  public long call(long a, long b, long c, long d, long e, long f) {
    return call(a, b, c, d, e, f, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
  }

  /** Any other number of arguments. The short forms spare the hottest calls this array. */
  public long call(long... arguments) {
    long[] a = Arrays.copyOf(arguments, ARGUMENTS);
    return call(
        a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11], a[12], a[13],
        a[14], a[15]);
  }

  public long call(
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
