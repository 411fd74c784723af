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

import dev.stemma.kernels.internal.cpu.generated.MachineCode;
import dev.stemma.kernels.internal.cpu.loop.KernelFailure;
import dev.stemma.kernels.internal.cpu.loop.Loop;
import dev.stemma.kernels.internal.cpu.loop.LoopStep;
import dev.stemma.kernels.internal.cpu.loop.LoopStep.Kind;
import dev.stemma.kernels.internal.cpu.loop.Slots;
import dev.stemma.tensor.spi.Primitive;

/**
 * Writes a loop three times: for up to four vectors side by side, which hides the latency of each
 * instruction, then for one vector, and then under a mask for the ragged end.
 */
final class LoopGenerator {
  private static final Register INDEX = RAX;
  private static final Register REMAINING = RCX;
  private static final Register ROWS = RDX;
  private static final Register[] POINTERS = {RSI, RDI, R8, R9, R10, R11, R12, R13, R14, R15};

  /** Registers for an instruction's uniform operands, and one to spare. */
  private static final int TEMPORARIES = 5;

  /** So many fit the assembler's buffer. */
  private static final int MOST_STEPS = 400;

  /** So many keep the frame within a page, which Windows would want touched first. */
  private static final int MOST_SPILLED = 48;

  // VCMPPS's predicates.
  private static final int EQUAL = 0;
  private static final int BELOW = 1;
  private static final int AT_MOST = 2;

  private final Loop loop;
  private final Assembler x;
  private final int firstTemporary;
  private final int spare;

  /** Copy i of a value is in register {@code slot * unroll + i}. */
  private final Slots slots;

  private final int unroll;

  private LoopGenerator(Loop loop, int lanes) {
    this.loop = loop;
    firstTemporary = 2 * lanes - 1 - TEMPORARIES; // The last register is the mask's.
    spare = firstTemporary + TEMPORARIES - 1;
    slots = new Slots(loop);
    int spilled = Math.max(0, slots.count() - firstTemporary);
    if (spilled > MOST_SPILLED || loop.steps.size() > MOST_STEPS) {
      throw new KernelFailure("the loop '" + loop.name + "' is too large");
    }
    x = new Assembler(lanes, spilled);
    unroll = Integer.highestOneBit(Math.clamp(firstTemporary / slots.count(), 1, 4));
  }

  static MachineCode generate(Loop loop, int lanes) {
    return new LoopGenerator(loop, lanes).function();
  }

