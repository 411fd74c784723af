package dev.stemma.kernels.internal.cpu.x86;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a loop does to each element, written as if for one. {@link LoopGenerator} makes machine code
 * of it, and {@link FormulaTrial} computes it in plain Java.
 *
 * <p>The loop's arguments are the number of elements, the number of rows if it has rows, and then
 * its pointers and scalars in the order of their declaration. With rows, each pointer is followed
 * by the bytes from one row to the next.
 */
final class Formula {
  enum Kind {
    /** The same in all lanes, and read from memory where it is needed. */
    CONSTANT,
    SCALAR,
    PER_ROW,
    INDEX,
    LOAD,
    LOAD_BYTE,
    UNARY,
    BINARY,
    FMA,
    SHIFT,
    SELECT,
    BF16_PAIR,
    /** The rest give no value. */
    STORE,
    STORE_PADDED,
    STORE_BF16,
    STORE_BYTE,
    REDUCE,
    PREFETCH
  }

  // VCMPPS's predicates.
  static final int BELOW = 1;
  static final int AT_MOST = 2;

  // What tells the shifts apart.
  static final int RIGHT = 2;
  static final int RIGHT_SIGNED = 4;
  static final int LEFT = 6;

  final String name;
  final boolean hasRows;
  final List<Value> values = new ArrayList<>();

  /** The place of each pointer among the arguments. */
  final List<Integer> pointers = new ArrayList<>();

  int arguments;

  private Formula(String name, boolean hasRows) {
    this.name = name;
    this.hasRows = hasRows;
    this.arguments = hasRows ? 2 : 1;
  }

  static Formula ofRun(String name) {
    return new Formula(name, false);
  }

  static Formula ofRows(String name) {
    return new Formula(name, true);
  }

  Pointer pointer() {
    pointers.add(arguments);
    arguments += hasRows ? 2 : 1;
    return new Pointer(pointers.size() - 1);
  }

  Value input() {
    return pointer().load();
  }

  /** Declares the last pointer, and stores the result there. */
  Formula output(Value result) {
    pointer().store(result);
    return this;
  }

  /** Makes the loop of a run return op over all elements. */
  Formula returning(Op op, Value term) {
    add(Kind.REDUCE, op, -1, term);
    return this;
  }

  Value scalar() {
    return add(Kind.SCALAR, null, arguments++);
  }

  Value constant(float value) {
    return integer(Float.floatToRawIntBits(value));
  }

  Value integer(int value) {
    return add(Kind.CONSTANT, null, value);
  }

  /** The element's place in its row, as an integer. */
  Value index() {
    return add(Kind.INDEX, null, 0);
  }

  private Value add(Kind kind, @Nullable Op op, int number, Value... operands) {
    Value value = new Value(values.size(), kind, op, number, operands);
    values.add(value);
    return value;
  }

  /** An argument that is an address. */
  final class Pointer {
    private final int number;

    private Pointer(int number) {
      this.number = number;
    }

    Value load() {
      return add(Kind.LOAD, null, number);
    }

    /** One number for the whole row. */
    Value perRow() {
      return add(Kind.PER_ROW, null, number);
    }

    /** A signed byte, as an integer. Reads whole vectors. */
    Value loadByte() {
      return add(Kind.LOAD_BYTE, null, number);
    }

    void store(Value value) {
      add(Kind.STORE, null, number, value);
    }

    /** This and the narrow stores write whole vectors, computed as if the inputs ended in zeros. */
    void storePadded(Value value) {
      add(Kind.STORE_PADDED, null, number, value);
    }

    void storeBf16(Value value) {
      add(Kind.STORE_BF16, null, number, value);
    }

    void storeByte(Value integer) {
      add(Kind.STORE_BYTE, null, number, integer);
    }

    /** Stores one number for each row: op over its elements. */
    void reduce(Op op, Value term) {
      add(Kind.REDUCE, op, number, term);
    }

    /** Asks for memory that a later row will read. It need not exist. */
    void prefetch() {
      add(Kind.PREFETCH, null, number);
    }
  }

  /** 32 bits, which most operations take for a float. */
  final class Value {
    final int place;
    final Kind kind;

    /** A constant, a pointer, an argument, a shift or a predicate, as the kind has it. */
    final int number;

    final Value[] operands;
    private final @Nullable Op op;

    private Value(int place, Kind kind, @Nullable Op op, int number, Value[] operands) {
      this.place = place;
      this.kind = kind;
      this.op = op;
      this.number = number;
      this.operands = operands;
    }

    Op op() {
      return Objects.requireNonNull(op);
    }

    boolean isUniform() {
      return kind == Kind.CONSTANT || kind == Kind.SCALAR || kind == Kind.PER_ROW;
    }

    /** What a reduction starts from. */
    int identity() {
      return op == Op.VMAXPS ? Float.floatToRawIntBits(Float.NEGATIVE_INFINITY) : 0;
    }

    Value apply(Op op) {
      return add(Kind.UNARY, op, 0, this);
    }

    Value apply(Op op, Value other) {
      return add(Kind.BINARY, op, 0, this, other);
    }

    Value plus(Value other) {
      return apply(Op.VADDPS, other);
    }

    Value plus(float other) {
      return plus(constant(other));
    }

    Value minus(Value other) {
      return apply(Op.VSUBPS, other);
    }

    Value times(Value other) {
      return apply(Op.VMULPS, other);
    }

    Value times(float other) {
      return times(constant(other));
    }

    Value over(Value other) {
      return apply(Op.VDIVPS, other);
    }

    Value abs() {
      return apply(Op.VANDPS, integer(Integer.MAX_VALUE));
    }

    /** this · factor + term, rounded once. */
    Value fma(Value factor, Value term) {
      return add(Kind.FMA, null, 0, this, factor, term);
    }

    Value fma(float factor, Value term) {
      return fma(constant(factor), term);
    }

    Value fma(float factor, float term) {
      return fma(factor, constant(term));
    }

    /** By Horner's rule, with the highest power's coefficient first. */
    Value polynomial(float... coefficients) {
      Value sum = fma(coefficients[0], coefficients[1]);
      for (int i = 2; i < coefficients.length; i++) {
        sum = sum.fma(this, constant(coefficients[i]));
      }
      return sum;
    }

    Value shift(int direction, int bits) {
      return add(Kind.SHIFT, null, direction << 8 | bits, this);
    }

    /** yes where this is {@link #BELOW} or {@link #AT_MOST} the bound, and no elsewhere. */
    Value select(int predicate, Value bound, Value yes, Value no) {
      return add(Kind.SELECT, null, predicate, this, bound, yes, no);
    }

    /** Both in bf16, this one in the lower half. */
    Value pairWith(Value upper) {
      return add(Kind.BF16_PAIR, null, 0, this, upper);
    }
  }
}
