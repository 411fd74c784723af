package dev.stemma.kernels.internal.cpu;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/**
 * Memory by address. Kernels take addresses and strides in bytes as longs, and counts as ints.
 *
 * <p>All goes through one constant segment, so the JIT compiler knows its kind, base, size and
 * lifetime, and turns an access into one instruction.
 */
public final class NativeMemory {
  @SuppressWarnings("restricted")
  public static final MemorySegment RAM = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

  /** Changes no address, but proves to the compiler that one is in bounds, so the check goes. */
  public static final long MASK = (1L << 61) - 1;

  public static final ValueLayout.OfFloat ELEMENT = ValueLayout.JAVA_FLOAT_UNALIGNED;

  /** The bytes in an element. */
  public static final long FLOAT = Float.BYTES;

  private NativeMemory() {}

  public static float get(long address) {
    return RAM.get(ELEMENT, address & MASK);
  }

  public static byte getByte(long address) {
    return RAM.get(ValueLayout.JAVA_BYTE, address & MASK);
  }

  public static int getInt(long address) {
    return RAM.get(ValueLayout.JAVA_INT_UNALIGNED, address & MASK);
  }

  public static void set(long address, float value) {
    RAM.set(ELEMENT, address & MASK, value);
  }

  static void setInt(long address, int value) {
    RAM.set(ValueLayout.JAVA_INT_UNALIGNED, address & MASK, value);
  }

  static void copyBytes(long from, long to, int count) {
    MemorySegment.copy(RAM, from, RAM, to, count);
  }
}
