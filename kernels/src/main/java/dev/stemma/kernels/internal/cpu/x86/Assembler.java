package dev.stemma.kernels.internal.cpu.x86;

import static dev.stemma.kernels.internal.cpu.x86.Register.R12;
import static dev.stemma.kernels.internal.cpu.x86.Register.R13;
import static dev.stemma.kernels.internal.cpu.x86.Register.R14;
import static dev.stemma.kernels.internal.cpu.x86.Register.R15;
import static dev.stemma.kernels.internal.cpu.x86.Register.R8;
import static dev.stemma.kernels.internal.cpu.x86.Register.R9;
import static dev.stemma.kernels.internal.cpu.x86.Register.RBP;
import static dev.stemma.kernels.internal.cpu.x86.Register.RBX;
import static dev.stemma.kernels.internal.cpu.x86.Register.RCX;
import static dev.stemma.kernels.internal.cpu.x86.Register.RDI;
import static dev.stemma.kernels.internal.cpu.x86.Register.RDX;
import static dev.stemma.kernels.internal.cpu.x86.Register.RSI;
import static dev.stemma.kernels.internal.cpu.x86.Register.RSP;

import dev.stemma.kernels.internal.cpu.OperatingSystem;
import dev.stemma.kernels.internal.cpu.generated.MachineCode;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Encodes one function for this system's calling convention, System V's or Windows'. Operands are
 * in Intel's order, the target first. Vectors of 16 lanes get the EVEX encoding, and vectors of 8
 * get VEX.
 */
final class Assembler {
  /** The conditions of a jump, after a signed comparison or a subtraction. */
  enum Condition {
    EQUAL(4),
    NOT_EQUAL(5),
    LESS(12),
    NOT_LESS(13),
    NOT_GREATER(14),
    GREATER(15);

    private final int code;

    Condition(int code) {
      this.code = code;
    }
  }

  private static final boolean WINDOWS = OperatingSystem.CURRENT == OperatingSystem.WINDOWS;

  private static final List<Register> ARGUMENTS =
      WINDOWS ? List.of(RCX, RDX, R8, R9) : List.of(RDI, RSI, RDX, RCX, R8, R9);
  private static final List<Register> PRESERVED =
      WINDOWS
          ? List.of(RBX, RBP, R12, R13, R14, R15, RSI, RDI)
          : List.of(RBX, RBP, R12, R13, R14, R15);

  /** Windows also has the lowest 16 bytes of the vectors from 6 to 15 preserved. */
  private static final int PRESERVED_VECTORS = WINDOWS ? 10 : 0;

  // The frame: spare room, the arguments that came in registers, the preserved vectors, and room
  // for values that have no register.
  private static final int SPARE = 128;
  private static final int VECTORS = SPARE + ARGUMENTS.size() * Long.BYTES;
  private static final int ROOM = VECTORS + PRESERVED_VECTORS * 16;

  /** The bytes of a constant, which fills the widest vector. */
  private static final int CONSTANT = 64;

  /** Without mask registers, the last vector register holds the mask of a ragged end. */
  private static final int MASK_VECTOR = 15;

  final int lanes;

  /** The bytes of a vector. */
  final int vector;

  private final int frame;
  private final ByteBuffer code = ByteBuffer.allocate(1 << 16).order(ByteOrder.LITTLE_ENDIAN);
  private final List<int[]> constants = new ArrayList<>();

  /** Begins with a prologue that frees all general registers. Scalar code has no lanes. */
  Assembler(int lanes) {
    this(lanes, 0);
  }

  /** With room on the stack for so many vectors. */
  Assembler(int lanes, int spilled) {
    frame = ROOM + spilled * lanes * Float.BYTES;
    this.lanes = lanes;
    this.vector = lanes * Float.BYTES;
    for (Register register : PRESERVED) {
      stack(0x50, register);
    }
    add(RSP, -frame);
    for (int i = 0; i < ARGUMENTS.size(); i++) {
      store(argument(i), ARGUMENTS.get(i));
    }
    movePreservedVectors(Op.VMOVUPS_STORE);
  }

