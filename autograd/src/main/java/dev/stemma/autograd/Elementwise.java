package dev.stemma.autograd;

import dev.stemma.tensor.Expression;
import dev.stemma.tensor.Formula;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Binary;
import dev.stemma.tensor.spi.Dropout;
import dev.stemma.tensor.spi.Unary;
import dev.stemma.tensor.spi.View;
import java.util.Arrays;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Operations element by element. Operands broadcast as in NumPy: their last axes are set level, and
 * one of extent 1 is repeated. A matrix also suits any tensor with as many rows.
 */
public final class Elementwise {
  private static final Formula SCALE = Formula.of("scale", (x, factor) -> x.mul(factor));
  private static final Formula ABS = Formula.of("abs", Expression::abs);
  private static final Formula SIN = Formula.of("sin", Expression::sin);
  private static final Formula COS = Formula.of("cos", Expression::cos);
  private static final Formula POW = Formula.of("pow", Expression::pow);
  private static final Formula LEAKY_RELU = Formula.of("leakyRelu", Expression::leakyRelu);
  private static final Formula MAXIMUM = Formula.of("maximum", (a, b) -> a.maximum(b));
  private static final Formula MINIMUM = Formula.of("minimum", (a, b) -> a.minimum(b));
  private static final Formula CLAMP =
      Formula.of("clamp", 3, x -> x.get(0).clamp(x.get(1), x.get(2)));
  private static final Formula WHERE =
      Formula.of("where", 3, x -> Expression.where(x.get(0), x.get(1), x.get(2)));

  /** The powers that need no logarithm, and so are as exact as a product. */
  private static final Map<Float, Formula> SIMPLE_POWERS =
      Map.of(
          1f, Formula.of("pow", x -> x),
          2f, Formula.of("pow", x -> x.mul(x)),
          3f, Formula.of("pow", x -> x.mul(x).mul(x)),
          4f, Formula.of("pow", x -> x.mul(x).mul(x.mul(x))),
          0.5f, Formula.of("pow", Expression::sqrt),
          -0.5f, Formula.of("pow", x -> x.sqrt().reciprocal()),
          -1f, Formula.of("pow", Expression::reciprocal),
          -2f, Formula.of("pow", x -> x.mul(x).reciprocal()));

  private Elementwise() {}

  /**
   * A formula of these operands, in one pass on any device. The gradient of each operand is one
   * more pass.
   */
  public static Tensor apply(Step step, Formula f, Tensor... x) {
    Check check =
        step.check(f.toString(), x)
            .require(
                x.length == f.operands() && x.length > 0,
                "takes %s tensors, not %s",
                Math.max(1, f.operands()),
                x.length);
    int[] shape = Broadcast.shape(check, x);
    View[] views = new View[x.length];
    Arrays.setAll(views, i -> Broadcast.view(x[i], shape));
    Tensor y = Broadcast.mapPromoted(step, f, shape, views);
    for (int i = 0; i < x.length; i++) {
      if (step.tape().tracks(x[i]) && f.gradient(i) != null) {
        return step.tape().recordOnView(y, dY -> addGradients(step, f, dY, views), x);
      }
    }
    return y;
  }

  private static void addGradients(Step step, Formula f, View dY, View[] x) {
    Tape tape = step.tape();
    View[] operands = View.broadcast(dY, x);
    boolean whole =
        dY.distinct() == Arrays.stream(dY.shape()).asLongStream().reduce(1, Math::multiplyExact);
    int last = x.length - 1;
    while (!tape.tracks(x[last].tensor()) || f.gradient(last) == null) {
      last--;
    }
    for (int i = 0; i <= last; i++) {
      Tensor input = x[i].tensor();
      int[] own = x[i].shape();
      Formula gradient = tape.tracks(input) ? f.gradient(i) : null;
      if (gradient == null) {
        continue;
      }
      if (i == last && whole && input.size() == dY.distinct() && !tape.hasGradient(input)) {
        // Nothing else needs dY, so it becomes this gradient. That of a sum is dY as it is.
        if (gradient.instructions().size() > 1) {
          step.backend().map(gradient, dY, operands);
        }
        tape.handOver(input, dY.tensor());
      } else {
        Broadcast.addGradient(step, input, dX -> View.of(dX.tensor(), own), gradient, operands);
      }
    }
  }

  /** a + b. */
  public static Tensor add(Step step, Tensor a, Tensor b) {
    return apply(step, Binary.ADD.formula(), a, b);
  }

  /** x plus a constant. */
  public static Tensor add(Step step, Tensor x, float constant) {
    return apply(step, Binary.ADD.formula().with(constant), x);
  }

