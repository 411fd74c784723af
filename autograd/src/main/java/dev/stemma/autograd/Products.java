package dev.stemma.autograd;

import dev.stemma.tensor.ElementType;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Dropout;
import dev.stemma.tensor.spi.Unary;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Matrix products. */
public final class Products {
  private Products() {}

  /**
   * a [..., n, depth] · b [..., depth, width]. Where b has leading axes there is a product for each
   * of its matrices, and those axes broadcast with a's.
   */
  public static Tensor matmul(Step step, Tensor a, Tensor b) {
    if (a.type() == ElementType.BF16 || b.type() == ElementType.BF16) {
      return matmul(step, step.widened(a), step.widened(b));
    }
    Check check = step.check("matmul", a, b);
    if (b.rank() > 2 && b.rows() != a.columns()) {
      return batched(step, check, a, b);
    }
    check.require(b.rows() == a.columns(), "cannot multiply %s by %s", a, b);
    Tensor y = step.empty(Axes.withColumns(a, b.columns()));
    step.backend().matmul(a, false, b, false, y, false);
    Consumer<Tensor> backward =
        dY -> {
          addProduct(step, a, dY, false, b, true);
          addProduct(step, b, a, true, dY, false);
        };
    return step.tape().record(y, backward, a, b);
  }

  /** activation(x [n, inputs] · weightᵀ + bias), for a weight [outputs, inputs]. */
  public static Tensor linear(
      Step step, Tensor x, Tensor weight, @Nullable Tensor bias, Activation activation) {
    step.check("linear", weight, x);
    return linear(step, x, weight, bias, activation, Dropout.NONE, ElementType.F32);
  }

  static Var linear(Var x, Tensor weight, @Nullable Tensor bias) {
    Step step = x.step();
    step.check("linear", weight);
    Deferred.Weight layer =
        (in, shift, f, mask, type) -> linear(step, in, weight, shift, f, mask, type);
    return Deferred.linear(x, layer, weight, weight.rows(), weight.columns(), bias);
  }

  private static Tensor linear(
      Step step,
      Tensor input,
      Tensor matrix,
      @Nullable Tensor shift,
      Activation activation,
      Dropout mask,
      ElementType type) {
    Tensor x = step.operand(input);
    Tensor weight = step.operand(matrix);
    Tensor bias = shift == null ? null : step.widened(shift);
    Tensor y = linearOutput(step, x, weight.rows(), weight.columns(), bias, type);
    boolean needsSums = activation.fused != Unary.IDENTITY && step.tape().tracks(x, weight, bias);
    Tensor sums = needsSums ? step.emptyLike(y) : null;
    step.backend().linear(x, weight, bias, activation.fused, mask, sums, y);
    Consumer<Tensor> backward =
        dY -> {
          Tensor dBias =
              bias != null && step.tape().tracks(bias) ? step.tape().gradient(bias) : null;
          if (sums != null || dBias != null || mask.isActive()) {
            Tensor lacking = type == ElementType.BF16 ? bias : null;
            step.backend()
                .activationBackward(
                    activation.fused, sums == null ? y : sums, lacking, mask, dY, dY, dBias);
          }
          addProduct(step, x, dY, false, weight, false);
          addProduct(step, weight, dY, true, x, false);
        };
    return step.tape().record(y, backward, x, weight, bias);
  }

  static Tensor linearOutput(
      Step step, Tensor x, int outputs, int inputs, @Nullable Tensor bias, ElementType type) {
    int[] weight = {outputs, inputs};
    step.check("linear", bias)
        .require(x.columns() == inputs, "cannot apply a weight %s to %s", weight, x)
        .matrix(bias, 1, outputs, weight);
    return step.scope().allocate(type, Axes.withColumns(x, outputs));
  }

  private static Tensor batched(Step step, Check check, Tensor left, Tensor right) {
    int rank = Math.max(left.rank(), right.rank());
    int[] leftShape = Axes.padded(left.shape(), rank);
    int[] batch =
        Axes.broadcast(
            Arrays.copyOf(leftShape, rank - 2), Arrays.copyOf(right.shape(), right.rank() - 2));
    check.require(
        batch != null && left.columns() == right.size(-2), "cannot multiply %s by %s", left, right);
    Tensor a =
        Shapes.expand(
            step,
            left,
            matrices(Objects.requireNonNull(batch), leftShape[rank - 2], left.columns()));
    Tensor b = Shapes.expand(step, right, matrices(batch, left.columns(), right.columns()));
    Tensor y = step.empty(Axes.withColumns(a, b.columns()));
    step.backend().batchedMatmul(a, false, b, false, y, false);
    Consumer<Tensor> backward =
        dY -> {
          addProducts(step, a, dY, false, b, true);
          addProducts(step, b, a, true, dY, false);
        };
    return step.tape().record(y, backward, a, b);
  }

  private static void addProducts(
      Step step, Tensor x, Tensor a, boolean transposeA, Tensor b, boolean transposeB) {
    step.tape()
        .addTo(
            x,
            ElementType.F32,
            (dX, add) -> step.backend().batchedMatmul(a, transposeA, b, transposeB, dX, add));
  }

  private static int[] matrices(int[] batch, int rows, int columns) {
    return IntStream.concat(IntStream.of(batch), IntStream.of(rows, columns)).toArray();
  }

  /** Adds a · b to the gradient of x, with no temporary in between. */
  private static void addProduct(
      Step step, Tensor x, Tensor a, boolean transposeA, Tensor b, boolean transposeB) {
    Tape tape = step.tape();
    if (tape.hasGradient(x)) {
      step.backend().matmul(a, transposeA, b, transposeB, tape.gradient(x), true);
    } else if (tape.tracks(x)) {
      Tensor dX = step.emptyLike(x);
      step.backend().matmul(a, transposeA, b, transposeB, dX, false);
      tape.accumulate(x, dX);
    }
  }
}