  private void movePreservedVectors(Op move) {
    for (int i = 0; lanes > 0 && i < PRESERVED_VECTORS; i++) {
      tile(move, 6 + i, RSP.at(VECTORS + i * 16));
    }
  }

  /** Where an argument lies. The function may change it. */
  Address argument(int index) {
    if (index < ARGUMENTS.size()) {
      return RSP.at(SPARE + index * Long.BYTES);
    }
    // Above the return address, where Windows leaves room for those in registers too.
    int place = WINDOWS ? index : index - ARGUMENTS.size();
    return RSP.at(frame + (PRESERVED.size() + 1 + place) * Long.BYTES);
  }

  /** 128 bytes for the function's own use. */
  Address spare() {
    return RSP.at(0);
  }

  Address spilled(int number) {
    return RSP.at(ROOM + number * vector);
  }

  /** Ends the function, which returns RAX. */
  MachineCode finish() {
    movePreservedVectors(Op.VMOVUPS);
    add(RSP, frame);
    for (Register register : PRESERVED.reversed()) {
      stack(0x58, register);
    }
    if (lanes > 0) {
      bytes(0xC5, 0xF8, 0x77); // vzeroupper
    }
    bytes(0xC3);
    int entry = constants.size() * CONSTANT;
    ByteBuffer all = ByteBuffer.allocate(entry + code.position()).order(ByteOrder.LITTLE_ENDIAN);
    for (int[] constant : constants.reversed()) {
      for (int word : constant) {
        all.putInt(word);
      }
    }
    return new MachineCode(all.put(code.flip()).array(), entry);
  }

  // Constants lie before the code, so each one's distance is known when it is first used.

  Address constant(float value) {
    return constant(Float.floatToRawIntBits(value));
  }

  Address constant(int value) {
    int[] words = new int[CONSTANT / Integer.BYTES];
    Arrays.fill(words, value);
    return constant(words);
  }

  Address constant(int[] words) {
    constants.add(Arrays.copyOf(words, CONSTANT / Integer.BYTES));
    return new Address(null, null, 1, -constants.size() * CONSTANT);
  }

  // General registers

  void load(Register to, Address from) {
    general(0x8B, to.number(), from);
  }

  void store(Address to, Register from) {
    general(0x89, from.number(), to);
  }

  /** Loads four bytes, and extends their sign. */
  void loadInt(Register to, Address from) {
    general(0x63, to.number(), from);
  }

  void storeInt(Address to, Register from) {
    bytes(0x40 | extensions(from.number(), to), 0x89);
    operands(from.number(), to, 0);
  }

  void moveIf(Condition condition, Register to, Register from) {
    bytes(0x48 | (to.number() >> 3) << 2 | from.number() >> 3, 0x0F, 0x40 | condition.code);
    registers(to.number(), from.number());
  }

  void move(Register to, Register from) {
    general(0x8B, to.number(), from);
  }

  void move(Register to, int value) {
    general(0xC7, 0, to);
    code.putInt(value);
  }

  void lea(Register to, Address address) {
    general(0x8D, to.number(), address);
  }

  void add(Register to, Register amount) {
    general(0x03, to.number(), amount);
  }

  void add(Register to, Address amount) {
    general(0x03, to.number(), amount);
  }

  void add(Register to, int amount) {
    general(0x81, 0, to);
    code.putInt(amount);
  }

  void multiply(Register to, Register factor) {
    bytes(0x48 | (to.number() >> 3) << 2 | factor.number() >> 3, 0x0F, 0xAF);
    registers(to.number(), factor.number());
  }

  /** Of four bytes each. The upper half of the register becomes zero. */
  void multiplyInt(Register to, Address factor) {
    bytes(0x40 | extensions(to.number(), factor), 0x0F, 0xAF);
    operands(to.number(), factor, 0);
  }

  void compare(Register first, Register second) {
    general(0x3B, first.number(), second);
  }

  /** Also shifts that bit out. */
  void countIfLowestBitIsClear(Register bits, Register count) {
    general(0xD1, 5, bits); // shr bits, 1
    general(0x83, 3, count); // sbb count, -1
    bytes(-1);
  }

  void negate(Register register) {
    general(0xF7, 3, register);
  }

