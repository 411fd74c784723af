package dev.stemma.kernels.internal.cpu.x86;

import static dev.stemma.kernels.internal.cpu.NativeMemory.FLOAT;

import dev.stemma.kernels.internal.cpu.NativeFunction;
import dev.stemma.kernels.internal.cpu.x86.Formula.Kind;
import dev.stemma.kernels.internal.cpu.x86.Formula.Value;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/** Runs a generated loop once, and requires the same bits as its formula gives in plain Java. */
final class FormulaTrial {
  /** The words that each row of each pointer has to itself. */
  private static final int ROW = 96;

  private final Formula formula;
  private final int lanes;

  /** Enough for each of the three loops. */
  private final int length;

  private final int[] memory;
  private final int[] values;
  private final long[] arguments;

  private FormulaTrial(Formula formula, int lanes) {
    this.formula = formula;
    this.lanes = lanes;
    length = 5 * lanes + 3;
    memory = new int[formula.pointers.size() * rows() * ROW];
    values = new int[formula.values.size()];
    arguments = new long[formula.arguments];
  }

  /** The formula's loop, ready to call. */
  static NativeFunction compile(Formula formula, int lanes) {
    NativeFunction loop = LoopGenerator.generate(formula, lanes).load();
    require(formula, lanes, loop);
    return loop;
  }

  static void require(Formula formula, int lanes, NativeFunction loop) {
    if (!new FormulaTrial(formula, lanes).passes(loop)) {
      throw new KernelFailure("the loop '" + formula.name + "' gives wrong results");
    }
  }

  private int rows() {
    return formula.hasRows ? 2 : 1;
  }

  private boolean passes(NativeFunction loop) {
    // Sums of multiples of 1/16 are exact in any order.
    float unit = 0.0613f;
    for (Value value : formula.values) {
      unit = value.kind == Kind.REDUCE ? 0.0625f : unit;
    }
    for (int i = 0; i < memory.length; i++) {
      memory[i] = bits((i * 37 % 101 - 40) * unit);
    }
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment actual = arena.allocateFrom(ValueLayout.JAVA_INT, memory);
      setArguments(actual.address());
      int returned = (int) loop.call(arguments);
      for (int row = 0; row < rows(); row++) {
        evaluateRow(row);
      }
      Value last = formula.values.getLast();
      return (last.kind != Kind.REDUCE || returned == values[last.place])
          && same(actual.toArray(ValueLayout.JAVA_INT));
    }
  }

  private void setArguments(long address) {
    for (int i = 0; i < arguments.length; i++) {
      arguments[i] = bits(0.125f * i);
    }
    arguments[0] = length;
    for (int i = 0; i < formula.pointers.size(); i++) {
      arguments[formula.pointers.get(i)] = address + start(i, 0) * FLOAT;
      if (formula.hasRows) {
        arguments[1] = rows();
        arguments[formula.pointers.get(i) + 1] = ROW * FLOAT;
      }
    }
  }

  private boolean same(int[] actual) {
    for (int i = 0; i < memory.length; i++) {
      if (actual[i] != memory[i]
          && !(Float.isNaN(real(actual[i])) && Float.isNaN(real(memory[i])))) {
        return false;
      }
    }
    return true;
  }

  private int start(int pointer, int row) {
    return (pointer * rows() + row) * ROW;
  }

  private void evaluateRow(int row) {
    Value[] steps = formula.values.toArray(new Value[0]);
    for (Value value : steps) {
      values[value.place] = value.identity();
    }
    for (int i = 0; i < Math.ceilDiv(length, lanes) * lanes; i++) {
      for (Value value : steps) {
        values[value.place] = evaluate(value, start(value.number, row), i);
      }
    }
    for (Value value : steps) {
      if (value.kind == Kind.REDUCE && value.number >= 0) {
        memory[start(value.number, row)] = values[value.place];
      }
    }
  }

  private int evaluate(Value value, int start, int i) {
    int a = operand(value, 0);
    int b = operand(value, 1);
    return switch (value.kind) {
      case CONSTANT -> value.number;
      case SCALAR -> (int) arguments[value.number];
      case PER_ROW -> memory[start];
      case INDEX -> i;
      case LOAD -> i < length ? memory[start + i] : 0;
      case LOAD_BYTE -> (byte) (memory[start + i / 4] >> (i % 4 * 8));
      case UNARY, BINARY -> apply(value.op(), a, b);
      case FMA -> bits(Math.fma(real(a), real(b), real(operand(value, 2))));
      case SHIFT ->
          switch (value.number >> 8) {
            case Formula.LEFT -> a << (value.number & 31);
            case Formula.RIGHT -> a >>> (value.number & 31);
            default -> a >> (value.number & 31);
          };
      case SELECT ->
          operand(
              value,
              (value.number == Formula.BELOW ? real(a) < real(b) : real(a) <= real(b)) ? 2 : 3);
      case BF16_PAIR -> bf16(a) | bf16(b) << 16;
      case STORE -> i < length ? store(start, i, 32, a) : 0;
      case STORE_PADDED -> store(start, i, 32, a);
      case STORE_BF16 -> store(start, i, 16, bf16(a));
      case STORE_BYTE -> store(start, i, 8, a);
      case REDUCE -> i < length ? apply(value.op(), values[value.place], a) : values[value.place];
      case PREFETCH -> 0;
    };
  }

  private int operand(Value value, int i) {
    return i < value.operands.length ? values[value.operands[i].place] : 0;
  }

  private int store(int start, int i, int width, int value) {
    int word = start + i * width / 32;
    int shift = i * width % 32;
    int mask = -1 >>> (32 - width) << shift;
    memory[word] = (memory[word] & ~mask) | (value << shift & mask);
    return 0;
  }

  private static int apply(Op op, int a, int b) {
    return switch (op) {
      case VADDPS -> bits(real(a) + real(b));
      case VSUBPS -> bits(real(a) - real(b));
      case VMULPS -> bits(real(a) * real(b));
      case VDIVPS -> bits(real(a) / real(b));
      case VMINPS -> real(a) < real(b) ? a : b;
      case VMAXPS -> real(a) > real(b) ? a : b;
      case VSQRTPS -> bits((float) Math.sqrt(real(a)));
      case VANDPS -> a & b;
      case VXORPS -> a ^ b;
      case VPADDD -> a + b;
      case VPSUBD -> a - b;
      case VPMULLD -> a * b;
      case VCVTDQ2PS -> bits((float) a);
      case VCVTPS2DQ -> (int) Math.rint(real(a));
      default -> throw new IllegalArgumentException(op + " has no place in a formula");
    };
  }

  /** Rounds to the nearest, and a tie to the even one. */
  private static int bf16(int bits) {
    return (bits + 0x7FFF + (bits >> 16 & 1)) >>> 16;
  }

  private static float real(int bits) {
    return Float.intBitsToFloat(bits);
  }

  private static int bits(float real) {
    return Float.floatToRawIntBits(real);
  }
}
