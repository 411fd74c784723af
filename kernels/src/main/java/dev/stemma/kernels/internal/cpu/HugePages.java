package dev.stemma.kernels.internal.cpu;

import dev.stemma.tensor.spi.Memory;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import org.jspecify.annotations.Nullable;

/**
 * Asks Linux to back memory with pages of 2 MiB. With small pages, nearly every row of a matrix
 * costs an address translation. Most systems give huge pages only to programs that ask.
 */
final class HugePages {
  static final long SIZE = 2 << 20;

  private static final int MADV_DONTNEED = 4;
  private static final int MADV_HUGEPAGE = 14;
  private static final @Nullable MethodHandle MADVISE = findMadvise();

  private HugePages() {}

  /** For new memory only: what it holds is lost. Where the system declines, nothing changes. */
  static void advise(Memory memory) {
    long first = (memory.address() + SIZE - 1) & -SIZE;
    long bytes = ((memory.address() + memory.bytes()) & -SIZE) - first;
    if (bytes > 0 && madvise(first, bytes, MADV_HUGEPAGE)) {
      // Java has filled the memory with zeros, so small pages are already in the way.
      madvise(first, bytes, MADV_DONTNEED);
    }
  }

  private static boolean madvise(long address, long bytes, int advice) {
    try {
      return MADVISE != null && (int) MADVISE.invokeExact(address, bytes, advice) == 0;
    } catch (Throwable e) {
      throw new IllegalStateException("The call of madvise failed", e);
    }
  }

  @SuppressWarnings("restricted")
  private static @Nullable MethodHandle findMadvise() {
    if (!"Linux".equals(System.getProperty("os.name"))
        || ValueLayout.ADDRESS.byteSize() != Long.BYTES) {
      return null;
    }
    Linker linker = Linker.nativeLinker();
    FunctionDescriptor type =
        FunctionDescriptor.of(
            ValueLayout.JAVA_INT,
            ValueLayout.JAVA_LONG,
            ValueLayout.JAVA_LONG,
            ValueLayout.JAVA_INT);
    return linker
        .defaultLookup()
        .find("madvise")
        .map(f -> linker.downcallHandle(f, type))
        .orElse(null);
  }
}
