package dev.stemma.kernels.internal.cuda.interpreter;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The instructions that each lane works out by itself. A register holds 64 bits, of which a 32-bit
 * instruction reads the low half. Approximate instructions are as wrong as the PTX manual allows.
 */
final class Arithmetic {
  interface Operation {
    long apply(long a, long b, long c);
  }

  private static final Map<String, Operation> TABLE = new HashMap<>();
  private static final Map<Operation, LaneLoop> LOOPS = new ConcurrentHashMap<>();

  static {
    integers();
    floats();
    comparison("eq", "s32", (a, b, _) -> bit((int) a == (int) b));
    comparison("lt", "s32", (a, b, _) -> bit((int) a < (int) b));
    comparison("le", "s32", (a, b, _) -> bit((int) a <= (int) b));
    comparison("gt", "s32", (a, b, _) -> bit((int) a > (int) b));
    comparison("ge", "s32", (a, b, _) -> bit((int) a >= (int) b));
    comparison("eq", "u32", (a, b, _) -> bit((int) a == (int) b));
    comparison("ne", "u32", (a, b, _) -> bit((int) a != (int) b));
    comparison("lt", "u32", (a, b, _) -> bit(Integer.compareUnsigned((int) a, (int) b) < 0));
    comparison("le", "u32", (a, b, _) -> bit(Integer.compareUnsigned((int) a, (int) b) <= 0));
    comparison("eq", "u64", (a, b, _) -> bit(a == b));
    comparison("ne", "u64", (a, b, _) -> bit(a != b));
    comparison("lt", "f32", (a, b, _) -> bit(real(a) < real(b)));
    comparison("le", "f32", (a, b, _) -> bit(real(a) <= real(b)));
    comparison("eq", "f32", (a, b, _) -> bit(real(a) == real(b)));
    comparison("nan", "f32", (a, b, _) -> bit(Float.isNaN(real(a)) || Float.isNaN(real(b))));
    comparison("gt", "f32", (a, b, _) -> bit(real(a) > real(b)));
    comparison("ge", "f32", (a, b, _) -> bit(real(a) >= real(b)));
    TABLE.put("set.ne.f32.b32", (a, b, _) -> bits((int) a != (int) b ? 1 : 0));
    for (String type : List.of("b32", "b64", "f32")) {
      TABLE.put("selp." + type, (a, b, c) -> c != 0 ? a : b);
    }
  }

  private Arithmetic() {}

  /** Null for an opcode that is not arithmetic. */
  static LaneLoop of(String opcode) {
    Operation operation = TABLE.get(opcode);
    return operation == null ? null : LOOPS.computeIfAbsent(operation, LaneLoop::of);
  }

  static float real(long bits) {
    return Float.intBitsToFloat((int) bits);
  }

  /** Whatever NaN goes into a GPU's arithmetic, this one comes out. */
  static long bits(float value) {
    return Float.isNaN(value) ? 0x7fffffff : Float.floatToRawIntBits(value);
  }

  private static void integers() {
    TABLE.put("add.s32", (a, b, _) -> (int) (a + b));
    TABLE.put("add.s64", (a, b, _) -> a + b);
    TABLE.put("sub.s32", (a, b, _) -> (int) (a - b));
    TABLE.put("neg.s32", (a, _, _) -> (int) -a);
    TABLE.put("mul.lo.s32", (a, b, _) -> (int) (a * b));
    TABLE.put("mad.lo.s32", (a, b, c) -> (int) (a * b + c));
    TABLE.put("mad.lo.s64", (a, b, c) -> a * b + c);
    TABLE.put("mul.wide.s32", (a, b, _) -> (long) (int) a * (int) b);
    TABLE.put("mad.wide.s32", (a, b, c) -> (long) (int) a * (int) b + c);
    TABLE.put("div.u32", (a, b, _) -> Integer.divideUnsigned((int) a, divisor(b)));
    TABLE.put("rem.u32", (a, b, _) -> Integer.remainderUnsigned((int) a, divisor(b)));
    TABLE.put("min.s32", (a, b, _) -> Math.min((int) a, (int) b));
    TABLE.put("max.s32", (a, b, _) -> Math.max((int) a, (int) b));
    TABLE.put("and.b32", (a, b, _) -> (int) (a & b));
    TABLE.put("and.b64", (a, b, _) -> a & b);
    TABLE.put("xor.b32", (a, b, _) -> (int) (a ^ b));
    TABLE.put("shl.b32", (a, b, _) -> shiftsAllOut(b) ? 0 : (int) a << (int) b);
    TABLE.put("shr.u32", (a, b, _) -> shiftsAllOut(b) ? 0 : (int) a >>> (int) b);
    TABLE.put("shr.s32", (a, b, _) -> (int) a >> (shiftsAllOut(b) ? 31 : (int) b));
    TABLE.put("cvt.s64.s32", (a, _, _) -> (int) a);
    TABLE.put("cvt.u64.u32", (a, _, _) -> Integer.toUnsignedLong((int) a));
    TABLE.put("cvt.u32.u64", (a, _, _) -> (int) a);
  }

