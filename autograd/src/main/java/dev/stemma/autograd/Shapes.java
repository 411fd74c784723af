package dev.stemma.autograd;

import static dev.stemma.autograd.Broadcast.SAME;
import static dev.stemma.tensor.Expression.where;

import dev.stemma.tensor.ElementType;
import dev.stemma.tensor.Expression;
import dev.stemma.tensor.Formula;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Primitive;
import dev.stemma.tensor.spi.Reduction;
import dev.stemma.tensor.spi.View;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Operations that move elements without changing them. The last axis is also -1, and so on. */
public final class Shapes {
  private static final Formula TO_FLOAT = Formula.of("cast", x -> x.apply(Primitive.TO_FLOAT));

  /** As Java casts: NaN gives zero, and what is too large gives the nearest int. */
  private static final Formula TO_INT =
      Formula.of(
          "cast",
          x -> {
            Expression whole = where(x.lt(0), x.neg().floor().neg(), x.floor());
            Expression held = where(x.eq(x), whole.maximum(-0x1p31f), Expression.of(0));
            Expression greatest = Expression.primitive(Primitive.CONSTANT, Integer.MAX_VALUE);
            return where(x.ge(0x1p31f), greatest, held.apply(Primitive.TO_INT));
          });

  private Shapes() {}

  /** Gives the elements another shape, and keeps their order. One extent may be -1: the rest. */
  public static Tensor reshape(Step step, Tensor x, int... shape) {
    long known =
        IntStream.of(shape).filter(n -> n != -1).asLongStream().reduce(1, Math::multiplyExact);
    long rest = known > 0 ? x.size() / known : 0;
    long open = IntStream.of(shape).filter(n -> n == -1).count();
    boolean fits =
        IntStream.of(shape).allMatch(n -> n >= -1)
            && open <= 1
            && known * (open == 1 ? rest : 1) == x.size();
    step.check("reshape", x).require(fits, "cannot turn %s into %s", x, shape);
    int[] extents = IntStream.of(shape).map(n -> n == -1 ? Math.toIntExact(rest) : n).toArray();
    return step.tape().record(x.region(0, extents), dY -> step.tape().handOver(x, dY), x);
  }

  /** A matrix [rows, columns] to [columns, rows], as a copy. A vector is one row. */
  public static Tensor transpose(Step step, Tensor x) {
    step.check("transpose", x)
        .require(x.rank() <= 2, "takes a matrix, not %s. Name the axes with permute", x);
    return permute(step, x.rank() == 2 ? x : reshape(step, x, x.rows(), x.columns()), 1, 0);
  }

  /** Axis i of the result is axis {@code order[i]} of x. It is a copy. */
  public static Tensor permute(Step step, Tensor x, int... order) {
    Check check = step.check("permute", x);
    int[] axes = IntStream.of(order).map(axis -> check.axis(x, axis)).toArray();
    check.require(
        axes.length == x.rank() && IntStream.of(axes).distinct().count() == x.rank(),
        "needs each axis of %s once, not %s",
        x,
        order);
    View permuted = View.of(x).permute(axes);
    return step.tape()
        .recordOnView(
            Broadcast.mapPromoted(step, SAME, permuted.shape(), permuted),
            dY -> Broadcast.addGradient(step, x, dX -> dX.permute(axes), SAME, dY),
            x);
  }

  /** Repeats x along its axes of extent 1, and along new ones in front. */
  public static Tensor expand(Step step, Tensor x, int... shape) {
    step.check("expand", x)
        .require(
            Arrays.equals(Axes.broadcast(x.shape(), shape), shape),
            "cannot repeat %s to %s",
            x,
            shape);
    return Arrays.equals(x.shape(), shape)
        ? x
        : step.tape()
            .record(
                Broadcast.mapPromoted(step, SAME, shape, View.of(x)),
                dY -> Broadcast.addGradient(step, x, SAME, View.of(dY)),
                x);
  }

  /** Some consecutive columns. {@link Rows#gather} picks rows. */
  public static Tensor slice(Step step, Tensor x, int firstColumn, int columns) {
    return slice(step, withRows(step, x), -1, firstColumn, columns);
  }