  private MachineCode function() {
    for (int i = 0; i < loop.pointers.size(); i++) {
      x.load(POINTERS[i], x.argument(loop.pointers.get(i)));
    }
    if (loop.hasRows) {
      x.load(ROWS, x.argument(1));
      x.compare(ROWS, 0);
      int none = x.jumpAhead(NOT_GREATER);
      int top = x.here();
      row();
      for (int i = 0; i < loop.pointers.size(); i++) {
        x.add(POINTERS[i], x.argument(loop.pointers.get(i) + 1));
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
    for (LoopStep step : loop.steps) {
      for (int copy = 0; step.kind() == Kind.REDUCE && copy < unroll; copy++) {
        x.load(register(step, copy), x.constant(step.identity()));
      }
    }
    if (unroll > 1) {
      repeat(unroll);
    }
    repeat(1);
    x.compare(REMAINING, 0);
    int done = x.jumpAhead(NOT_GREATER);
    x.setMask(REMAINING, RBX);
    body(1, true);
    x.land(done);
    for (LoopStep step : loop.steps) {
      if (step.kind() == Kind.REDUCE) {
        finishReduction(step);
      }
    }
  }

  private void repeat(int copies) {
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
    for (LoopStep step : loop.steps) {
      if (!step.isUniform()) {
        for (int i = 0; i < step.operands().size(); i++) {
          if (step.operands().get(i).isUniform()) {
            x.broadcast(firstTemporary + i, uniform(step.operands().get(i)));
          } else if (isSpilled(step.operands().get(i))) {
            x.load(firstTemporary + i, spilled(step.operands().get(i)));
          }
        }
        for (int copy = 0; copy < copies; copy++) {
          instruction(step, copy, masked);
        }
        if (isSpilled(step)) {
          x.store(spilled(step), firstTemporary);
        }
      }
    }
  }

  private void instruction(LoopStep step, int copy, boolean masked) {
    int to = isSpilled(step) ? firstTemporary : register(step, copy);
    int[] in = new int[step.operands().size()];
    for (int i = 0; i < in.length; i++) {
      LoopStep operand = step.operands().get(i);
      in[i] =
          operand.isUniform() || isSpilled(operand) ? firstTemporary + i : register(operand, copy);
    }
    switch (step.kind()) {
      case INDEX -> {
        x.store(x.spare(), INDEX);
        x.broadcast(to, x.spare());
        x.op(Op.VPADDD, to, to, sequence(copy * x.lanes, 1));
      }
      case LOAD -> x.load(to, element(step, copy, 4), masked);
      case LOAD_BYTE -> x.op(Op.VPMOVSXBD, to, 0, element(step, copy, 1));
      case COMPUTE -> compute(step.op(), step.number(), to, in);
      case STORE -> x.store(element(step, copy, 4), in[0], masked);
      case STORE_PADDED -> x.store(element(step, copy, 4), in[0]);
      case STORE_BF16 -> {
        x.op(Op.VCVTNEPS2BF16, spare, 0, in[0]);
        x.op(Op.VEXTRACTF64X4, spare, 0, element(step, copy, 2));
        x.bytes(0); // The lower half.
      }
      case STORE_SHORT -> storeShorts(element(step, copy, 2), in[0]);
      case STORE_BYTE -> storeBytes(element(step, copy, 1), in[0]);
      case REDUCE -> {
        compute(step.op(), 0, masked ? spare - 1 : to, to, in[0]);
        if (masked) {
          x.copyMasked(to, spare - 1);
        }
      }
      case PREFETCH -> x.prefetch(element(step, copy, 4));
      case CONSTANT, SCALAR, PER_ROW -> throw new AssertionError(step.kind());
    }
  }

  private void compute(Primitive op, int number, int to, int... in) {
    switch (op) {
      case ADD -> x.op(Op.VADDPS, to, in[0], in[1]);
      case SUBTRACT -> x.op(Op.VSUBPS, to, in[0], in[1]);
      case MULTIPLY -> x.op(Op.VMULPS, to, in[0], in[1]);
      case DIVIDE -> x.op(Op.VDIVPS, to, in[0], in[1]);
      case SQRT -> x.op(Op.VSQRTPS, to, 0, in[0]);
      case FMA -> {
        x.copy(to, in[0]);
        x.op(Op.VFMADD213PS, to, in[1], in[2]);
      }
      case ROUND -> x.op(Op.VROUNDPS, to, 0, in[0], 8); // To the nearest, with no exception.
      case MIN -> x.op(Op.VMINPS, to, in[0], in[1]);
      case MAX -> x.op(Op.VMAXPS, to, in[0], in[1]);
      case MAX_OR_NAN -> {
        x.op(Op.VMAXPS, spare - 1, in[0], in[1]);
        x.select(to, in[0], EQUAL, in[0], spare - 1, in[0], spare);
      }
      case IF_BELOW -> x.select(to, in[0], BELOW, in[1], in[2], in[3], spare);
      case IF_AT_MOST -> x.select(to, in[0], AT_MOST, in[1], in[2], in[3], spare);
      case IF_EQUAL -> x.select(to, in[0], EQUAL, in[1], in[2], in[3], spare);
      case AND -> x.op(Op.VANDPS, to, in[0], in[1]);
      case XOR -> x.op(Op.VXORPS, to, in[0], in[1]);
      case ADD_INTS -> x.op(Op.VPADDD, to, in[0], in[1]);
      case SUBTRACT_INTS -> x.op(Op.VPSUBD, to, in[0], in[1]);
      case MULTIPLY_INTS -> x.op(Op.VPMULLD, to, in[0], in[1]);
      case SHIFT_LEFT -> x.op(Op.SHIFT, Op.LEFT, to, in[0], number);
      case SHIFT_RIGHT -> x.op(Op.SHIFT, Op.RIGHT, to, in[0], number);
      case SHIFT_RIGHT_SIGNED -> x.op(Op.SHIFT, Op.RIGHT_SIGNED, to, in[0], number);
      case TO_FLOAT -> x.op(Op.VCVTDQ2PS, to, 0, in[0]);
      case TO_INT -> x.op(Op.VCVTPS2DQ, to, 0, in[0]);
      case BF16_PAIR -> {
        x.op(Op.VCVTNE2PS2BF16, to, in[1], in[0]);
        x.load(spare, sequence(16 << 16, 1 << 16 | 1));
        x.op(Op.VPERMW, to, spare, to);
      }
      case CONSTANT, INPUT -> throw new AssertionError(op);
    }
  }

  private void storeShorts(Address to, int from) {
    if (x.lanes == 16) {
      x.op(Op.VPMOVDW_STORE, from, 0, to);
    } else {
      x.op(
          Op.VPSHUFB,
          spare,
          from,
          x.constant(new int[] {0x05040100, 0x0D0C0908, 0, 0, 0x05040100, 0x0D0C0908}));
      x.op(Op.VPERMQ, spare, 0, spare, 0b1000);
      x.tile(Op.VMOVUPS_STORE, spare, to);
    }
  }

  private void storeBytes(Address to, int from) {
    if (x.lanes == 16) {
      x.op(Op.VPMOVDB_STORE, from, 0, to);
    } else {
      // AVX2 shuffles bytes within each half of a vector.
      x.op(Op.VPSHUFB, spare, from, x.constant(0x0C080400));
      x.load(spare - 1, x.constant(new int[] {0, 4}));
      x.op(Op.VPERMPS, spare, spare - 1, spare);
      x.storeEightBytes(to, spare);
    }
  }

  /** Joins the copies, and then the lanes, by halves. */
  private void finishReduction(LoopStep step) {
    int total = register(step, 0);
    for (int half = unroll / 2; half > 0; half /= 2) {
      for (int copy = 0; copy < half; copy++) {
        compute(step.op(), 0, total + copy, total + copy, total + copy + half);
      }
    }
    x.joinLanes(total, spare, () -> compute(step.op(), 0, total, total, spare));
    x.firstLane(RAX, total);
    if (step.number() >= 0) {
      x.storeInt(POINTERS[step.number()].at(0), RAX);
    }
  }

  private Address sequence(int first, int step) {
    int[] words = new int[x.lanes];
    for (int lane = 0; lane < words.length; lane++) {
      words[lane] = first + lane * step;
    }
    return x.constant(words);
  }

  private Address uniform(LoopStep step) {
    return switch (step.kind()) {
      case SCALAR -> x.argument(step.number());
      case PER_ROW -> POINTERS[step.number()].at(0);
      default -> x.constant(step.number());
    };
  }

  private Address element(LoopStep step, int copy, int bytes) {
    return POINTERS[step.number()].at(INDEX, bytes).plus(copy * x.lanes * bytes);
  }

  /** Slots beyond the registers lie on the stack, and their values pass through temporaries. */
  private boolean isSpilled(LoopStep step) {
    return slots.of(step) >= firstTemporary;
  }

  private Address spilled(LoopStep step) {
    return x.spilled(slots.of(step) - firstTemporary);
  }

  private int register(LoopStep step, int copy) {
    return slots.of(step) * unroll + copy;
  }
}
