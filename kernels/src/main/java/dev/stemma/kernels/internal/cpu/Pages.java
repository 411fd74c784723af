package dev.stemma.kernels.internal.cpu;

import static dev.stemma.kernels.internal.cpu.NativeFunction.system;
import static dev.stemma.kernels.internal.cpu.OperatingSystem.CURRENT;
import static dev.stemma.kernels.internal.cpu.OperatingSystem.LINUX;
import static dev.stemma.kernels.internal.cpu.OperatingSystem.MAC;
import static dev.stemma.kernels.internal.cpu.OperatingSystem.OTHER;
import static dev.stemma.kernels.internal.cpu.OperatingSystem.WINDOWS;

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

  public static final boolean AVAILABLE = CURRENT != OTHER;

  private static final int PROT_READ = 1;
  private static final int PROT_WRITE = 2;
  private static final int PROT_EXEC = 4;
  private static final int MAP_PRIVATE_ANONYMOUS = CURRENT == LINUX ? 0x22 : 0x1002;
  private static final int MADV_HUGEPAGE = 14;

  private static final int MEM_COMMIT_RESERVE = 0x3000;
  private static final int MEM_RELEASE = 0x8000;
  private static final int PAGE_READWRITE = 4;
  private static final int PAGE_EXECUTE_READ = 0x20;
  private static final long THIS_PROCESS = -1;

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
    long alignment = CURRENT == LINUX && bytes >= HUGE ? HUGE : 1;
    long size = bytes + alignment;
    long start = map(size);
    if (start <= 0) {
      throw new OutOfDeviceMemoryException("No room for " + (bytes >> 20) + " MiB more");
    }
    long first = (start + alignment - 1) & -alignment;
    if (alignment == HUGE) {
      system("madvise").call(first, bytes & -HUGE, MADV_HUGEPAGE);
    }
    Arena arena = Arena.ofShared();
    return new Mapping(
        arena, MemorySegment.ofAddress(first).reinterpret(bytes, arena, _ -> unmap(start, size)));
  }

  /**
   * A copy that may be executed, for as long as the process lasts. Its pages are first writable and
   * then executable, never both. Null if the system forbids that.
   */
  public static @Nullable MemorySegment executable(byte[] code) {
    long start = map(code.length);
    if (start <= 0) {
      return null;
    }
    MemorySegment copy =
        MemorySegment.ofAddress(start)
            .reinterpret(code.length)
            .copyFrom(MemorySegment.ofArray(code));
    return makeExecutable(start, code.length) ? copy : null;
  }

  /** An Arm core fetches instructions through a cache that does not see what was just written. */
  private static boolean makeExecutable(long start, long bytes) {
    if (CURRENT == WINDOWS) {
      try (Arena arena = Arena.ofConfined()) {
        long old = arena.allocate(ValueLayout.JAVA_INT).address();
        return (int) system("VirtualProtect").call(start, bytes, PAGE_EXECUTE_READ, old) != 0
            && (int) system("FlushInstructionCache").call(THIS_PROCESS, start, bytes) != 0;
      }
    }
    // Linux cleans that cache when a page first becomes executable: __sync_icache_dcache.
    if (CURRENT == MAC) {
      system("sys_icache_invalidate").call(start, bytes, 0);
    }
    return (int) system("mprotect").call(start, bytes, PROT_READ | PROT_EXEC) == 0;
  }

  /** Pages to read and write. If there are none, the result is not positive. */
  private static long map(long bytes) {
    return CURRENT == WINDOWS
        ? system("VirtualAlloc").call(0, bytes, MEM_COMMIT_RESERVE, PAGE_READWRITE)
        : system("mmap").call(0, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE_ANONYMOUS, -1, 0);
  }

  private static void unmap(long start, long bytes) {
    if (CURRENT == WINDOWS) {
      system("VirtualFree").call(start, 0, MEM_RELEASE);
    } else {
      system("munmap").call(start, bytes, 0);
    }
  }
}
