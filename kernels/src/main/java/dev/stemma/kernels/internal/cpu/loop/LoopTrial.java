package dev.stemma.kernels.internal.cpu.loop;

import static dev.stemma.kernels.internal.cpu.NativeMemory.ELEMENT;
import static dev.stemma.kernels.internal.cpu.NativeMemory.FLOAT;

import dev.stemma.kernels.internal.cpu.loop.LoopStep.Kind;
import dev.stemma.tensor.spi.Primitive;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.function.ToLongFunction;

/**
 * Runs a generated loop once, and requires the bits that {@link LoopInterpreter} gives. Only a sum
 * of floats may differ, by what another order of its terms explains.
 */
public final class LoopTrial {
  /** The words that each row of each pointer has to itself. */
  private static final int ROW = 96;

  private final Loop loop;
  private final int lanes;
  private final int rows;

  private LoopTrial(Loop loop, int lanes) {
    this.loop = loop;
    this.lanes = lanes;
    rows = loop.hasRows ? 2 : 1;
  }

  /**
   * The loop's code, ready to call.
   *
   * @throws KernelFailure if there can be none, or it is wrong
   */
  public static Routine compile(LoopEmitter emitter, Loop loop) {
    Routine code = emitter.emit(loop);
    require(loop, emitter.lanes(), code);
    return code;
  }

  public static void require(Loop loop, int lanes, Routine code) {
    if (!new LoopTrial(loop, lanes).passes(code)) {
      throw new KernelFailure("the loop '" + loop.name + "' gives wrong results");
    }
  }

  private boolean passes(Routine code) {
    float[] actual = run(code::call);
    float[] expected = run(arguments -> LoopInterpreter.run(loop, lanes, false, arguments));
    int returned = actual.length - 1;
    if (loop.steps.getLast().kind() != Kind.REDUCE || loop.steps.getLast().number() >= 0) {
      actual[returned] = expected[returned];
    }
    for (LoopStep step : loop.steps) {
      if (step.kind() == Kind.REDUCE && step.op() == Primitive.ADD) {
        float[] sizes = run(arguments -> LoopInterpreter.run(loop, lanes, true, arguments));
        for (int row = 0; row < rows; row++) {
          int i = step.number() < 0 ? returned : start(step.number(), row);
          if (Math.abs(actual[i] - expected[i]) <= 1e-5f * sizes[i]) {
            actual[i] = expected[i];
          }
        }
      }
    }
    for (int i = 0; i < actual.length; i++) {
      // Loops on integers have results whose bits look like a NaN's, and those count.
      boolean same = Float.floatToRawIntBits(actual[i]) == Float.floatToRawIntBits(expected[i]);
      if (!same && !(Float.isNaN(actual[i]) && Float.isNaN(expected[i]) && !isWhole(i))) {
        return false;
      }
    }
    return true;
  }

  private boolean isWhole(int word) {
    for (LoopStep step : loop.steps) {
      if ((step.kind() == Kind.STORE_BYTE
              || step.kind() == Kind.STORE_SHORT
              || step.op() == Primitive.ADD_INTS)
          && step.kind() != Kind.COMPUTE
          && step.number() == word / (rows * ROW)) {
        return true;
      }
    }
    return false;
  }

  /** The memory afterwards, and then what was returned. */
  private float[] run(ToLongFunction<long[]> code) {
    float[] words = new float[start(loop.pointers.size(), 0) + 1];
    for (int i = 0; i < words.length; i++) {
      words[i] = (i * 37 % 101 - 40) * 0.0613f;
    }
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment memory = arena.allocateFrom(ELEMENT, words);
      long returned = code.applyAsLong(arguments(memory.address()));
      words = memory.toArray(ELEMENT);
      words[words.length - 1] = Float.intBitsToFloat((int) returned);
      return words;
    }
  }

  private long[] arguments(long address) {
    long[] arguments = new long[loop.arguments];
    for (int i = 0; i < arguments.length; i++) {
      arguments[i] = Float.floatToRawIntBits(0.125f * i);
    }
    arguments[0] = 5L * lanes + 3; // Enough for several vectors, one vector and a ragged end.
    for (int i = 0; i < loop.pointers.size(); i++) {
      arguments[loop.pointers.get(i)] = address + start(i, 0) * FLOAT;
      if (loop.hasRows) {
        arguments[1] = rows;
        arguments[loop.pointers.get(i) + 1] = ROW * FLOAT;
      }
    }
    return arguments;
  }

  private int start(int pointer, int row) {
    return (pointer * rows + row) * ROW;
  }
}
