package dev.stemma.kernels.internal.cpu.arm;

import dev.stemma.kernels.internal.cpu.generated.MachineCode;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/**
 * Encodes one function for AArch64, whose calling convention is the same on every system for the
 * arguments used here. Registers are plain numbers, and the target comes first.
 *
 * <p>The function may use all 32 vectors, and the general registers up to 17. It leaves 18, which
 * is the system's, and those that its caller keeps.
 */
final class ArmAssembler {
  static final int LANES = 4;

  /** The bytes of a vector. */
  static final int VECTOR = 16;

  /** The stack pointer in an address or beside a number, and zero elsewhere. */
  static final int SP = 31, ZR = 31;

  /** A general register for brief use. Ragged loads and stores change it. */
  static final int TEMPORARY = 17;

  private static final int ARGUMENT_REGISTERS = 8;

  /** The caller keeps the lower halves of the vectors from 8 to 15. */
  private static final int PRESERVED = 8;

  private final List<Integer> code = new ArrayList<>();
  private final List<int[]> constants = new ArrayList<>();

  // The frame: spare room, the preserved vectors, and the arguments that came in registers. Those
  // then adjoin the arguments that came on the stack.
  private final int spare;
  private final int arguments;

  /** Begins a function with room for so many vectors of its own, from the stack pointer up. */
  ArmAssembler(int spareVectors) {
    spare = spareVectors * VECTOR;
    arguments = spare + PRESERVED * Long.BYTES;
    add(SP, SP, -(arguments + ARGUMENT_REGISTERS * Long.BYTES));
    add(TEMPORARY, SP, spare);
    for (int i = 0; i < PRESERVED; i += 2) {
      pair(ArmOp.STP_D, 8 + i, 9 + i, TEMPORARY, i * Long.BYTES);
    }
    for (int i = 0; i < ARGUMENT_REGISTERS; i += 2) {
      pair(ArmOp.STP_X, i, i + 1, TEMPORARY, (PRESERVED + i) * Long.BYTES);
    }
  }

  /** Ends the function, which returns register 0. */
  MachineCode finish() {
    add(TEMPORARY, SP, spare);
    for (int i = 0; i < PRESERVED; i += 2) {
      pair(ArmOp.LDP_D, 8 + i, 9 + i, TEMPORARY, i * Long.BYTES);
    }
    add(SP, SP, arguments + ARGUMENT_REGISTERS * Long.BYTES);
    op(ArmOp.RET, 0, 0);
    int entry = constants.size() * VECTOR;
    ByteBuffer all = ByteBuffer.allocate(entry + here()).order(ByteOrder.LITTLE_ENDIAN);
    constants.reversed().forEach(constant -> Arrays.stream(constant).forEach(all::putInt));
    code.forEach(all::putInt);
    return new MachineCode(all.array(), entry);
  }

  // The forms of an instruction, by the letters of its syntax

  void op(ArmOp op, int d, int n) {
    op(op, d, n, 0);
  }

  void op(ArmOp op, int d, int n, int m) {
    code.add(op.bits | m << 16 | n << 5 | d);
  }

  /** I: an offset or a number of up to 4,095 units. */
  void immediate(ArmOp op, int d, int n, int value) {
    code.add(op.bits | units(op, value, 1 << 12) << 10 | n << 5 | d);
  }

  /** T and P: a second register, and an offset of up to 63 units. */
  void pair(ArmOp op, int d, int t, int n, int offset) {
    code.add(op.bits | units(op, offset, 1 << 6) << 15 | t << 10 | n << 5 | d);
  }

  /** S: from 1 to 31 bits. A shift to the right counts them down from 32. */
  void shift(ArmOp op, int d, int n, int bits) {
    Objects.checkIndex(bits - 1, Integer.SIZE - 1);
    op(op, d, n, op == ArmOp.SHL ? bits : Integer.SIZE - bits);
  }

  /** K: a number of 16 bits. */
  void set(int d, int value) {
    code.add(ArmOp.MOVZ.bits | Objects.checkIndex(value, 1 << 16) << 5 | d);
  }

  /** L: the distance to a place. */
  void relative(ArmOp op, int d, int place) {
    code.add(op.bits | distance(place - here()) | d);
  }

