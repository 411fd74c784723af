package dev.stemma.kernels.internal.cpu.arm;

import static dev.stemma.kernels.internal.cpu.arm.ArmAssembler.LANES;
import static dev.stemma.kernels.internal.cpu.arm.ArmAssembler.SP;
import static dev.stemma.kernels.internal.cpu.arm.ArmAssembler.TEMPORARY;
import static dev.stemma.kernels.internal.cpu.arm.ArmAssembler.VECTOR;

import dev.stemma.kernels.internal.cpu.generated.MachineCode;
import dev.stemma.kernels.internal.cpu.loop.KernelFailure;
import dev.stemma.kernels.internal.cpu.loop.Loop;
import dev.stemma.kernels.internal.cpu.loop.LoopStep;
import dev.stemma.kernels.internal.cpu.loop.LoopStep.Kind;
import dev.stemma.kernels.internal.cpu.loop.Slots;
import dev.stemma.tensor.spi.Primitive;
import java.util.BitSet;
import java.util.List;

/**
 * Writes a loop three times: for up to four vectors side by side, which hides the latency of each
 * instruction, then for one vector, and then for the ragged end.
 *
 * <p>A multiply-add overwrites its addend, and a selection its mask. So each result takes whichever
 * register is free at the time, which spares the copies that fixed registers would need.
 */
final class ArmLoopGenerator {
  // General registers. Each pointer is in the one of its number, and moves along its row.
  private static final int POINTERS = 14, INDEX = 14, REMAINING = 15, ROWS = 16;

  // Vector registers: those of the values, one for each operand that is uniform, and one to spare.
  private static final int FIRST_UNIFORM = 27, SPARE = 31;

  private static final int[] LANE_NUMBERS = {0, 1, 2, 3};

  private final Loop loop;
  private final ArmAssembler x;
  private final int unroll;
  private final List<LoopStep> reductions;

  /** The scalars and each row's numbers. They wait on the stack as whole vectors. */
  private final List<LoopStep> spread;

  /** By a step's place: the place of the last step that reads it, and each copy's register. */
  private final int[] lastUse;

  private final int[][] registers;
  private final BitSet taken = new BitSet();

  private ArmLoopGenerator(Loop loop) {
    this.loop = loop;
    // A result is written while its operands are still there.
    int fitting = (FIRST_UNIFORM - 1) / new Slots(loop).count();
    if (fitting == 0 || loop.pointers.size() > POINTERS) {
      throw new KernelFailure("the loop '" + loop.name + "' needs too many registers");
    }
    unroll = Integer.highestOneBit(Math.min(4, fitting));
    reductions = loop.steps.stream().filter(step -> step.kind() == Kind.REDUCE).toList();
    spread = loop.steps.stream().filter(s -> s.isUniform() && s.kind() != Kind.CONSTANT).toList();
    x = new ArmAssembler(spread.size());
    registers = new int[loop.steps.size()][unroll];
    lastUse = new int[loop.steps.size()];
    for (LoopStep step : loop.steps) {
      step.operands().forEach(operand -> lastUse[operand.place()] = step.place());
    }
  }

  static MachineCode generate(Loop loop) {
    return new ArmLoopGenerator(loop).function();
  }

  private MachineCode function() {
    spread(Kind.SCALAR);
    if (!loop.hasRows) {
      row();
      return x.finish();
    }
    x.loadArgument(ROWS, 1);
    x.compare(ROWS, 0);
    int none = x.jumpAhead(ArmOp.B_NOT_GREATER);
    int top = x.here();
    row();
    for (int argument : loop.pointers) {
      x.loadArgument(INDEX, argument);
      x.loadArgument(TEMPORARY, argument + 1);
      x.op(ArmOp.ADD, INDEX, INDEX, TEMPORARY);
      x.immediate(ArmOp.STR_X, INDEX, SP, x.argument(argument));
    }
    x.countDown(ROWS, 1, top);
    x.land(none);
    return x.finish();
  }

  private void spread(Kind kind) {
    for (int i = 0; i < spread.size(); i++) {
      LoopStep step = spread.get(i);
      if (step.kind() == kind) {
        if (kind == Kind.SCALAR) {
          x.loadArgument(TEMPORARY, step.number());
        } else {
          x.immediate(ArmOp.LDR_W, TEMPORARY, step.number(), 0);
        }
        x.op(ArmOp.DUP, SPARE, TEMPORARY);
        x.immediate(ArmOp.STR_Q, SPARE, SP, i * VECTOR);
      }
    }
  }

  private void row() {
    for (int i = 0; i < loop.pointers.size(); i++) {
      x.loadArgument(i, loop.pointers.get(i));
    }
    spread(Kind.PER_ROW);
    x.set(INDEX, 0);
    x.loadArgument(REMAINING, 0);
    for (LoopStep reduction : reductions) {
      for (int copy = 0; copy < unroll; copy++) {
        x.constant(take(reduction, copy), reduction.identity());
      }
    }
    if (unroll > 1) {
      repeat(unroll);
    }
    repeat(1);
    x.compare(REMAINING, 0);
    int done = x.jumpAhead(ArmOp.B_NOT_GREATER);
    body(1, true);
    x.land(done);
    reductions.forEach(this::finishReduction);
  }

