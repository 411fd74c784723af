package dev.stemma.kernels.internal.cpu.arm;

/**
 * The instructions in use: the bits that are fixed, and the syntax. Registers go in three fields of
 * five bits: D at bit 0, N at bit 5 and M at bit 16. The other letters are {@link ArmAssembler}'s.
 */
enum ArmOp {
  // General registers
  ADD(0x8B000000, "add xD, xN, xM"),
  ADD_FOURFOLD(0x8B000800, "add xD, xN, xM, lsl #2"),
  MUL(0x9B007C00, "mul xD, xN, xM"),
  ORR(0xAA000000, "orr xD, xN, xM"),
  SUBS(0xEB000000, "subs xD, xN, xM"),
  CSEL_LESS(0x9A80B000, "csel xD, xN, xM, lt"),
  CINC_UNEQUAL(0x9A800400, "csinc xD, xN, xM, eq"),
  ADD_NUMBER(0x91000000, "add xD, xN, #I", 1),
  SUB_NUMBER(0xD1000000, "sub xD, xN, #I", 1),
  SUBS_NUMBER(0xF1000000, "subs xD, xN, #I", 1),
  MOVZ(0xD2800000, "movz xD, #K"),
  MRS_MIDR(0xD5380000, "mrs xD, midr_el1"),
  // Control
  B_EQUAL(0x54000000, "b.eq #L"),
  B_NOT_LESS(0x5400000A, "b.ge #L"),
  B_LESS(0x5400000B, "b.lt #L"),
  B_GREATER(0x5400000C, "b.gt #L"),
  B_NOT_GREATER(0x5400000D, "b.le #L"),
  RET(0xD65F03C0, "ret"),
  // Memory. A load of part of a vector clears the rest, unless it names a lane.
  LDR_X(0xF9400000, "ldr xD, [xN, #I]", 8),
  LDR_W(0xB9400000, "ldr wD, [xN, #I]", 4),
  LDR_S(0xBD400000, "ldr sD, [xN, #I]", 4),
  LDR_D(0xFD400000, "ldr dD, [xN, #I]", 8),
  LDR_Q(0x3DC00000, "ldr qD, [xN, #I]", 16),
  STR_X(0xF9000000, "str xD, [xN, #I]", 8),
  STR_W(0xB9000000, "str wD, [xN, #I]", 4),
  STR_S(0xBD000000, "str sD, [xN, #I]", 4),
  STR_D(0xFD000000, "str dD, [xN, #I]", 8),
  STR_Q(0x3D800000, "str qD, [xN, #I]", 16),
  PRFM(0xF9800000, "prfm #D, [xN, #I]", 8),
  LDP_D(0x6D400000, "ldp dD, dT, [xN, #P]", 8),
  LDP_Q(0xAD400000, "ldp qD, qT, [xN, #P]", 16),
  STP_X(0xA9000000, "stp xD, xT, [xN, #P]", 8),
  STP_D(0x6D000000, "stp dD, dT, [xN, #P]", 8),
  STP_Q(0xAD000000, "stp qD, qT, [xN, #P]", 16),
  LDR_X_INDEXED(0xF8606800, "ldr xD, [xN, xM]"),
  LDR_W_INDEXED(0xB8606800, "ldr wD, [xN, xM]"),
  LDR_S_INDEXED(0xBC606800, "ldr sD, [xN, xM]"),
  LDR_D_INDEXED(0xFC606800, "ldr dD, [xN, xM]"),
  LDR_Q_CONSTANT(0x9C000000, "ldr qD, #L"),
  LD1_THIRD(0x4D408000, "ld1 {vD.s}[2], [xN]"),
  ST1_THIRD(0x4D008000, "st1 {vD.s}[2], [xN]"),
  // Floats
  FADD(0x4E20D400, "fadd vD.4s, vN.4s, vM.4s"),
  FSUB(0x4EA0D400, "fsub vD.4s, vN.4s, vM.4s"),
  FMUL(0x6E20DC00, "fmul vD.4s, vN.4s, vM.4s"),
  FDIV(0x6E20FC00, "fdiv vD.4s, vN.4s, vM.4s"),
  FMAX(0x4E20F400, "fmax vD.4s, vN.4s, vM.4s"),
  FMLA(0x4E20CC00, "fmla vD.4s, vN.4s, vM.4s"),
  FSQRT(0x6EA1F800, "fsqrt vD.4s, vN.4s"),
  FRINTN(0x4E218800, "frintn vD.4s, vN.4s"),
  FCMEQ(0x4E20E400, "fcmeq vD.4s, vN.4s, vM.4s"),
  FCMGE(0x6E20E400, "fcmge vD.4s, vN.4s, vM.4s"),
  FCMGT(0x6EA0E400, "fcmgt vD.4s, vN.4s, vM.4s"),
  FMUL_FIRST(0x4F809000, "fmul vD.4s, vN.4s, vM.s[0]"),
  // Bits and integers
  ZERO(0x6F00E400, "movi vD.2d, #0"),
  AND(0x4E201C00, "and vD.16b, vN.16b, vM.16b"),
  EOR(0x6E201C00, "eor vD.16b, vN.16b, vM.16b"),
  OR(0x4EA01C00, "orr vD.16b, vN.16b, vM.16b"),
  BSL(0x6E601C00, "bsl vD.16b, vN.16b, vM.16b"),
  BIT(0x6EA01C00, "bit vD.16b, vN.16b, vM.16b"),
  ADD_INTS(0x4EA08400, "add vD.4s, vN.4s, vM.4s"),
  SUB_INTS(0x6EA08400, "sub vD.4s, vN.4s, vM.4s"),
  MUL_INTS(0x4EA09C00, "mul vD.4s, vN.4s, vM.4s"),
  CMGT(0x4EA03400, "cmgt vD.4s, vN.4s, vM.4s"),
  SHL(0x4F205400, "shl vD.4s, vN.4s, #S"),
  USHR(0x6F200400, "ushr vD.4s, vN.4s, #S"),
  SSHR(0x4F200400, "sshr vD.4s, vN.4s, #S"),
  // Conversions
  SCVTF(0x4E21D800, "scvtf vD.4s, vN.4s"),
  FCVTNS(0x4E21A800, "fcvtns vD.4s, vN.4s"),
  BFCVTN(0x0EA16800, "bfcvtn vD.4h, vN.4s"),
  SXTL_BYTES(0x0F08A400, "sxtl vD.8h, vN.8b"),
  SXTL_HALVES(0x0F10A400, "sxtl vD.4s, vN.4h"),
  XTN_TO_HALVES(0x0E612800, "xtn vD.4h, vN.4s"),
  XTN_TO_BYTES(0x0E212800, "xtn vD.8b, vN.8h"),
  // Shuffles
  DUP(0x4E040C00, "dup vD.4s, wN"),
  FMOV(0x1E260000, "fmov wD, sN"),
  EXT_4(0x6E002000, "ext vD.16b, vN.16b, vM.16b, #4"),
  EXT_8(0x6E004000, "ext vD.16b, vN.16b, vM.16b, #8"),
  ZIP1_HALVES(0x4E403800, "zip1 vD.8h, vN.8h, vM.8h"),
  ZIP1(0x4E803800, "zip1 vD.4s, vN.4s, vM.4s"),
  ZIP2(0x4E807800, "zip2 vD.4s, vN.4s, vM.4s"),
  ZIP1_PAIRS(0x4EC03800, "zip1 vD.2d, vN.2d, vM.2d"),
  ZIP2_PAIRS(0x4EC07800, "zip2 vD.2d, vN.2d, vM.2d"),
  // The tiles' products
  FMLA_FIRST(0x4F801000, "fmla vD.4s, vN.4s, vM.s[0]"),
  SDOT_FIRST(0x4F80E000, "sdot vD.4s, vN.16b, vM.4b[0]"),
  SMMLA(0x4E80A400, "smmla vD.4s, vN.16b, vM.16b"),
  BFMMLA(0x6E40EC00, "bfmmla vD.4s, vN.8h, vM.8h");

  final int bits;
  final String syntax;

  /** The bytes that one unit of the instruction's offset stands for. */
  final int unit;

  ArmOp(int bits, String syntax) {
    this(bits, syntax, 0);
  }

  ArmOp(int bits, String syntax, int unit) {
    this.bits = bits;
    this.syntax = syntax;
    this.unit = unit;
  }
}
