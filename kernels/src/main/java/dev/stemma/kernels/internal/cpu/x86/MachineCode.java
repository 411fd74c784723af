package dev.stemma.kernels.internal.cpu.x86;

/** A function's constants, and from {@code entry} on its instructions. */
@SuppressWarnings("ArrayRecordComponent")
record MachineCode(byte[] bytes, int entry) {}