  private void repeat(int copies) {
    int elements = copies * LANES;
    x.compare(REMAINING, elements);
    int tooFew = x.jumpAhead(ArmOp.B_LESS);
    int top = x.here();
    body(copies, false);
    BitSet moved = new BitSet();
    for (LoopStep step : loop.steps) {
      if (bytes(step) > 0 && !moved.get(step.number())) {
        moved.set(step.number());
        x.add(step.number(), step.number(), elements * bytes(step));
      }
    }
    x.add(INDEX, INDEX, elements);
    x.add(REMAINING, REMAINING, -elements);
    x.compare(REMAINING, elements);
    x.jumpBack(ArmOp.B_NOT_LESS, top);
    x.land(tooFew);
  }

  /** Of an element in the memory that a step walks through, if it does. */
  private static int bytes(LoopStep step) {
    return switch (step.kind()) {
      case LOAD, STORE, STORE_PADDED, PREFETCH -> Float.BYTES;
      case STORE_BF16, STORE_SHORT -> 2;
      case LOAD_BYTE, STORE_BYTE -> 1;
      case CONSTANT, SCALAR, PER_ROW, INDEX, COMPUTE, REDUCE -> 0;
    };
  }

  private void body(int copies, boolean ragged) {
    for (LoopStep step : loop.steps) {
      if (step.isUniform()) {
        continue;
      }
      List<LoopStep> operands = step.operands();
      for (int i = 0; i < operands.size(); i++) {
        if (operands.get(i).isUniform() && !(step.op() == Primitive.FMA && i == 2)) {
          loadUniform(FIRST_UNIFORM + i, operands.get(i));
        }
      }
      for (int copy = 0; copy < copies; copy++) {
        int[] in = new int[4];
        for (int i = 0; i < operands.size(); i++) {
          LoopStep operand = operands.get(i);
          in[i] = operand.isUniform() ? FIRST_UNIFORM + i : registers[operand.place()][copy];
        }
        instruction(step, copy, in, ragged);
        for (int i = 0; i < operands.size(); i++) {
          if (lastUse[operands.get(i).place()] == step.place()) {
            taken.clear(in[i]);
          }
        }
        if (lastUse[step.place()] > 0) {
          taken.set(registers[step.place()][copy]); // It may have been an operand's.
        }
      }
    }
  }

  private void loadUniform(int to, LoopStep uniform) {
    if (uniform.kind() == Kind.CONSTANT) {
      x.constant(to, uniform.number());
    } else {
      x.immediate(ArmOp.LDR_Q, to, SP, spread.indexOf(uniform) * VECTOR);
    }
  }

  private int take(LoopStep step, int copy) {
    int free = taken.nextClearBit(0);
    taken.set(free);
    registers[step.place()][copy] = free;
    return free;
  }

  private void instruction(LoopStep step, int copy, int[] in, boolean ragged) {
    int pointer = step.number();
    int offset = copy * LANES * bytes(step);
    switch (step.kind()) {
      case INDEX -> {
        int to = take(step, copy);
        x.add(TEMPORARY, INDEX, copy * LANES);
        x.op(ArmOp.DUP, to, TEMPORARY);
        x.constant(SPARE, LANE_NUMBERS);
        x.op(ArmOp.ADD_INTS, to, to, SPARE);
      }
      case LOAD -> {
        if (ragged) {
          x.loadRagged(take(step, copy), pointer, REMAINING);
        } else {
          x.immediate(ArmOp.LDR_Q, take(step, copy), pointer, offset);
        }
      }
      case LOAD_BYTE -> {
        x.immediate(ArmOp.LDR_S, SPARE, pointer, offset);
        x.op(ArmOp.SXTL_BYTES, SPARE, SPARE);
        x.op(ArmOp.SXTL_HALVES, take(step, copy), SPARE);
      }
      case COMPUTE -> {
        if (step.op() == Primitive.FMA) {
          multiplyAdd(step, copy, in);
        } else {
          compute(step, take(step, copy), in);
        }
      }
      case STORE, STORE_PADDED -> {
        if (ragged && step.kind() == Kind.STORE) {
          x.storeRagged(in[0], pointer, REMAINING);
        } else {
          x.immediate(ArmOp.STR_Q, in[0], pointer, offset);
        }
      }
      case STORE_BF16, STORE_SHORT -> {
        x.op(step.kind() == Kind.STORE_BF16 ? ArmOp.BFCVTN : ArmOp.XTN_TO_HALVES, SPARE, in[0]);
        x.immediate(ArmOp.STR_D, SPARE, pointer, offset);
      }
      case STORE_BYTE -> {
        x.op(ArmOp.XTN_TO_HALVES, SPARE, in[0]);
        x.op(ArmOp.XTN_TO_BYTES, SPARE, SPARE);
        x.immediate(ArmOp.STR_S, SPARE, pointer, offset);
      }
      case REDUCE -> reduce(step, registers[step.place()][copy], in[0], ragged);
      case PREFETCH -> {
        if (copy == 0) { // Four vectors are one line of the cache.
          x.immediate(ArmOp.PRFM, 0, pointer, 0);
        }
      }
      case CONSTANT, SCALAR, PER_ROW -> throw new AssertionError(step.kind());
    }
  }

