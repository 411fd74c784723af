package dev.stemma.kernels.internal.cpu.x86;

/** Vector instructions, with the fields of their encoding as Intel's manual gives them. */
enum Op {
  // Moves
  VMOVUPS(0, 1, 0x10),
  VMOVUPS_STORE(0, 1, 0x11),
  VMOVQ_STORE(0x66, 1, 0xD6),
  VMASKMOVPS(0x66, 2, 0x2C),
  VMASKMOVPS_STORE(0x66, 2, 0x2E),
  VBROADCASTSS(0x66, 2, 0x18),
  VMOVMSKPS(0, 1, 0x50),
  VPMOVD2M(0xF3, 2, 0x39),
  VPMOVDB_STORE(0xF3, 2, 0x31),
  VPMOVDW_STORE(0xF3, 2, 0x33),
  VEXTRACTF64X4(0x66, 3, 0x1B, 1),
  VPMOVSXBD(0x66, 2, 0x21),
  // Floats
  VADDPS(0, 1, 0x58),
  VSUBPS(0, 1, 0x5C),
  VMULPS(0, 1, 0x59),
  VDIVPS(0, 1, 0x5E),
  VMINPS(0, 1, 0x5D),
  VMAXPS(0, 1, 0x5F),
  VSQRTPS(0, 1, 0x51),
  VROUNDPS(0x66, 3, 0x08),
  VFMADD213PS(0x66, 2, 0xA8),
  VFMADD231PS(0x66, 2, 0xB8),
  VCMPPS(0, 1, 0xC2),
  VBLENDMPS(0x66, 2, 0x65),
  VBLENDVPS(0x66, 3, 0x4A),
  // Bits and integers. For shifts, the opcode goes on in the place of a register.
  VANDPS(0, 1, 0x54),
  VANDNPS(0, 1, 0x55),
  VORPS(0, 1, 0x56),
  VXORPS(0, 1, 0x57),
  VPABSB(0x66, 2, 0x1C),
  VPSIGNB(0x66, 2, 0x08),
  VPCMPEQB(0x66, 1, 0x74),
  VPCMPEQD(0x66, 1, 0x76),
  VPCMPGTB(0x66, 1, 0x64),
  VPCMPGTW(0x66, 1, 0x65),
  VPMINSW(0x66, 1, 0xEA),
  VPADDB(0x66, 1, 0xFC),
  VPSUBB(0x66, 1, 0xF8),
  VPADDW(0x66, 1, 0xFD),
  VPSUBW(0x66, 1, 0xF9),
  VPADDD(0x66, 1, 0xFE),
  VPSUBD(0x66, 1, 0xFA),
  VPMULLD(0x66, 2, 0x40),
  SHIFT(0x66, 1, 0x72),
  SHIFT_HALVES(0x66, 1, 0x71),
  // Conversions
  VCVTDQ2PS(0, 1, 0x5B),
  VCVTPS2DQ(0x66, 1, 0x5B),
  VCVTNEPS2BF16(0xF3, 2, 0x72),
  VCVTNE2PS2BF16(0xF2, 2, 0x72),
  // Shuffles
  VUNPCKLPS(0, 1, 0x14),
  VUNPCKHPS(0, 1, 0x15),
  VPUNPCKLQDQ(0x66, 1, 0x6C, 1),
  VPUNPCKHQDQ(0x66, 1, 0x6D, 1),
  VPERM2F128(0x66, 3, 0x06),
  VSHUFF32X4(0x66, 3, 0x23),
  VPERMPS(0x66, 2, 0x16),
  VPERMQ(0x66, 3, 0x00, 1),
  VPERMW(0x66, 2, 0x8D, 1),
  VPSHUFD(0x66, 1, 0x70),
  VPSHUFB(0x66, 2, 0x00),
  // Dot products
  VDPBF16PS(0xF3, 2, 0x52),
  VPDPBUSD(0x66, 2, 0x50),
  VPDPWSSD(0x66, 2, 0x52),
  VPMADDUBSW(0x66, 2, 0x04),
  VPMADDWD(0x66, 1, 0xF5),
  // AMX
  LDTILECFG(0, 2, 0x49),
  TILERELEASE(0, 2, 0x49),
  TILEZERO(0xF2, 2, 0x49),
  TILELOADD(0xF2, 2, 0x4B),
  TILESTORED(0xF3, 2, 0x4B),
  TDPBF16PS(0xF3, 2, 0x5C),
  TDPBSUD(0xF3, 2, 0x5E);

  // What tells the shifts apart.
  static final int RIGHT = 2;
  static final int RIGHT_SIGNED = 4;
  static final int LEFT = 6;

  /** 0 to 3 for no prefix, 66, F3 and F2. */
  final int prefix;

  /** 1 to 3 for the escapes 0F, 0F38 and 0F3A. */
  final int map;

  final int opcode;
  final int w;

  Op(int prefix, int map, int opcode) {
    this(prefix, map, opcode, 0);
  }

  Op(int prefix, int map, int opcode, int w) {
    this.prefix = prefix == 0 ? 0 : prefix == 0x66 ? 1 : prefix == 0xF3 ? 2 : 3;
    this.map = map;
    this.opcode = opcode;
    this.w = w;
  }
}
