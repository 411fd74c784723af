package dev.stemma.kernels.internal.cpu.x86;

import static dev.stemma.kernels.internal.cpu.x86.Assembler.Condition.LESS;
import static dev.stemma.kernels.internal.cpu.x86.Assembler.Condition.NOT_GREATER;
import static dev.stemma.kernels.internal.cpu.x86.Assembler.Condition.NOT_LESS;
import static dev.stemma.kernels.internal.cpu.x86.Register.R10;
import static dev.stemma.kernels.internal.cpu.x86.Register.R11;
import static dev.stemma.kernels.internal.cpu.x86.Register.R12;
import static dev.stemma.kernels.internal.cpu.x86.Register.R13;
import static dev.stemma.kernels.internal.cpu.x86.Register.R14;
import static dev.stemma.kernels.internal.cpu.x86.Register.R15;
import static dev.stemma.kernels.internal.cpu.x86.Register.R8;
import static dev.stemma.kernels.internal.cpu.x86.Register.R9;
import static dev.stemma.kernels.internal.cpu.x86.Register.RAX;
import static dev.stemma.kernels.internal.cpu.x86.Register.RBX;
import static dev.stemma.kernels.internal.cpu.x86.Register.RCX;
import static dev.stemma.kernels.internal.cpu.x86.Register.RDI;
import static dev.stemma.kernels.internal.cpu.x86.Register.RDX;
import static dev.stemma.kernels.internal.cpu.x86.Register.RSI;

import dev.stemma.kernels.internal.cpu.x86.Formula.Kind;
import dev.stemma.kernels.internal.cpu.x86.Formula.Value;

/**
 * Writes a formula's loop three times: for up to four vectors side by side, which hides the latency
 * of each instruction, then for one vector, and then under a mask for the ragged end.
 */
final class LoopGenerator {
  private static final Register INDEX = RAX;
  private static final Register REMAINING = RCX;
  private static final Register ROWS = RDX;
  private static final Register[] POINTERS = {RSI, RDI, R8, R9, R10, R11, R12, R13, R14, R15};

  /** Registers for an instruction's uniform operands, and one to spare. */
  private static final int TEMPORARIES = 5;

  private final Formula formula;
  private final Assembler x;
  private final int firstTemporary;
  private final int spare;

  /** Copy i of a value is in register {@code slots[place] * unroll + i}. */
  private final int[] slots;

  private final int unroll;

  private LoopGenerator(Formula formula, int lanes) {
    this.formula = formula;
    x = new Assembler(lanes);
    firstTemporary = 2 * lanes - 1 - TEMPORARIES; // The last register is the mask's.
    spare = firstTemporary + TEMPORARIES - 1;
    slots = new int[formula.values.size()];
    int needed = allocateSlots();
    if (needed > firstTemporary) {
      throw new IllegalArgumentException(formula.name + " needs too many registers");
    }
    unroll = Integer.highestOneBit(Math.min(4, firstTemporary / needed));
  }

  static MachineCode generate(Formula formula, int lanes) {
    return new LoopGenerator(formula, lanes).function();
  }

  /** A slot is free again after its value's last use. A reduction keeps one throughout. */
  private int allocateSlots() {
    int[] lastUse = new int[slots.length];
    int taken = 0;
    for (Value value : formula.values) {
      for (Value operand : value.operands) {
        lastUse[operand.place] = value.place;
      }
      if (value.kind == Kind.REDUCE) {
        taken = take(value, taken);
      }
    }
    int ever = taken;
    for (Value value : formula.values) {
      int freed = 0;
      for (Value operand : value.operands) {
        if (!operand.isUniform() && lastUse[operand.place] == value.place) {
          freed |= 1 << slots[operand.place];
        }
      }
      if (lastUse[value.place] > 0 && !value.isUniform()) {
        // Only the first operand's register can be overwritten by every instruction.
        int reusable =
            value.operands.length == 0 || value.operands[0].isUniform()
                ? 0
                : freed & 1 << slots[value.operands[0].place];
        taken = take(value, taken & ~reusable);
        freed &= ~(1 << slots[value.place]);
        ever |= taken;
      }
      taken &= ~freed;
    }
    return Math.max(1, Integer.SIZE - Integer.numberOfLeadingZeros(ever));
  }

  private int take(Value value, int taken) {
    slots[value.place] = Integer.numberOfTrailingZeros(~taken);
    return taken | 1 << slots[value.place];
  }

  private MachineCode function() {
    for (int i = 0; i < formula.pointers.size(); i++) {
      x.load(POINTERS[i], x.argument(formula.pointers.get(i)));
    }
    if (formula.hasRows) {
      x.load(ROWS, x.argument(1));
      x.compare(ROWS, 0);
      int none = x.jumpAhead(NOT_GREATER);
      int top = x.here();
      row();
      for (int i = 0; i < formula.pointers.size(); i++) {
        x.add(POINTERS[i], x.argument(formula.pointers.get(i) + 1));
      }
      x.countDown(ROWS, top);
      x.land(none);
    } else {
      row();
    }
    return x.finish();
  }

  private void row() {
    x.move(INDEX, 0);
    x.load(REMAINING, x.argument(0));
    for (Value value : formula.values) {
      for (int copy = 0; value.kind == Kind.REDUCE && copy < unroll; copy++) {
        x.load(register(value, copy), x.constant(value.identity()));
      }
    }
    if (unroll > 1) {
      loop(unroll);
    }
    loop(1);
    x.compare(REMAINING, 0);
    int done = x.jumpAhead(NOT_GREATER);
    x.setMask(REMAINING, RBX);
    body(1, true);
    x.land(done);
    for (Value value : formula.values) {
      if (value.kind == Kind.REDUCE) {
        finishReduction(value);
      }
    }
  }

