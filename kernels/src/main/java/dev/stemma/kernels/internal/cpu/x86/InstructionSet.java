package dev.stemma.kernels.internal.cpu.x86;

import org.jspecify.annotations.Nullable;

/** The instructions that kernels are generated for. Each has those of its {@link #base}. */
public enum InstructionSet {
  /** With FMA: Haswell and Zen 1 to 3. */
  AVX2(8),
  /** Alder Lake. */
  AVX_VNNI(8),
  /** The parts F, DQ, BW and VL: Skylake Xeons. */
  AVX512(16),
  /** Cascade Lake and Ice Lake. */
  AVX512_VNNI(16),
  /** Zen 4 and 5. */
  AVX512_BF16(16),
  /** Sapphire Rapids and later. */
  AMX(16);

  final int lanes;

  InstructionSet(int lanes) {
    this.lanes = lanes;
  }

  /** What is left if this one's own instructions cannot be used. */
  public @Nullable InstructionSet base() {
    return switch (this) {
      case AVX2 -> null;
      case AVX_VNNI, AVX512 -> AVX2;
      case AVX512_VNNI -> AVX512;
      case AVX512_BF16 -> AVX512_VNNI;
      case AMX -> AVX512_BF16;
    };
  }

  /** The vectors in a row of the widest tile: its sums take three quarters of the registers. */
  int tileVectors() {
    return lanes == 16 ? 4 : 2;
  }

  boolean hasVnni() {
    return this != AVX2 && this != AVX512;
  }

  /** Without VNNI, two products are summed in 16 bits, which digits of 8 bits would overflow. */
  int digitBits() {
    return hasVnni() ? 8 : 7;
  }

  boolean hasBf16() {
    return this == AVX512_BF16 || this == AMX;
  }

  @Override
  public String toString() {
    return name().replace('_', '-');
  }
}