  private static int distance(int bytes) {
    return (bytes / Integer.BYTES & 0x7FFFF) << 5;
  }

  private static int units(ArmOp op, int bytes, int limit) {
    if (bytes % op.unit != 0) {
      throw new IllegalArgumentException(op + " cannot have the offset " + bytes);
    }
    return Objects.checkIndex(bytes / op.unit, limit);
  }

  // General registers

  /** Where an argument lies above the stack pointer. The function may change it. */
  int argument(int index) {
    return arguments + index * Long.BYTES;
  }

  void loadArgument(int to, int index) {
    immediate(ArmOp.LDR_X, to, SP, argument(index));
  }

  /** With an amount of zero, a move. */
  void add(int to, int from, int amount) {
    immediate(amount < 0 ? ArmOp.SUB_NUMBER : ArmOp.ADD_NUMBER, to, from, Math.abs(amount));
  }

  void compare(int register, int value) {
    immediate(ArmOp.SUBS_NUMBER, ZR, register, value);
  }

  // Control

  /** The place of the next instruction, for a later jump back. */
  int here() {
    return code.size() * Integer.BYTES;
  }

  void jumpBack(ArmOp branch, int place) {
    relative(branch, 0, place);
  }

  /** Jumps to where {@link #land} is called with the result. */
  int jumpAhead(ArmOp branch) {
    int jump = here();
    jumpBack(branch, jump);
    return jump;
  }

  void land(int jump) {
    int index = jump / Integer.BYTES;
    code.set(index, code.get(index) | distance(here() - jump));
  }

  /** Ends a loop that began at {@code top}, and runs until the counter is used up. */
  void countDown(int counter, int amount, int top) {
    immediate(ArmOp.SUBS_NUMBER, counter, counter, amount);
    jumpBack(ArmOp.B_GREATER, top);
  }

  // Vectors

  void copy(int to, int from) {
    op(ArmOp.OR, to, from, from);
  }

  void constant(int to, int value) {
    constant(to, new int[] {value, value, value, value});
  }

  /** Constants lie before the code, so each one's distance is known when it is first used. */
  void constant(int to, int[] words) {
    int index = 0;
    while (index < constants.size() && !Arrays.equals(constants.get(index), words)) {
      index++;
    }
    if (index == constants.size()) {
      constants.add(words);
    }
    relative(ArmOp.LDR_Q_CONSTANT, to, -(index + 1) * VECTOR);
  }

  /** Loads a run of vectors into neighbouring registers. */
  void loadAll(int first, int count, int base) {
    all(ArmOp.LDP_Q, ArmOp.LDR_Q, first, count, base);
  }

  void storeAll(int first, int count, int base) {
    all(ArmOp.STP_Q, ArmOp.STR_Q, first, count, base);
  }

  private void all(ArmOp two, ArmOp one, int first, int count, int base) {
    for (int i = 0; i + 1 < count; i += 2) {
      pair(two, first + i, first + i + 1, base, i * VECTOR);
    }
    if (count % 2 == 1) {
      immediate(one, first + count - 1, base, (count - 1) * VECTOR);
    }
  }

  /** Loads as many lanes as a register says, from 1 to 3, and clears the others. */
  void loadRagged(int to, int base, int count) {
    ragged(ArmOp.LDR_S, ArmOp.LDR_D, ArmOp.LD1_THIRD, to, base, count);
  }

  void storeRagged(int from, int base, int count) {
    ragged(ArmOp.STR_S, ArmOp.STR_D, ArmOp.ST1_THIRD, from, base, count);
  }

  /** NEON has no masks. The branches go the same way for a whole call, so they cost little. */
  private void ragged(ArmOp first, ArmOp firstTwo, ArmOp third, int vector, int base, int count) {
    immediate(first, vector, base, 0);
    compare(count, 2);
    int one = jumpAhead(ArmOp.B_LESS);
    immediate(firstTwo, vector, base, 0);
    int two = jumpAhead(ArmOp.B_EQUAL);
    add(TEMPORARY, base, 2 * Float.BYTES);
    op(third, vector, TEMPORARY);
    land(one);
    land(two);
  }
}
