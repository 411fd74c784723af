package dev.stemma.autograd;

import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Strided;
import dev.stemma.tensor.spi.Unary;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Operations that move cells without changing them. */
public final class Shapes {
  private Shapes() {}

  /** The same cells, in the same order, under another shape. */
  public static Tensor reshape(Step step, Tensor x, int... shape) {
    Tensor y = Checks.floats(x).view(0, shape);
    Checks.require(y.size() == x.size(), "Cannot reshape %s to %s", x, y);
    Consumer<Tensor> backward =
        dY -> {
          Tensor dX = step.emptyLike(x);
          step.backend().unary(Unary.IDENTITY, dY.view(0, x.shape()), dX);
          step.tape().accumulate(x, dX);
        };
    return step.tape().record(y, backward, x);
  }

  /** [rows, columns] to [columns, rows], as a copy. */
  public static Tensor transpose(Step step, Tensor x) {
    return step.tape()
        .record(transposed(step, x), dY -> step.tape().accumulate(x, transposed(step, dY)), x);
  }

  /** Some consecutive columns. {@link Rows#gather} picks rows. */
  public static Tensor slice(Step step, Tensor x, int firstColumn, int columns) {
    Tensor y = columnsOf(step, x, firstColumn, columns);
    Consumer<Tensor> backward =
        dY -> {
          Tensor dX = step.scope().filled(0, x.shape());
          copyInto(step, dY, dX, firstColumn);
          step.tape().accumulate(x, dX);
        };
    return step.tape().record(y, backward, x);
  }

  /** Tensors with equally many rows, side by side. */
  public static Tensor concatenate(Step step, Tensor first, Tensor... rest) {
    Tensor[] parts = Stream.concat(Stream.of(first), Stream.of(rest)).toArray(Tensor[]::new);
    Tensor y = step.empty(first.rows(), Stream.of(parts).mapToInt(Tensor::columns).sum());
    int filled = 0;
    for (Tensor part : parts) {
      Checks.matrix(part, y.rows(), part.columns());
      copyInto(step, part, y, filled);
      filled += part.columns();
    }
    Consumer<Tensor> backward =
        dY -> {
          int column = 0;
          for (Tensor part : parts) {
            step.tape().accumulate(part, columnsOf(step, dY, column, part.columns()));
            column += part.columns();
          }
        };
    return step.tape().record(y, backward, parts);
  }

  private static Tensor transposed(Step step, Tensor x) {
    Tensor y = step.empty(Checks.floats(x).columns(), x.rows());
    step.backend()
        .copy(Strided.columnsOf(x, 0).transposed(), Strided.columnsOf(y, 0), y.rows(), y.columns());
    return y;
  }

  private static Tensor columnsOf(Step step, Tensor x, int firstColumn, int columns) {
    Objects.checkFromIndexSize(firstColumn, columns, Checks.floats(x).columns());
    Tensor y = step.empty(x.rows(), columns);
    step.backend()
        .copy(Strided.columnsOf(x, firstColumn), Strided.columnsOf(y, 0), x.rows(), columns);
    return y;
  }

  private static void copyInto(Step step, Tensor part, Tensor whole, int firstColumn) {
    Strided target = Strided.columnsOf(whole, firstColumn);
    step.backend().copy(Strided.columnsOf(part, 0), target, part.rows(), part.columns());
  }
}
