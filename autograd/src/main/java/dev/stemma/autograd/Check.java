package dev.stemma.autograd;

import dev.stemma.tensor.Device;
import dev.stemma.tensor.ElementType;
import dev.stemma.tensor.Offsets;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.internal.Devices;
import java.util.Arrays;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An operation checks its operands here, once, so that devices need not. */
record Check(String operation, Device device) {
  /** Each, if given, must hold some F32 or BF16 elements on the device. */
  Check floats(@Nullable Tensor... operands) {
    for (Tensor x : operands) {
      if (x != null) {
        typed(x, x.type() == ElementType.BF16 ? ElementType.BF16 : ElementType.F32);
      }
    }
    return this;
  }

  Check typed(Tensor x, ElementType type) {
    Devices.requireSame(operation, device, x);
    require(x.type() == type, "takes %s elements, not %s", type, x);
    return require(x.size() > 0, "takes some elements, not %s", x);
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation would be a dependency of its own.
  Check require(boolean condition, String message, Object... subjects) {
    if (!condition) {
      Object[] shown =
          Stream.of(subjects)
              .map(x -> x instanceof int[] list ? Arrays.toString(list) : x)
              .toArray();
      throw new IllegalArgumentException(operation + " " + message.formatted(shown));
    }
    return this;
  }

  /** If x is given, it must be such a matrix, to suit the other. */
  Check matrix(@Nullable Tensor x, int rows, int columns, Object other) {
    return x == null
        ? this
        : require(
            x.rows() == rows && x.columns() == columns,
            "needs %s rows of %s to go with %s, not %s",
            rows,
            columns,
            other,
            x);
  }

  Check sameShape(Tensor a, @Nullable Tensor b) {
    return matrix(b, a.rows(), a.columns(), a);
  }

  /** x must have a row for each place of the sequences. */
  Check packed(Tensor x, Offsets sequences) {
    return packed(x, x.rows(), sequences);
  }

  Check packed(Object x, int rows, Offsets sequences) {
    return typed(sequences.starts(), ElementType.I32)
        .require(
            rows == sequences.total(),
            "needs the %s rows of its sequences, not %s",
            sequences.total(),
            x);
  }

  /** Counts a negative axis from the end. */
  int axis(Tensor x, int axis) {
    require(axis >= -x.rank() && axis < x.rank(), "finds no axis %s in %s", axis, x);
    return Math.floorMod(axis, x.rank());
  }

  int index(long index, long count, Tensor x) {
    if (index < 0 || index >= count) {
      throw new IndexOutOfBoundsException(
          "%s needs an index from 0 to %d for %s, not %d"
              .formatted(operation, count - 1, x, index));
    }
    return Math.toIntExact(index);
  }
}