  /** So many consecutive places along an axis, as a copy. */
  public static Tensor slice(Step step, Tensor x, int axis, int first, int count) {
    Check check =
        step.check("slice", x).require(count > 0, "cannot take %s places of %s", count, x);
    int along = check.axis(x, axis);
    check.index(first, x.size(along), x);
    check.index(first + count - 1L, x.size(along), x);
    Consumer<Tensor> backward =
        dY -> {
          View dX =
              View.of(step.tape().gradientInAnyType(x), x.shape()).narrow(along, first, count);
          step.backend().reduce(Reduction.SUM, SAME, dX, true, View.of(dY));
        };
    View part = View.of(x).narrow(along, first, count);
    return step.tape().record(Broadcast.mapPromoted(step, SAME, part.shape(), part), backward, x);
  }

  /** Tensors with equally many rows, side by side. */
  public static Tensor concatenate(Step step, Tensor first, Tensor... rest) {
    List<Tensor> parts = new ArrayList<>(List.of(withRows(step, first)));
    for (Tensor part : rest) {
      step.check("concatenate", part).matrix(part, first.rows(), part.columns(), first);
      int[] shape = Axes.withColumns(first, part.columns());
      parts.add(Arrays.equals(part.shape(), shape) ? part : reshape(step, part, shape));
    }
    return concatenate(step, parts, -1);
  }

  /** Tensors that differ only along an axis, one after the other along it. */
  public static Tensor concatenate(Step step, List<Tensor> parts, int axis) {
    Tensor[] inputs = parts.toArray(Tensor[]::new);
    Check check = step.check("concatenate", inputs).require(inputs.length > 0, "needs a tensor");
    int along = check.axis(inputs[0], axis);
    int[] shape = Axes.with(inputs[0].shape(), along, 0);
    for (Tensor part : inputs) {
      boolean fits =
          part.rank() == shape.length
              && Arrays.equals(Axes.with(part.shape(), along, shape[along]), shape);
      check.require(fits, "cannot join %s and %s along axis %s", inputs[0], part, axis);
      shape[along] += part.size(along);
    }
    Tensor y = step.empty(shape);
    int filled = 0;
    for (Tensor part : inputs) {
      step.backend().map(SAME, View.of(y).narrow(along, filled, part.size(along)), View.of(part));
      filled += part.size(along);
    }
    Consumer<View> backward =
        dY -> {
          int first = 0;
          for (Tensor part : inputs) {
            Broadcast.addGradient(step, part, SAME, dY.narrow(along, first, part.size(along)));
            first += part.size(along);
          }
        };
    return step.tape().recordOnView(y, backward, inputs);
  }

  /**
   * x in another element type, rounded to the nearest or, for I32, towards zero. I8 is converted on
   * the host. Gradients pass through the float types unchanged, in fp32.
   */
  public static Tensor cast(Step step, Tensor x, ElementType type) {
    step.check("cast").typed(x, x.type());
    if (x.type() == type) {
      return x;
    }
    Tensor y = step.scope().allocate(type, x.shape());
    if (Set.of(x.type(), type).equals(Set.of(ElementType.F32, ElementType.BF16))) {
      step.backend().map(SAME, View.of(y), View.of(x));
      Consumer<Tensor> backward =
          dY -> {
            if (dY.type() == ElementType.F32) {
              step.tape().handOver(x, dY);
            } else {
              step.tape().addCopy(x, dY);
            }
          };
      return step.tape().record(y, backward, x);
    }
    if (Set.of(x.type(), type).contains(ElementType.I32)) {
      boolean fromInts = x.type() == ElementType.I32;
      if (fromInts && type == ElementType.I8) {
        return cast(step, cast(step, x, ElementType.F32), type);
      }
      Tensor source = x.type() == ElementType.I8 ? cast(step, x, ElementType.F32) : x;
      step.backend().map(fromInts ? TO_FLOAT : TO_INT, View.of(y), View.of(source));
      return y;
    }
    y.set(x.toArray());
    return step.tape().record(y, dY -> step.tape().addCopy(x, dY), x);
  }

  /** A vector as a matrix of one row. */
  private static Tensor withRows(Step step, Tensor x) {
    return x.rank() < 2 ? reshape(step, x, 1, x.columns()) : x;
  }
}
