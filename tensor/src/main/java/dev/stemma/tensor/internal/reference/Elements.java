package dev.stemma.tensor.internal.reference;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import dev.stemma.tensor.ElementType;
import dev.stemma.tensor.Tensor;
import java.lang.foreign.MemorySegment;

/** A host tensor, element by element. */
record Elements(MemorySegment segment, boolean isBf16, int rows, int columns) {
  static Elements of(Tensor tensor) {
    return new Elements(
        tensor.segment(), tensor.type() == ElementType.BF16, tensor.rows(), tensor.columns());
  }

  int index(long element) {
    return segment.getAtIndex(JAVA_INT, element);
  }

  double get(long element) {
    return bits(element);
  }

  /** With no trip through a double, which would change an index that looks like a NaN. */
  float bits(long element) {
    return isBf16
        ? Float.intBitsToFloat(segment.getAtIndex(JAVA_SHORT, element) << 16)
        : segment.getAtIndex(JAVA_FLOAT, element);
  }

  double get(int row, int column) {
    return get((long) row * columns + column);
  }

  void set(long element, double value) {
    setBits(element, (float) value);
  }

  void setBits(long element, float value) {
    if (isBf16) {
      segment.setAtIndex(JAVA_SHORT, element, (short) Interpreter.bf16(value));
    } else {
      segment.setAtIndex(JAVA_FLOAT, element, value);
    }
  }

  void set(int row, int column, double value) {
    set((long) row * columns + column, value);
  }

  void add(long element, double value) {
    set(element, get(element) + value);
  }
}
