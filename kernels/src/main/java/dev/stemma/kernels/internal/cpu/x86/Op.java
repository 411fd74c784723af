package dev.stemma.kernels.internal.cpu.x86;

/** Vector instructions, with the fields of their encoding as Intel's manual gives them. */
enum Op {
  VMOVUPS(0, 1, 0x10),
  VMOVUPS_STORE(0, 1, 0x11),
  VMASKMOVPS(0x66, 2, 0x2C),
  VMASKMOVPS_STORE(0x66, 2, 0x2E),
  VBROADCASTSS(0x66, 2, 0x18),
  VPMOVD2M(0xF3, 2, 0x39),
  VANDPS(0, 1, 0x54),
  VXORPS(0, 1, 0x57),
  VADDPS(0, 1, 0x58),
  VFMADD231PS(0x66, 2, 0xB8),
  VDPBF16PS(0xF3, 2, 0x52),
  VCVTNE2PS2BF16(0xF2, 2, 0x72),
  VPERMW(0x66, 2, 0x8D, 1);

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