  private void loop(int copies) {
    int elements = copies * x.lanes;
    x.compare(REMAINING, elements);
    int tooFew = x.jumpAhead(LESS);
    int top = x.here();
    body(copies, false);
    x.add(INDEX, elements);
    x.add(REMAINING, -elements);
    x.compare(REMAINING, elements);
    x.jumpBack(NOT_LESS, top);
    x.land(tooFew);
  }

  private void body(int copies, boolean masked) {
    for (Value value : formula.values) {
      if (!value.isUniform()) {
        for (int i = 0; i < value.operands.length; i++) {
          if (value.operands[i].isUniform()) {
            x.broadcast(firstTemporary + i, uniform(value.operands[i]));
          }
        }
        for (int copy = 0; copy < copies; copy++) {
          instruction(value, copy, masked);
        }
      }
    }
  }

  private void instruction(Value value, int copy, boolean masked) {
    int to = register(value, copy);
    int[] in = new int[value.operands.length];
    for (int i = 0; i < in.length; i++) {
      in[i] =
          value.operands[i].isUniform() ? firstTemporary + i : register(value.operands[i], copy);
    }
    switch (value.kind) {
      case INDEX -> {
        x.store(x.spare(), INDEX);
        x.broadcast(to, x.spare());
        x.op(Op.VPADDD, to, to, sequence(copy * x.lanes, 1, 0));
      }
      case LOAD -> x.load(to, element(value, copy, 4), masked);
      case LOAD_BYTE -> x.op(Op.VPMOVSXBD, to, 0, element(value, copy, 1));
      case UNARY -> x.op(value.op(), to, 0, in[0]);
      case BINARY -> x.op(value.op(), to, in[0], in[1]);
      case FMA -> {
        x.copy(to, in[0]);
        x.op(Op.VFMADD213PS, to, in[1], in[2]);
      }
      case SHIFT -> x.op(Op.SHIFT, value.number >> 8, to, in[0], value.number & 31);
      case SELECT -> x.select(to, in[0], value.number, in[1], in[2], in[3], spare);
      case BF16_PAIR -> {
        x.op(Op.VCVTNE2PS2BF16, to, in[1], in[0]);
        x.load(spare, sequence(16 << 16, 1 << 16 | 1, 0));
        x.op(Op.VPERMW, to, spare, to);
      }
      case STORE -> x.store(element(value, copy, 4), in[0], masked);
      case STORE_PADDED -> x.store(element(value, copy, 4), in[0]);
      case STORE_BF16 -> {
        x.op(Op.VCVTNEPS2BF16, spare, 0, in[0]);
        x.op(Op.VEXTRACTF64X4, spare, 0, element(value, copy, 2));
        x.bytes(0); // The lower half.
      }
      case STORE_BYTE -> storeBytes(element(value, copy, 1), in[0]);
      case REDUCE -> {
        x.op(value.op(), masked ? spare : to, to, in[0]);
        if (masked) {
          x.copyMasked(to, spare);
        }
      }
      case PREFETCH -> x.prefetch(element(value, copy, 4));
      case CONSTANT, SCALAR, PER_ROW -> throw new AssertionError(value.kind);
    }
  }

  private void storeBytes(Address to, int from) {
    if (x.lanes == 16) {
      x.op(Op.VPMOVDB_STORE, from, 0, to);
    } else {
      // AVX2 shuffles bytes within each half of a vector.
      x.op(Op.VPSHUFB, spare, from, x.constant(0x0C080400));
      x.store(x.spare(), spare);
      for (int half = 0; half < 2; half++) {
        x.loadInt(RBX, x.spare().plus(16 * half));
        x.storeInt(to.plus(4 * half), RBX);
      }
    }
  }

  /** Joins the copies, and then the lanes, by halves. */
  private void finishReduction(Value value) {
    int total = register(value, 0);
    for (int half = unroll / 2; half > 0; half /= 2) {
      for (int copy = 0; copy < half; copy++) {
        x.op(value.op(), total + copy, total + copy, total + copy + half);
      }
    }
    for (int half = x.lanes / 2; half > 0; half /= 2) {
      x.load(spare, sequence(0, 1, half));
      x.op(Op.VPERMPS, spare, spare, total);
      x.op(value.op(), total, total, spare);
    }
    x.store(x.spare(), total);
    x.loadInt(RAX, x.spare());
    if (value.number >= 0) {
      x.storeInt(POINTERS[value.number].at(0), RAX);
    }
  }

  private Address sequence(int first, int step, int flipped) {
    int[] words = new int[x.lanes];
    for (int lane = 0; lane < words.length; lane++) {
      words[lane] = first + (lane ^ flipped) * step;
    }
    return x.constant(words);
  }

  private Address uniform(Value value) {
    return switch (value.kind) {
      case SCALAR -> x.argument(value.number);
      case PER_ROW -> POINTERS[value.number].at(0);
      default -> x.constant(value.number);
    };
  }

  private Address element(Value value, int copy, int bytes) {
    return POINTERS[value.number].at(INDEX, bytes).plus(copy * x.lanes * bytes);
  }

  private int register(Value value, int copy) {
    return slots[value.place] * unroll + copy;
  }
}
