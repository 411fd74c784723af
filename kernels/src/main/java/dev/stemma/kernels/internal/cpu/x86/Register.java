package dev.stemma.kernels.internal.cpu.x86;

/** The general registers, in the order of their encoding. Vector registers are plain numbers. */
enum Register {
  RAX,
  RCX,
  RDX,
  RBX,
  RSP,
  RBP,
  RSI,
  RDI,
  R8,
  R9,
  R10,
  R11,
  R12,
  R13,
  R14,
  R15;

  @SuppressWarnings("EnumOrdinal")
  int number() {
    return ordinal();
  }

  /** The memory at this register's value plus an offset. */
  Address at(int offset) {
    return new Address(this, null, 1, offset);
  }

  /** The memory at this register's value plus index · scale. */
  Address at(Register index, int scale) {
    return new Address(this, index, scale, 0);
  }
}
