package dev.stemma.tensor.internal.reference;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.stemma.tensor.Tensor;
import java.lang.foreign.MemorySegment;

/** A host tensor, element by element. */
record Elements(MemorySegment segment, int rows, int columns) {
  static Elements of(Tensor tensor) {
    return new Elements(tensor.segment(), tensor.rows(), tensor.columns());
  }

  int index(long element) {
    return segment.getAtIndex(JAVA_INT, element);
  }

  double get(long element) {
    return segment.getAtIndex(JAVA_FLOAT, element);
  }

  double get(int row, int column) {
    return get((long) row * columns + column);
  }

  void set(long element, double value) {
    segment.setAtIndex(JAVA_FLOAT, element, (float) value);
  }

  void set(int row, int column, double value) {
    set((long) row * columns + column, value);
  }

  void add(long element, double value) {
    set(element, get(element) + value);
  }
}
