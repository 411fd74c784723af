package dev.stemma.autograd;

import dev.stemma.tensor.ElementType;
import dev.stemma.tensor.Tensor;

/** Operations in which an element's result depends on its whole line along an axis. */
final class Scans {
  private Scans() {}

  /** Hillis and Steele's scan (1986): each pass doubles how far back a sum reaches. */
  static Var cumsum(Var x, int axis) {
    int length = x.size(axis);
    Var sums = x;
    for (int reach = 1; reach < length; reach *= 2) {
      Var rest = sums.narrow(axis, reach, length - reach).add(sums.narrow(axis, 0, length - reach));
      sums = Var.cat(axis, sums.narrow(axis, 0, reach), rest);
    }
    return sums;
  }

  static Var.TopK topk(Var x, int k, int axis) {
    Step step = x.step();
    step.check("topk", x.tensor())
        .require(k > 0 && k <= x.size(axis), "cannot take %s along axis %s of %s", k, axis, x);
    boolean isLast = axis == -1 || axis == x.shape().length - 1;
    Tensor lines = (isLast ? x : x.detach().transpose(axis, -1)).tensor();
    int[] shape = lines.shape();
    shape[shape.length - 1] = k;
    Tensor indices = step.scope().allocate(ElementType.I32, shape);
    step.backend().topK(lines, step.scope().empty(shape), indices);
    if (!isLast) { // Only floats are permuted.
      Var turned = x.with(Shapes.cast(step, indices, ElementType.F32)).transpose(axis, -1);
      indices = Shapes.cast(step, turned.tensor(), ElementType.I32);
    }
    return new Var.TopK(x.gather(axis, x.with(indices)), x.with(indices));
  }
}
