package dev.stemma.kernels.internal.cpu.generated;

import dev.stemma.kernels.internal.cpu.NativeFunction;
import dev.stemma.kernels.internal.cpu.Pages;
import dev.stemma.kernels.internal.cpu.loop.KernelFailure;
import java.lang.foreign.MemorySegment;

/** A function's constants, and from {@code entry} on its instructions. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record MachineCode(byte[] bytes, int entry) {
  public NativeFunction load() {
    MemorySegment pages = Pages.executable(bytes);
    if (pages == null) {
      throw new KernelFailure("the system forbids executable memory");
    }
    return new NativeFunction(pages.asSlice(entry));
  }
}