  private static void floats() {
    TABLE.put("add.f32", (a, b, _) -> bits(real(a) + real(b)));
    TABLE.put("sub.f32", (a, b, _) -> bits(real(a) - real(b)));
    TABLE.put("mul.f32", (a, b, _) -> bits(real(a) * real(b)));
    for (String name : List.of("add", "sub", "mul")) {
      TABLE.put(name + ".rn.f32", TABLE.get(name + ".f32"));
    }
    TABLE.put("cvt.rni.f32.f32", (a, _, _) -> bits((float) Math.rint(real(a))));
    TABLE.put("cvt.rni.s32.f32", (a, _, _) -> (int) Math.rint(real(a)));
    TABLE.put("fma.rn.f32", (a, b, c) -> bits(Math.fma(real(a), real(b), real(c))));
    TABLE.put("div.rn.f32", (a, b, _) -> bits(real(a) / real(b)));
    TABLE.put("rcp.rn.f32", (a, _, _) -> bits(1 / real(a)));
    TABLE.put("sqrt.rn.f32", (a, _, _) -> bits((float) Math.sqrt(real(a))));
    TABLE.put("neg.f32", (a, _, _) -> bits(-real(a)));
    TABLE.put("abs.f32", (a, _, _) -> bits(Math.abs(real(a))));

    TABLE.put("max.NaN.f32", (a, b, _) -> bits(Math.max(real(a), real(b))));
    TABLE.put("cvt.rn.f32.s32", (a, _, _) -> bits((float) (int) a));
    TABLE.put("cvt.rn.bf16x2.f32", (a, b, _) -> bf16(a) << 16 | bf16(b));
    TABLE.put("rcp.approx.f32", (a, _, _) -> offBy(1, a, 1.0 / real(a)));
    TABLE.put("rsqrt.approx.f32", (a, _, _) -> offBy(2, a, 1 / Math.sqrt(real(a))));
    TABLE.put("ex2.approx.f32", (a, _, _) -> offBy(2, a, Math.exp(real(a) * Math.log(2))));
    // Near 1, where the logarithm is small, the bound on its error is an absolute one.
    TABLE.put(
        "lg2.approx.f32",
        (a, _, _) -> bits((float) (Math.log(real(a)) / Math.log(2) + side(a) * 0x1p-22)));
  }

  private static void comparison(String name, String type, Operation test) {
    TABLE.put("setp." + name + "." + type, test);
    TABLE.put("setp." + name + ".and." + type, (a, b, c) -> test.apply(a, b, 0) & c);
    TABLE.put("setp." + name + ".or." + type, (a, b, c) -> test.apply(a, b, 0) | c);
  }

  /** To the nearest bf16, and from halfway to the even one. */
  private static int bf16(long value) {
    int bits = (int) value;
    return Float.isNaN(real(value)) ? 0x7fff : (bits + 0x7fff + (bits >>> 16 & 1)) >>> 16;
  }

  private static long offBy(int ulps, long argument, double exact) {
    float rounded = (float) exact;
    boolean special = rounded == 0 || rounded == 1 || Float.isInfinite(rounded);
    return bits(
        special ? rounded : Math.max(0, rounded + side(argument) * ulps * Math.ulp(rounded)));
  }

  /** -1 or 1, scattered but the same for the same argument. */
  private static int side(long argument) {
    return Integer.bitCount((int) argument) % 2 * 2 - 1;
  }

  private static boolean shiftsAllOut(long amount) {
    return Integer.compareUnsigned((int) amount, 32) >= 0;
  }

  private static int divisor(long value) {
    if ((int) value == 0) {
      throw new Fault("division by zero");
    }
    return (int) value;
  }

  private static long bit(boolean value) {
    return value ? 1 : 0;
  }
}
