package dev.stemma.kernels.internal.cpu.loop;

import static dev.stemma.kernels.internal.cpu.NativeMemory.FLOAT;
import static dev.stemma.kernels.internal.cpu.NativeMemory.RAM;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import dev.stemma.kernels.internal.cpu.NativeMemory;
import dev.stemma.kernels.internal.cpu.loop.LoopStep.Kind;
import dev.stemma.tensor.internal.reference.Interpreter;
import dev.stemma.tensor.spi.Primitive;

/**
 * What a loop means, an element at a time. Generated code is tried against it, and it runs a user's
 * formula that is too large for an emitter.
 */
public final class LoopInterpreter {
  private final Loop loop;
  private final long[] arguments;
  private final boolean magnitudes;
  private final float[] values;

  private LoopInterpreter(Loop loop, long[] arguments, boolean magnitudes) {
    this.loop = loop;
    this.arguments = arguments;
    this.magnitudes = magnitudes;
    values = new float[loop.steps.size()];
  }

  public static Routine of(Loop loop) {
    return (a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p) ->
        run(loop, 1, false, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p);
  }

  /**
   * @param lanes of the vectors that padded stores fill
   * @param magnitudes whether sums drop the signs of their terms
   */
  static long run(Loop loop, int lanes, boolean magnitudes, long... arguments) {
    LoopInterpreter state = new LoopInterpreter(loop, arguments.clone(), magnitudes);
    for (long row = 0; row < (loop.hasRows ? arguments[1] : 1); row++) {
      state.row(Math.ceilDiv(arguments[0], lanes) * lanes);
      for (int i = 0; loop.hasRows && i < loop.pointers.size(); i++) {
        state.arguments[loop.pointers.get(i)] += arguments[loop.pointers.get(i) + 1];
      }
    }
    return Float.floatToRawIntBits(state.values[state.values.length - 1]);
  }

  private void row(long padded) {
    for (LoopStep step : loop.steps) {
      values[step.place()] = Float.intBitsToFloat(step.identity());
    }
    for (long i = 0; i < padded; i++) {
      for (LoopStep step : loop.steps) {
        values[step.place()] = evaluate(step, i, i < arguments[0]);
      }
    }
    for (LoopStep step : loop.steps) {
      if (step.kind() == Kind.REDUCE && step.number() >= 0) {
        NativeMemory.set(pointer(step), values[step.place()]);
      }
    }
  }

  private float evaluate(LoopStep step, long i, boolean inside) {
    float a = operand(step, 0);
    return switch (step.kind()) {
      case CONSTANT -> Float.intBitsToFloat(step.number());
      case SCALAR -> Float.intBitsToFloat((int) arguments[step.number()]);
      case PER_ROW -> NativeMemory.get(pointer(step));
      case INDEX -> Float.intBitsToFloat((int) i);
      case LOAD -> inside ? NativeMemory.get(pointer(step) + i * FLOAT) : 0;
      case LOAD_BYTE -> Float.intBitsToFloat(NativeMemory.getByte(pointer(step) + i));
      case COMPUTE ->
          Interpreter.apply(
              step.op(), step.number(), a, operand(step, 1), operand(step, 2), operand(step, 3));
      case REDUCE -> {
        float term = magnitudes && step.op() == Primitive.ADD ? Math.abs(a) : a;
        float total = values[step.place()];
        yield inside ? Interpreter.apply(step.op(), 0, total, term, 0, 0) : total;
      }
      case STORE, STORE_PADDED -> {
        if (inside || step.kind() == Kind.STORE_PADDED) {
          NativeMemory.set(pointer(step) + i * FLOAT, a);
        }
        yield 0;
      }
      case STORE_BF16 -> {
        RAM.set(JAVA_SHORT_UNALIGNED, pointer(step) + 2 * i, (short) Interpreter.bf16(a));
        yield 0;
      }
      case STORE_SHORT -> {
        RAM.set(JAVA_SHORT_UNALIGNED, pointer(step) + 2 * i, (short) Float.floatToRawIntBits(a));
        yield 0;
      }
      case STORE_BYTE -> {
        RAM.set(JAVA_BYTE, pointer(step) + i, (byte) Float.floatToRawIntBits(a));
        yield 0;
      }
      case PREFETCH -> 0;
    };
  }

  private long pointer(LoopStep step) {
    return arguments[loop.pointers.get(step.number())];
  }

  private float operand(LoopStep step, int i) {
    return i < step.operands().size() ? values[step.operands().get(i).place()] : 0;
  }
}
