package dev.stemma.kernels.internal.cpu.loop;

import dev.stemma.tensor.spi.Primitive;
import java.util.List;

/**
 * One line of a loop's body.
 *
 * @param op what is computed, or what a reduction joins its terms by
 * @param number a constant, a shift, an argument or a pointer, as the kind has it. A reduction that
 *     is returned has the pointer -1
 */
public record LoopStep(int place, Kind kind, Primitive op, int number, List<LoopStep> operands) {
  public enum Kind {
    CONSTANT,
    SCALAR,
    PER_ROW,
    INDEX,
    LOAD,
    LOAD_BYTE,
    COMPUTE,
    /** The rest give no value. */
    STORE,
    STORE_PADDED,
    STORE_BF16,
    STORE_SHORT,
    STORE_BYTE,
    REDUCE,
    PREFETCH
  }

  /** Equal in all lanes, and read from memory where it is needed. */
  public boolean isUniform() {
    return kind == Kind.CONSTANT || kind == Kind.SCALAR || kind == Kind.PER_ROW;
  }

  /** The bits that a reduction starts from. */
  public int identity() {
    boolean greatest = op == Primitive.MAX || op == Primitive.MAX_OR_NAN;
    return greatest ? Float.floatToRawIntBits(Float.NEGATIVE_INFINITY) : 0;
  }
}