  void compare(Register register, int value) {
    general(0x81, 7, register);
    code.putInt(value);
  }

  void compare(Address number, int value) {
    general(0x81, 7, number);
    code.putInt(value);
  }

  void prefetch(Address address) {
    prefetch(1, address);
  }

  void prefetchToSecondLevel(Address address) {
    prefetch(2, address);
  }

  private void prefetch(int level, Address address) {
    bytes(0x40 | extensions(0, address), 0x0F, 0x18);
    operands(level, address, 0);
  }

  // Control

  /** The place of the next instruction, for a later jump back. */
  int here() {
    return code.position();
  }

  void jumpBack(Condition condition, int place) {
    bytes(0x0F, 0x80 | condition.code);
    code.putInt(place - here() - Integer.BYTES);
  }

  /** Jumps to where {@link #land} is called with the result. */
  int jumpAhead(Condition condition) {
    jumpBack(condition, 0);
    return here();
  }

  void land(int jump) {
    code.putInt(jump - Integer.BYTES, here() - jump);
  }

  /** Ends a loop that began at {@code top} and runs {@code counter} times, at least once. */
  void countDown(Register counter, int top) {
    add(counter, -1);
    jumpBack(Condition.GREATER, top);
  }

  // Vectors

  void op(Op op, int to, int first, int second) {
    masked(op, to, first, second, 0);
  }

  void op(Op op, int to, int first, int second, int immediate) {
    op(op, to, first, second);
    bytes(immediate);
  }

  private void masked(Op op, int to, int first, int second, int mask) {
    prefix(op, to, first, (to >> 3 & 1) << 2 | (second >> 4) << 1 | (second >> 3 & 1), mask);
    registers(to, second);
  }

  void op(Op op, int to, int first, Address second) {
    prefix(op, to, first, extensions(to, second), 0);
    operands(to, second, 0);
  }

  void copy(int to, int from) {
    if (to != from) {
      op(Op.VMOVUPS, to, 0, from);
    }
  }

  /** to = yes in the lanes where first and second meet VCMPPS's predicate, and no elsewhere. */
  void select(int to, int first, int predicate, int second, int yes, int no, int spare) {
    if (lanes == 16) {
      op(Op.VCMPPS, 2, first, second, predicate);
      masked(Op.VBLENDMPS, to, no, yes, 2);
    } else {
      op(Op.VCMPPS, spare, first, second, predicate);
      op(Op.VBLENDVPS, to, no, yes, spare << 4);
    }
  }

  /** Joins a vector's lanes by halves: each time, {@code join} finds the other half in a spare. */
  void joinLanes(int vector, int spare, Runnable join) {
    for (int half = lanes / 2; half > 0; half /= 2) {
      if (half >= 4) {
        int order = lanes == 8 ? 1 : half == 8 ? 0x4E : 0xB1;
        op(lanes == 8 ? Op.VPERM2F128 : Op.VSHUFF32X4, spare, vector, vector, order);
      } else {
        op(Op.VPSHUFD, spare, 0, vector, half == 2 ? 0x4E : 0xB1);
      }
      join.run();
    }
  }

  /** Its four bytes, with their sign. */
  void firstLane(Register to, int vector) {
    store(spare(), vector);
    loadInt(to, spare());
  }

  /** Copies the lanes that {@link #setMask} chose. */
  void copyMasked(int to, int from) {
    if (lanes == 16) {
      masked(Op.VBLENDMPS, to, to, from, 1);
    } else {
      op(Op.VBLENDVPS, to, to, from, MASK_VECTOR << 4);
    }
  }

  /** An instruction on AMX's tile registers. */
  void tile(Op op, int to, int first, int second) {
    bytes(0xC4, 0xE0 | op.map, (~second & 15) << 3 | op.prefix, op.opcode);
    registers(to, first);
  }

  /** Also the encoding of a move of 128 bits. */
  void tile(Op op, int tile, Address rows) {
    bytes(0xC4, (~extensions(tile, rows) & 7) << 5 | op.map, 0x78 | op.prefix, op.opcode);
    operands(tile, rows, 0);
  }

  void zero(int to) {
    op(Op.VXORPS, to, to, to);
  }

