package dev.stemma.autograd;

import dev.stemma.tensor.ElementType;
import dev.stemma.tensor.Formula;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Reduction;
import dev.stemma.tensor.spi.Unary;
import dev.stemma.tensor.spi.View;
import java.util.Arrays;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** Formulas on operands of different shapes, and their gradients. Nothing here is recorded. */
final class Broadcast {
  static final Formula SAME = Unary.IDENTITY.formula();

  private Broadcast() {}

  static int[] shape(Check check, Tensor... operands) {
    int[] shape = operands[0].shape();
    for (int i = 1; i < operands.length; i++) {
      int[] other = operands[i].shape();
      int[] both = Axes.broadcast(shape, other);
      if (both == null) {
        // The rows of a matrix also stand for all the leading axes of another tensor.
        int[] deeper = shape.length > other.length ? shape : other;
        int[] matrix = shape.length > other.length ? other : shape;
        int last = deeper.length - 1;
        boolean fits =
            matrix.length == 2
                && matrix[0] == Axes.span(deeper, 0, last)
                && (matrix[1] == deeper[last] || Math.min(matrix[1], deeper[last]) == 1);
        check.require(
            fits,
            "cannot broadcast %s with %s",
            Arrays.asList(operands).subList(0, i).stream()
                .map(Tensor::toString)
                .collect(Collectors.joining(" and ")),
            operands[i]);
        both = Axes.with(deeper, last, Math.max(matrix[1], deeper[last]));
      }
      shape = both;
    }
    return shape;
  }

  /** x, as it takes part in a result of the {@link #shape}. */
  static View view(Tensor x, int[] shape) {
    return x.rank() != 2 || Arrays.equals(Axes.broadcast(x.shape(), shape), shape)
        ? View.of(x)
        : View.of(x, Axes.with(shape, shape.length - 1, x.columns()));
  }

  static View[] views(Tensor... operands) {
    View[] views = new View[operands.length];
    for (int i = 0; i < views.length; i++) {
      views[i] = View.of(operands[i]);
    }
    return views;
  }

  /** A new tensor of this shape, with f of the operands. */
  static Tensor map(Step step, Formula f, int[] shape, View... x) {
    Tensor y = step.empty(shape);
    step.backend().map(f, View.of(y), x);
    return y;
  }

  /** As {@link #map}, but in BF16 if all the operands are, and the step keeps activations so. */
  static Tensor mapPromoted(Step step, Formula f, int[] shape, View... x) {
    if (shape.length == 0
        || !Arrays.stream(x).allMatch(view -> view.tensor().type() == ElementType.BF16)
        || !step.narrows(shape[shape.length - 1])) {
      return map(step, f, shape, x);
    }
    Tensor y = step.scope().allocate(ElementType.BF16, shape);
    step.backend().map(f, View.of(y), x);
    return y;
  }

  /** As {@link #map}, reduced over the axes on which the shape has extent 1. */
  static Tensor reduce(Step step, Reduction reduction, Formula f, int[] shape, View... x) {
    Tensor y = step.empty(shape);
    step.backend().reduce(reduction, f, View.of(y), false, x);
    return y;
  }

  /**
   * Adds f of the operands to the gradient of x, in one pass. An element that was repeated gets the
   * sum of its copies' gradients.
   */
  static void addGradient(Step step, Tensor x, Formula f, View... operands) {
    addGradient(step, x, UnaryOperator.identity(), f, operands);
  }

  /** As the other form, where x took part under other axes. They must cover all of it. */
  static void addGradient(
      Step step, Tensor x, UnaryOperator<View> axes, Formula f, View... operands) {
    step.tape()
        .addTo(
            x,
            x.type(),
            (dX, add) ->
                step.backend().reduce(Reduction.SUM, f, axes.apply(View.of(dX)), add, operands));
  }
}