  /** a - b. */
  public static Tensor subtract(Step step, Tensor a, Tensor b) {
    return apply(step, Binary.SUBTRACT.formula(), a, b);
  }

  /** a · b, element by element. {@link Products#matmul} is the matrix product. */
  public static Tensor multiply(Step step, Tensor a, Tensor b) {
    return apply(step, Binary.MULTIPLY.formula(), a, b);
  }

  /** a / b. */
  public static Tensor divide(Step step, Tensor a, Tensor b) {
    return apply(step, Binary.DIVIDE.formula(), a, b);
  }

  /** x times a constant. */
  public static Tensor scale(Step step, Tensor x, float factor) {
    return apply(step, SCALE.with(factor), x);
  }

  /** e to the power of x. */
  public static Tensor exp(Step step, Tensor x) {
    return apply(step, Unary.EXP.formula(), x);
  }

  /** The natural logarithm. */
  public static Tensor log(Step step, Tensor x) {
    return apply(step, Unary.LOG.formula(), x);
  }

  /** The square root. */
  public static Tensor sqrt(Step step, Tensor x) {
    return apply(step, Unary.SQRT.formula(), x);
  }

  /** The magnitude. Its slope at zero is zero. */
  public static Tensor abs(Step step, Tensor x) {
    return apply(step, ABS, x);
  }

  /** The sine. */
  public static Tensor sin(Step step, Tensor x) {
    return apply(step, SIN, x);
  }

  /** The cosine. */
  public static Tensor cos(Step step, Tensor x) {
    return apply(step, COS, x);
  }

  /** x to a power. A negative x needs a whole exponent, or the result is NaN. */
  public static Tensor pow(Step step, Tensor x, float exponent) {
    return apply(step, SIMPLE_POWERS.getOrDefault(exponent, POW.with(exponent)), x);
  }

  /** x to the power of the other's elements. */
  public static Tensor pow(Step step, Tensor x, Tensor exponents) {
    return apply(step, POW, x, exponents);
  }

  /** x held between the bounds, which may be infinite. The slope is 1 at the bounds too. */
  public static Tensor clamp(Step step, Tensor x, float low, float high) {
    return apply(step, CLAMP.with(low, high), x);
  }

  /** x above zero, and otherwise slope · x. */
  public static Tensor leakyRelu(Step step, Tensor x, float slope) {
    return apply(step, LEAKY_RELU.with(slope), x);
  }

  /** The greater of a and b, or NaN if either is. Equals share the gradient. */
  public static Tensor maximum(Step step, Tensor a, Tensor b) {
    return apply(step, MAXIMUM, a, b);
  }

  /** The lesser of a and b, or NaN if either is. Equals share the gradient. */
  public static Tensor minimum(Step step, Tensor a, Tensor b) {
    return apply(step, MINIMUM, a, b);
  }

  /** 1 where a &gt; b, and otherwise 0. It has no gradient. */
  public static Tensor greater(Step step, Tensor a, Tensor b) {
    return apply(step, Binary.GREATER.formula(), a, b);
  }

  /** 1 where a = b, and otherwise 0. It has no gradient. */
  public static Tensor equal(Step step, Tensor a, Tensor b) {
    return apply(step, Binary.EQUAL.formula(), a, b);
  }

  /** b where the condition is 0, and otherwise a. What is not chosen may be infinite or NaN. */
  public static Tensor where(Step step, Tensor condition, Tensor a, Tensor b) {
    return apply(step, WHERE, condition, a, b);
  }

  /**
   * An activation on its own. After a linear layer, let that layer apply it, which saves a pass.
   */
  public static Tensor activate(Step step, Tensor x, Activation activation) {
    step.check("activate", x);
    return apply(step, activation.fused.formula(), x);
  }

  /**
   * In training, zeroes this share of the elements and scales the rest up to keep the mean. See
   * {@link Step#over}.
   */
  public static Tensor dropout(Step step, Tensor x, float rate) {
    return dropout(step, x, step.nextDropout(step.check("dropout", x), x, rate));
  }

  static Tensor dropout(Step step, Tensor input, Dropout mask) {
    step.check("dropout", input);
    if (!mask.isActive()) {
      return input;
    }
    Tensor x = step.operand(input);
    Tensor y = step.emptyLike(x);
    step.backend().dropout(x, mask, y);
    Consumer<Tensor> backward =
        dY -> {
          Tensor dX = step.emptyLike(x);
          step.backend().dropout(dY, mask, dX);
          step.tape().accumulate(x, dX);
        };
    return step.tape().record(y, backward, x);
  }
}
