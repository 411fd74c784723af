package dev.stemma.kernels.internal.cpu.x86;

import org.jspecify.annotations.Nullable;

/** base + index · scale + offset. With no base, the offset is from the kernel's first byte. */
record Address(@Nullable Register base, @Nullable Register index, int scale, int offset) {
  Address plus(int bytes) {
    return new Address(base, index, scale, offset + bytes);
  }
}
