package dev.stemma.kernels.internal.cpu;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.stemma.kernels.internal.cpu.loop.Routine;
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
public final class NativeFunction implements Routine {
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

  @Override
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