  private void multiplyAdd(LoopStep step, int copy, int[] in) {
    LoopStep addend = step.operands().get(2);
    if (addend.isUniform()) {
      loadUniform(take(step, copy), addend);
    } else if (lastUse[addend.place()] == step.place()) {
      registers[step.place()][copy] = in[2];
    } else {
      x.copy(take(step, copy), in[2]);
    }
    x.op(ArmOp.FMLA, registers[step.place()][copy], in[0], in[1]);
  }

  private void compute(LoopStep step, int to, int[] in) {
    int a = in[0];
    int b = in[1];
    switch (step.op()) {
      case SHIFT_LEFT, SHIFT_RIGHT, SHIFT_RIGHT_SIGNED ->
          x.shift(single(step), to, a, step.number());
      case MIN -> select(to, ArmOp.FCMGT, b, a, a, b);
      case MAX -> select(to, ArmOp.FCMGT, a, b, a, b);
      case IF_BELOW -> select(to, ArmOp.FCMGT, b, a, in[2], in[3]);
      case IF_AT_MOST -> select(to, ArmOp.FCMGE, b, a, in[2], in[3]);
      case IF_EQUAL -> select(to, ArmOp.FCMEQ, a, b, in[2], in[3]);
      case BF16_PAIR -> {
        x.op(ArmOp.BFCVTN, to, a);
        x.op(ArmOp.BFCVTN, SPARE, b);
        x.op(ArmOp.ZIP1_HALVES, to, to, SPARE);
      }
      default -> x.op(single(step), to, a, b); // Without a second operand, its field is zero.
    }
  }

  private void select(int to, ArmOp comparison, int first, int second, int yes, int no) {
    x.op(comparison, to, first, second);
    x.op(ArmOp.BSL, to, yes, no);
  }

  private static ArmOp single(LoopStep step) {
    return switch (step.op()) {
      case ADD -> ArmOp.FADD;
      case SUBTRACT -> ArmOp.FSUB;
      case MULTIPLY -> ArmOp.FMUL;
      case DIVIDE -> ArmOp.FDIV;
      case SQRT -> ArmOp.FSQRT;
      case ROUND -> ArmOp.FRINTN;
      case MAX, MAX_OR_NAN -> ArmOp.FMAX;
      case AND -> ArmOp.AND;
      case XOR -> ArmOp.EOR;
      case ADD_INTS -> ArmOp.ADD_INTS;
      case SUBTRACT_INTS -> ArmOp.SUB_INTS;
      case MULTIPLY_INTS -> ArmOp.MUL_INTS;
      case SHIFT_LEFT -> ArmOp.SHL;
      case SHIFT_RIGHT -> ArmOp.USHR;
      case SHIFT_RIGHT_SIGNED -> ArmOp.SSHR;
      case TO_FLOAT -> ArmOp.SCVTF;
      case TO_INT -> ArmOp.FCVTNS;
      case INPUT, CONSTANT, FMA, MIN, IF_BELOW, IF_AT_MOST, IF_EQUAL, BF16_PAIR ->
          throw new AssertionError(step.op());
    };
  }

  private void reduce(LoopStep step, int total, int term, boolean ragged) {
    x.op(single(step), ragged ? SPARE : total, total, term);
    if (ragged) {
      int mask = FIRST_UNIFORM;
      x.op(ArmOp.DUP, mask, REMAINING);
      x.constant(mask + 1, LANE_NUMBERS);
      x.op(ArmOp.CMGT, mask, mask, mask + 1);
      x.op(ArmOp.BIT, total, SPARE, mask);
    }
  }

  /** Joins the copies, and then the lanes, by halves. */
  private void finishReduction(LoopStep step) {
    int[] totals = registers[step.place()];
    for (int half = unroll / 2; half > 0; half /= 2) {
      for (int copy = 0; copy < half; copy++) {
        x.op(single(step), totals[copy], totals[copy], totals[copy + half]);
      }
    }
    for (ArmOp rotation : List.of(ArmOp.EXT_8, ArmOp.EXT_4)) {
      x.op(rotation, SPARE, totals[0], totals[0]);
      x.op(single(step), totals[0], totals[0], SPARE);
    }
    if (step.number() < 0) {
      x.op(ArmOp.FMOV, 0, totals[0]);
    } else {
      x.loadArgument(TEMPORARY, loop.pointers.get(step.number()));
      x.immediate(ArmOp.STR_S, totals[0], TEMPORARY, 0);
    }
  }
}