  void broadcast(int to, Address from) {
    op(Op.VBROADCASTSS, to, 0, from);
  }

  void load(int to, Address from) {
    op(Op.VMOVUPS, to, 0, from);
  }

  void store(Address to, int from) {
    op(Op.VMOVUPS_STORE, from, 0, to);
  }

  /** Of one of the first 16 vectors. It has the short VEX form that AMX's instructions have. */
  void storeEightBytes(Address to, int from) {
    tile(Op.VMOVQ_STORE, from, to);
  }

  /** Masked loads and stores will touch the first {@code count} lanes. Changes both registers. */
  void setMask(Register count, Register spare) {
    constant(0);
    lea(spare, constant(-1).plus(CONSTANT));
    negate(count);
    load(lanes == 16 ? 31 : MASK_VECTOR, spare.at(count, Float.BYTES));
    if (lanes == 16) {
      op(Op.VPMOVD2M, 1, 0, 31);
    }
  }

  /** If masked, the other lanes become zero, and their memory need not exist. */
  void load(int to, Address from, boolean masked) {
    if (!masked) {
      load(to, from);
    } else if (lanes == 16) {
      prefix(Op.VMOVUPS, to, 0, extensions(to, from), 0x81);
      operands(to, from, 0);
    } else {
      op(Op.VMASKMOVPS, to, MASK_VECTOR, from);
    }
  }

  void store(Address to, int from, boolean masked) {
    if (!masked) {
      store(to, from);
    } else if (lanes == 16) {
      prefix(Op.VMOVUPS_STORE, from, 0, extensions(from, to), 0x01);
      operands(from, to, 0);
    } else {
      op(Op.VMASKMOVPS_STORE, from, MASK_VECTOR, to);
    }
  }

  // Encoding

  void bytes(int... values) {
    for (int value : values) {
      code.put((byte) value);
    }
  }

  private void stack(int opcode, Register register) {
    bytes(0x40 | register.number() >> 3, opcode | (register.number() & 7));
  }

  private void general(int opcode, int reg, Register rm) {
    bytes(0x48 | (reg >> 3) << 2 | rm.number() >> 3, opcode);
    registers(reg, rm.number());
  }

  private void registers(int reg, int rm) {
    bytes(0xC0 | (reg & 7) << 3 | (rm & 7));
  }

  private void general(int opcode, int reg, Address rm) {
    bytes(0x48 | extensions(reg, rm), opcode);
    operands(reg, rm, 0);
  }

  /** The prefix and the opcode. Register numbers are stored inverted. */
  private void prefix(Op op, int reg, int first, int extensions, int masking) {
    int middle = op.w << 7 | (~first & 15) << 3 | 4 | op.prefix;
    if (lanes == 16) {
      bytes(0x62, (~extensions & 7) << 5 | (~reg & 16) | op.map, middle);
      bytes(masking | 0x40 | (~first & 16) >> 1, op.opcode);
    } else {
      bytes(0xC4, (~extensions & 7) << 5 | op.map, middle, op.opcode);
    }
  }

  /** The fourth bits of the register, the index and the base: R, X and B. */
  private static int extensions(int reg, Address address) {
    return (reg >> 3 & 1) << 2 | high(address.index()) << 1 | high(address.base());
  }

  private static int high(@Nullable Register register) {
    return register == null ? 0 : register.number() >> 3;
  }

  /** ModRM, SIB and an offset of 32 bits, if any, with so many bytes still to follow. */
  private void operands(int reg, Address address, int following) {
    Register base = address.base();
    Register index = address.index();
    if (base == null) {
      bytes((reg & 7) << 3 | 5);
      code.putInt(address.offset() - here() - Integer.BYTES - following);
      return;
    }
    boolean offset = address.offset() != 0 || (base.number() & 7) == 5;
    int scale = Integer.numberOfTrailingZeros(address.scale());
    bytes((offset ? 0x80 : 0) | (reg & 7) << 3 | 4);
    bytes(scale << 6 | (index == null ? 4 : index.number() & 7) << 3 | (base.number() & 7));
    if (offset) {
      code.putInt(address.offset());
    }
  }
}
