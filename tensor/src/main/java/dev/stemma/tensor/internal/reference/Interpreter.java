package dev.stemma.tensor.internal.reference;

import dev.stemma.tensor.spi.Primitive;

/**
 * What each {@link Primitive} means, in plain Java. The reference device computes with it, and all
 * generated code is tried against it.
 */
public final class Interpreter {
  private Interpreter() {}

  /** An instruction ignores the operands that it does not have. */
  public static float apply(Primitive op, int number, float a, float b, float c, float d) {
    return switch (op) {
      case CONSTANT -> real(number);
      case INPUT -> a;
      case ADD -> a + b;
      case SUBTRACT -> a - b;
      case MULTIPLY -> a * b;
      case DIVIDE -> a / b;
      case SQRT -> (float) Math.sqrt(a);
      case ROUND -> (float) Math.rint(a);
      case MIN -> a < b ? a : b;
      case MAX -> a > b ? a : b;
      case MAX_OR_NAN -> Math.max(a, b);
      case FMA -> fma(a, b, c);
      case IF_BELOW -> a < b ? c : d;
      case IF_AT_MOST -> a <= b ? c : d;
      case IF_EQUAL -> a == b ? c : d;
      case AND -> real(bits(a) & bits(b));
      case XOR -> real(bits(a) ^ bits(b));
      case ADD_INTS -> real(bits(a) + bits(b));
      case SUBTRACT_INTS -> real(bits(a) - bits(b));
      case MULTIPLY_INTS -> real(bits(a) * bits(b));
      case SHIFT_LEFT -> real(bits(a) << number);
      case SHIFT_RIGHT -> real(bits(a) >>> number);
      case SHIFT_RIGHT_SIGNED -> real(bits(a) >> number);
      case TO_FLOAT -> (float) bits(a);
      case TO_INT -> real((int) Math.rint(a));
      case BF16_PAIR -> real(bf16(a) | bf16(b) << 16);
    };
  }

  /**
   * Without the processor's instruction, {@link Math#fma} takes microseconds. In doubles the
   * product is exact, and the sum rounds to the right float unless it lands halfway between two.
   */
  private static float fma(float a, float b, float c) {
    double sum = (double) a * b + c;
    boolean doubtful =
        (Double.doubleToRawLongBits(sum) & 0x1FFFFFFF) == 0x10000000
            || (sum != 0 && Math.abs(sum) < Float.MIN_NORMAL);
    return doubtful ? Math.fma(a, b, c) : (float) sum;
  }

  /** The bits of the nearest bf16 number, and from halfway of the even one. */
  public static int bf16(float x) {
    return Float.isNaN(x) ? 0x7FC0 : (bits(x) + 0x7FFF + (bits(x) >> 16 & 1)) >>> 16;
  }

  private static float real(int bits) {
    return Float.intBitsToFloat(bits);
  }

  private static int bits(float real) {
    return Float.floatToRawIntBits(real);
  }
}
