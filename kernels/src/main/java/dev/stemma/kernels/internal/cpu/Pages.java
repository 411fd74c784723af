package dev.stemma.kernels.internal.cpu;

import dev.stemma.tensor.OutOfDeviceMemoryException;
import dev.stemma.tensor.spi.Memory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import org.jspecify.annotations.Nullable;

/**
 * Memory straight from the system. Java's own is filled with zeros on small pages, which takes a
 * third of a cold start, and is limited to the size of the heap unless a flag says otherwise.
 */
@SuppressWarnings("restricted")
public final class Pages {
  /** With small pages, nearly every row of a matrix costs an address translation. */
  static final long HUGE = 2 << 20;

  private static final String SYSTEM = System.getProperty("os.name");
  private static final boolean LINUX = SYSTEM.equals("Linux");

  /** Whether there is {@code mmap}. */
  public static final boolean AVAILABLE =
      (LINUX || SYSTEM.startsWith("Mac")) && ValueLayout.ADDRESS.byteSize() == Long.BYTES;

  private static final int PROT_READ = 1;
  private static final int PROT_WRITE = 2;
  private static final int PROT_EXEC = 4;
  private static final int MAP_PRIVATE_ANONYMOUS = LINUX ? 0x22 : 0x1002;
  private static final int MADV_HUGEPAGE = 14;
  private static final long MAP_FAILED = -1;

  private Pages() {}

  private record Mapping(Arena arena, MemorySegment segment) implements Memory {
    @Override
    public long bytes() {
      return segment.byteSize();
    }

    @Override
    public long address() {
      return segment.address();
    }

    @Override
    public void free() {
      arena.close();
    }
  }

  /** Memory for tensors. Most systems give huge pages only to programs that ask. */
  static Memory allocate(long bytes) {
    long alignment = LINUX && bytes >= HUGE ? HUGE : 1;
    long size = bytes + alignment;
    long start = map(size);
    if (start == MAP_FAILED) {
      throw new OutOfDeviceMemoryException("No room for " + (bytes >> 20) + " MiB more");
    }
    long first = (start + alignment - 1) & -alignment;
    if (alignment == HUGE) {
      NativeFunction.libc("madvise").call(first, bytes & -HUGE, MADV_HUGEPAGE);
    }
    Arena arena = Arena.ofShared();
    return new Mapping(
        arena,
        MemorySegment.ofAddress(first)
            .reinterpret(bytes, arena, _ -> NativeFunction.libc("munmap").call(start, size, 0)));
  }

  /**
   * A copy that may be executed, for as long as the process lasts. Its pages are first writable and
   * then executable, never both. Null if the system forbids that.
   */
  public static @Nullable MemorySegment executable(byte[] code) {
    long start = map(code.length);
    if (start == MAP_FAILED) {
      return null;
    }
    MemorySegment copy =
        MemorySegment.ofAddress(start)
            .reinterpret(code.length)
            .copyFrom(MemorySegment.ofArray(code));
    return (int) NativeFunction.libc("mprotect").call(start, code.length, PROT_READ | PROT_EXEC)
            == 0
        ? copy
        : null;
  }

  private static long map(long bytes) {
    return NativeFunction.libc("mmap")
        .call(0, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE_ANONYMOUS, -1, 0);
  }
}
