package dev.stemma.autograd;

import dev.stemma.tensor.ElementType;
import dev.stemma.tensor.Formula;
import dev.stemma.tensor.Offsets;
import dev.stemma.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A tensor and its {@link Step}, with PyTorch's methods, so that a model reads like its formula. An
 * axis may count from the end, as -1 does. No method changes its operands.
 *
 * {@snippet :
 * Var y = norm.forward(x.add(down.forward(up.forward(x).gelu()).dropout(0.1f)));
 * }
 *
 * <p>That line is three fused calls of the device. A product, a dropout or a sum runs when its
 * result is first needed, so that an activation or a norm right after it can join its pass.
 */
public final class Var {
  private final Step step;
  private final int[] shape;

  /** In how many calls of {@link #through} it was made. */
  private final int depth;

  private @Nullable Tensor tensor;
  private @Nullable Deferred deferred;

  /** The result as its operation left it. */
  private @Nullable Biased result;

  Var(Step step, Biased result) {
    this.step = step;
    this.shape = result.values().shape();
    this.depth = step.held().depth();
    this.result = result;
  }

  Var(Step step, Deferred deferred, int[] shape) {
    this.step = step;
    this.shape = shape;
    this.depth = step.held().depth();
    this.deferred = deferred;
  }

  /** A tensor in a step. It has a gradient if the step watches it, or computed it. */
  public static Var of(Step step, Tensor tensor) {
    return new Var(step, Biased.of(tensor));
  }

  /** A constant with a copy of these values, row by row. With no shape it is a vector. */
  public static Var of(Step step, float[] values, int... shape) {
    return of(step, step.scope().of(values, shape.length == 0 ? new int[] {values.length} : shape));
  }

  /** A constant with this value in every element. */
  public static Var full(Step step, float value, int... shape) {
    return of(step, step.scope().filled(value, shape));
  }

  /** Joins values that differ only along an axis. */
  public static Var cat(int axis, Var... parts) {
    return cat(axis, List.of(parts));
  }

  /** Joins a list of values that differ only along an axis. */
  public static Var cat(int axis, List<Var> parts) {
    Var first = parts.getFirst();
    return from(
        parts, Shapes.concatenate(first.step, parts.stream().map(first::beside).toList(), axis));
  }

  /** Joins values of one shape along a new axis. */
  public static Var stack(int axis, List<Var> parts) {
    return cat(axis, parts.stream().map(part -> part.unsqueeze(axis)).toList());
  }

  // What it is

  /** The step that computes it. */
  public Step step() {
    return step;
  }

  /** The elements, for the static operations. The tape knows this tensor. */
  public Tensor tensor() {
    if (tensor == null) {
      Biased known = result(false);
      tensor =
          known.values().type() == ElementType.BF16
              ? kept(known.sum(step, ElementType.F32))
              : known.values();
    }
    return tensor;
  }

  /** Another tensor in this one's step, such as the result of a static operation. */
  public Var with(Tensor other) {
    return of(step, other);
  }

  /**
   * This value, whose rows are these sequences. So are those of what is computed from it, while it
   * has as many rows. Pooling, convolutions and recurrent layers need that, and dropout uses it as
   * {@link Step#over} describes.
   */
  public Var over(Offsets sequences) {
    step.check("over").packed(tensor(), sequences);
    return of(step.over(sequences), tensor());
  }

  /** This value, whose rows are sequences of these lengths, one after the other. */
  public Var over(int... lengths) {
    return over(Offsets.of(step.scope(), lengths));
  }

  /**
   * The sequences that this is {@linkplain #over over}.
   *
   * @throws IllegalArgumentException if it is over none
   */
  public Offsets sequences() {
    Offsets sequences = step.sequences(rowCount());
    if (sequences == null) {
      throw new IllegalArgumentException(
          this + " is over no sequences. Give their lengths to `over` first");
    }
    return sequences;
  }

  /** The extent of each axis, as a copy. */
  public int[] shape() {
    return shape.clone();
  }

  /** The extent of an axis. */
  public int size(int axis) {
    return shape[axis(axis, shape.length)];
  }

  /** The only element. */
  public float item() {
    return tensor().item();
  }

  /** A copy of the elements, row by row. */
  public float[] toArray() {
    return tensor().toArray();
  }

  /** A copy of the indices that {@link #argmax} and its kin give. */
  public int[] toIntArray() {
    return tensor().toIntArray();
  }

  /** These elements as a constant, through which no gradient flows. */
  public Var detach() {
    return with(tensor().detached());
  }

  /** Adds this loss's gradients to those of the parameters. A step can do so once. */
  public void backward() {
    step.backward(tensor());
  }

  /** Passes this through layers in turn. In inference each reuses the memory of those before it. */
  public <L> Var through(List<L> layers, BiFunction<L, Var, Var> forward) {
    Step[] latest = {step}; // A layer may change the sequences' lengths.
    BiFunction<L, Tensor, Tensor> apply =
        (layer, x) -> {
          Var y = sameStep(forward.apply(layer, of(latest[0], x)));
          Offsets sequences = y.step.sequences(y.rowCount());
          if (sequences != null) {
            latest[0] = step.over(sequences);
            kept(sequences.starts());
          }
          return y.tensor();
        };
    Tensor y = step.through(layers, tensor(), apply);
    return of(latest[0], y);
  }

  // Element by element, with broadcasting

  /** this + other. */
  public Var add(Var other) {
    Var leader = leader(List.of(this, sameStep(other)), Math.max(rowCount(), other.rowCount()));
    return Deferred.add(leader, leader.equals(this) ? other : this);
  }

  /** this + a constant. */
  public Var add(float constant) {
    return with(Elementwise.add(step, tensor(), constant));
  }

  /** this - other. */
  public Var sub(Var other) {
    return binary(Elementwise::subtract, other);
  }

  /** this - a constant. */
  public Var sub(float constant) {
    return add(-constant);
  }

  /** this · other, element by element. */
  public Var mul(Var other) {
    Stream.of(this, sameStep(other)).filter(x -> !step.held().holds(x)).forEach(Var::compact);
    return from(List.of(this, other), Elementwise.multiply(step, compact(), other.compact()));
  }

  /** this · a constant. */
  public Var mul(float factor) {
    return with(Elementwise.scale(step, tensor(), factor));
  }

  /** this / other. */
  public Var div(Var other) {
    return binary(Elementwise::divide, other);
  }

  /** this / a constant. */
  public Var div(float divisor) {
    return div(full(step, divisor));
  }

  /** -this. */
  public Var neg() {
    return mul(-1);
  }

  /** e to the power of this. */
  public Var exp() {
    return with(Elementwise.exp(step, tensor()));
  }

  /** The natural logarithm. */
  public Var log() {
    return with(Elementwise.log(step, tensor()));
  }

  /** The square root. */
  public Var sqrt() {
    return with(Elementwise.sqrt(step, tensor()));
  }

  /** 1 / √this. */
  public Var rsqrt() {
    return pow(-0.5f);
  }

  /** The sine. */
  public Var sin() {
    return with(Elementwise.sin(step, tensor()));
  }

  /** The cosine. */
  public Var cos() {
    return with(Elementwise.cos(step, tensor()));
  }

  /** This to a constant power. */
  public Var pow(float exponent) {
    return with(Elementwise.pow(step, tensor(), exponent));
  }

  /** This to these powers. */
  public Var pow(Var exponents) {
    return binary(Elementwise::pow, exponents);
  }

  /** The nearest value from {@code low} to {@code high}, either of which may be infinite. */
  public Var clamp(float low, float high) {
    return with(Elementwise.clamp(step, tensor(), low, high));
  }

  /** The greater of the two. */
  public Var maximum(Var other) {
    return binary(Elementwise::maximum, other);
  }

  /** The lesser of the two. */
  public Var minimum(Var other) {
    return binary(Elementwise::minimum, other);
  }

  /** The magnitude. */
  public Var abs() {
    return with(Elementwise.abs(step, tensor()));
  }

  /** 1 where this is greater, and otherwise 0. */
  public Var gt(Var other) {
    return binary(Elementwise::greater, other);
  }

  /** 1 where this is less, and otherwise 0. */
  public Var lt(Var other) {
    return other.gt(this);
  }

  /** 1 where the two are equal, and otherwise 0. */
  public Var eq(Var other) {
    return binary(Elementwise::equal, other);
  }

  /** {@code other} where the condition is 0, and otherwise this. */
  public Var where(Var condition, Var other) {
    return from(
        List.of(this, condition, other),
        Elementwise.where(step, beside(condition), tensor(), beside(other)));
  }

  /** This with {@code value} wherever the mask is not 0. */
  public Var maskedFill(Var mask, float value) {
    return full(step, value).where(mask, this);
  }

  /** A formula of this and the others, in one pass. Its gradient is derived from it. */
  public Var apply(Formula formula, Var... others) {
    List<Var> operands = Stream.concat(Stream.of(this), Stream.of(others)).toList();
    Tensor[] tensors = operands.stream().map(this::beside).toArray(Tensor[]::new);
    return from(operands, Elementwise.apply(step, formula, tensors));
  }

  /** An activation that a configuration names. */
  public Var activate(Activation function) {
    return function == Activation.NONE ? this : Deferred.activate(this, function);
  }

  /** GELU in its exact form. */
  public Var gelu() {
    return activate(Activation.GELU);
  }

  /** max(0, x). */
  public Var relu() {
    return activate(Activation.RELU);
  }

  /** x above zero, and slope · x below. PyTorch's default slope is 0.01. */
  public Var leakyRelu(float slope) {
    return with(Elementwise.leakyRelu(step, tensor(), slope));
  }

  /** x · sigmoid(x). */
  public Var silu() {
    return activate(Activation.SILU);
  }

  /** The hyperbolic tangent. */
  public Var tanh() {
    return activate(Activation.TANH);
  }

  /** 1 / (1 + exp(-x)). */
  public Var sigmoid() {
    return activate(Activation.SIGMOID);
  }

  /** In training, zeroes this share of the elements and scales the rest up to keep the mean. */
  public Var dropout(float rate) {
    Step masking = step.forRows(rowCount());
    return Deferred.dropout(masking.equals(step) ? this : of(masking, tensor()), rate);
  }

  // Products and norms

  /** The matrix product, batched over leading axes. */
  public Var matmul(Var other) {
    return binary(Products::matmul, other);
  }

  /** this [..., inputs] · weightᵀ + bias, for a weight [outputs, inputs]. */
  public Var linear(Var weight, @Nullable Var bias) {
    return Products.linear(this, beside(weight), bias == null ? null : beside(bias));
  }

  /** Normalises along the last axis, and then scales and shifts. */
  public Var layerNorm(Var gain, Var bias, float epsilon) {
    return Deferred.layerNorm(this, beside(gain), beside(bias), epsilon);
  }

  /** Divides by the root mean square along the last axis, and then scales. */
  public Var rmsNorm(Var gain, float epsilon) {
    return with(Norms.rmsNorm(step, tensor(), beside(gain), epsilon));
  }

  // Reductions

  /** The sum of all elements. */
  public Var sum() {
    return with(Reductions.sum(step, tensor())).reshape();
  }

  /** The sums along an axis, which is dropped. */
  public Var sum(int axis) {
    return sum(axis, false);
  }

  /** The sums along an axis, which may stay with extent 1. */
  public Var sum(int axis, boolean keepAxis) {
    return reduced(Reductions.sum(step, tensor(), axis), axis, keepAxis);
  }

  /** The mean of all elements. */
  public Var mean() {
    return with(Reductions.mean(step, tensor())).reshape();
  }

  /** The means along an axis, which is dropped. */
  public Var mean(int axis) {
    return mean(axis, false);
  }

  /** The means along an axis, which may stay with extent 1. */
  public Var mean(int axis, boolean keepAxis) {
    return reduced(Reductions.mean(step, tensor(), axis), axis, keepAxis);
  }

  /** The variances along an axis, divided by its extent less the correction. PyTorch's is 1. */
  public Var var(int axis, int correction, boolean keepAxis) {
    return sub(mean(axis, true)).pow(2).sum(axis, keepAxis).div(size(axis) - correction);
  }

  /** Scaled to length 1 along an axis. Zeros stay zeros. */
  public Var normalize(int axis) {
    return mul(pow(2).sum(axis, true).clamp(1e-24f, Float.POSITIVE_INFINITY).rsqrt());
  }

  /** The maxima along an axis, which is dropped. */
  public Var amax(int axis) {
    return amax(axis, false);
  }

  /** The maxima along an axis, which may stay with extent 1. */
  public Var amax(int axis, boolean keepAxis) {
    return reduced(Reductions.max(step, tensor(), axis), axis, keepAxis);
  }

  /** The indices of the first maxima along an axis, which is dropped. */
  public Var argmax(int axis) {
    return with(Reductions.argmax(step, tensor(), axis).region(0, without(axis)));
  }

  /**
   * What {@link #topk} finds.
   *
   * @param values the greatest first
   * @param indices their places along the axis, as {@link #gather} takes them
   */
  public record TopK(Var values, Var indices) {}

  /** The k greatest elements along an axis. Among equal ones the first comes first. */
  public TopK topk(int k, int axis) {
    return Scans.topk(this, k, axis);
  }

  /** The running sums along an axis. */
  public Var cumsum(int axis) {
    return Scans.cumsum(this, axis);
  }

  /** Probabilities along an axis. */
  public Var softmax(int axis) {
    return with(Reductions.softmax(step, tensor(), axis));
  }

  /** The logarithm of {@link #softmax}, which stays finite where that rounds to zero. */
  public Var logSoftmax(int axis) {
    return with(Reductions.logSoftmax(step, tensor(), axis));
  }

  /** log Σ exp along an axis, which is dropped. It stays finite where the powers would not. */
  public Var logSumExp(int axis) {
    Var shift = amax(axis, true).detach().clamp(-Float.MAX_VALUE, Float.MAX_VALUE);
    return sub(shift).exp().sum(axis, true).log().add(shift).squeeze(axis);
  }

  /** The mean loss of these logits [n, classes], over the targets that are not {@code SKIP}. */
  public Var crossEntropy(int... targets) {
    return crossEntropySum(targets)
        .div((float) IntStream.of(targets).filter(target -> target != Losses.SKIP).count());
  }

  /** The summed loss, for a training loop that divides by the size of the whole batch. */
  public Var crossEntropySum(int... targets) {
    return with(Losses.crossEntropy(step, tensor(), targets)).reshape();
  }

  /** The mean binary cross-entropy of the sigmoid of these logits. The targets get no gradient. */
  public Var binaryCrossEntropyWithLogits(Var targets) {
    return meanLoss(Losses::binaryCrossEntropy, targets);
  }

  /** The mean squared difference from targets of the same shape. */
  public Var mseLoss(Var targets) {
    return meanLoss(Losses::squaredError, targets);
  }

  /** The mean absolute difference from targets of the same shape. */
  public Var l1Loss(Var targets) {
    return meanLoss(Losses::absoluteError, targets);
  }

  // Shapes and indices

  /**
   * These elements in their order, under another shape. One extent may be -1, for whatever is left.
   */
  public Var reshape(int... extents) {
    return Arrays.equals(extents, shape) ? this : with(Shapes.reshape(step, tensor(), extents));
  }

  /** With a new axis of extent 1 at this place. */
  public Var unsqueeze(int axis) {
    int at = axis(axis, shape.length + 1);
    return reshape(
        IntStream.rangeClosed(0, shape.length)
            .map(i -> i == at ? 1 : shape[i < at ? i : i - 1])
            .toArray());
  }

  /** Without this axis, if its extent is 1. */
  public Var squeeze(int axis) {
    return size(axis) == 1 ? reshape(without(axis)) : this;
  }

  /** Axis i of the result is axis {@code order[i]} of this. */
  public Var permute(int... order) {
    return with(Shapes.permute(step, tensor(), order));
  }

  /** With two axes exchanged. */
  public Var transpose(int first, int second) {
    int a = axis(first, shape.length);
    int b = axis(second, shape.length);
    return permute(
        IntStream.range(0, shape.length).map(i -> i == a ? b : i == b ? a : i).toArray());
  }

  /** Repeated along its axes of extent 1, and along new ones in front. -1 keeps an extent. */
  public Var expand(int... extents) {
    int[] full = new int[extents.length];
    Arrays.setAll(full, i -> extents[i] == -1 ? size(i - full.length) : extents[i]);
    return with(Shapes.expand(step, tensor(), full));
  }

  /** So many consecutive places along an axis. The first may count from the end. */
  public Var narrow(int axis, int first, int count) {
    return with(Shapes.slice(step, compact(), axis, first < 0 ? first + size(axis) : first, count));
  }

  /** One place along an axis, which is dropped. The place may count from the end. */
  public Var select(int axis, int place) {
    return narrow(axis, place, 1).squeeze(axis);
  }

  /** Cut along an axis into at most so many equal parts, of which the last may be shorter. */
  public List<Var> chunk(int parts, int axis) {
    step.check("chunk").require(parts > 0, "cannot cut %s into %s parts", this, parts);
    int each = Math.ceilDiv(size(axis), parts);
    return split(
        IntStream.iterate(size(axis), left -> left > 0, left -> left - each)
            .mapToObj(left -> Math.min(left, each))
            .toList(),
        axis);
  }

  /** Cut along an axis into parts of these extents, which must add up to its own. */
  public List<Var> split(List<Integer> extents, int axis) {
    int total = extents.stream().mapToInt(extent -> extent).sum();
    step.check("split").require(total == size(axis), "cannot cut %s into %s", this, extents);
    List<Var> parts = new ArrayList<>();
    for (int i = 0, first = 0; i < extents.size(); first += extents.get(i++)) {
      parts.add(narrow(axis, first, extents.get(i)));
    }
    return List.copyOf(parts);
  }

  /** The given places along an axis, in their order. */
  public Var indexSelect(int axis, int... places) {
    return with(Indexing.select(step, tensor(), axis, places));
  }

  /** Along axis 1, y[i, j, k] = this[i, indices[i, j, k], k]. */
  public Var gather(int axis, Var indices) {
    return with(Indexing.gather(step, tensor(), axis, beside(indices)));
  }

  /** This, with each element of the source added where its index says. */
  public Var scatterAdd(int axis, Var indices, Var source) {
    return with(Indexing.scatterAdd(step, tensor(), axis, beside(indices), beside(source)));
  }

  /** These rows of a matrix, as {@code x[rows]} gives. */
  public Var rows(int... rows) {
    return with(Rows.gather(step, tensor(), rows));
  }

  /** For each group of rows their mean, or zeros if it has none. */
  public Var poolRows(int[][] groups) {
    return with(Rows.pool(step, tensor(), groups));
  }

  // Pooling: [rows, width] over sequences to [sequences, width]

  /** The mean of each sequence's rows. */
  public Var poolMean() {
    return SequencePooling.mean(this);
  }

  /** The sum of each sequence's rows. */
  public Var poolSum() {
    return SequencePooling.sum(this);
  }

  /** Each column's maximum in each sequence. Equal ones share the gradient. */
  public Var poolMax() {
    return SequencePooling.max(this);
  }

  /** Attention pooling: each sequence's rows, weighted by the softmax of its scores [rows, 1]. */
  public Var poolSoftmax(Var scores) {
    return SequencePooling.softmax(this, scores);
  }

  /** Each sequence's first row. */
  public Var poolFirst() {
    return SequencePooling.pick(this, sequences()::start);
  }

  /** Each sequence's last row. */
  public Var poolLast() {
    return SequencePooling.pick(this, s -> sequences().start(s + 1) - 1);
  }

  @Override
  public String toString() {
    return result == null ? "F32" + Arrays.toString(shape) : result.values().toString();
  }

  /** What is still to be run, if anything. */
  @Nullable Deferred deferred() {
    return result == null ? deferred : null;
  }

  /** For an operation that takes BF16, and adds a bias as it reads. */
  Biased biased() {
    return result(true);
  }

  /** For an operation that takes BF16. */
  Tensor compact() {
    Biased known = result(true);
    if (known.bias() != null) {
      known = Biased.of(tensor == null ? kept(known.sum(step, ElementType.BF16)) : tensor);
      result = known;
    }
    return known.values();
  }

  Tensor compactBeside(Var other) {
    return sameStep(other).compact();
  }

  private Biased result(boolean compact) {
    if (result == null) {
      result = Objects.requireNonNull(deferred).run(step, compact);
      kept(result.values());
      if (result.bias() != null) {
        kept(result.bias());
      }
    }
    return result;
  }

  /** A layer may be the first to need this value, but must not give its memory back. */
  private Tensor kept(Tensor computed) {
    step.held().keep(depth, computed);
    return computed;
  }

  int rowCount() {
    return Axes.span(shape, 0, Math.max(0, shape.length - 1));
  }

  /** The tensor of another operand. */
  Tensor beside(Var other) {
    return sameStep(other).tensor();
  }

  private Var sameStep(Var other) {
    if (!other.step.held().equals(step.held())) {
      throw new IllegalArgumentException(
          other + " belongs to another step. Make it a constant here, with `with(other.tensor())`");
    }
    return other;
  }

  /** The operand whose step a result takes: the first over sequences, best of so many rows. */
  private static Var leader(List<Var> operands, int rows) {
    Var first = operands.getFirst();
    for (Var x : operands) {
      if (x.step.sequences(rows) != null) {
        return x;
      }
      first = x.step.isOverSequences() && !first.step.isOverSequences() ? x : first;
    }
    return first;
  }

  private static Var from(List<Var> operands, Tensor result) {
    return leader(operands, result.rows()).with(result);
  }

  private interface Operation {
    Tensor apply(Step step, Tensor a, Tensor b);
  }

  /** What is held runs last, since it may then reuse the other: {@code h.sigmoid().mul(h)}. */
  private Var binary(Operation operation, Var other) {
    Stream.of(this, sameStep(other)).filter(x -> !step.held().holds(x)).forEach(Var::tensor);
    return from(List.of(this, other), operation.apply(step, tensor(), other.tensor()));
  }

  private Var meanLoss(Operation sum, Var targets) {
    return binary(sum, targets).reshape().div((float) tensor().size());
  }

  private Var reduced(Tensor kept, int axis, boolean keepAxis) {
    return keepAxis ? with(kept) : with(kept).reshape(without(axis));
  }

  private int[] without(int axis) {
    int dropped = axis(axis, shape.length);
    return IntStream.range(0, shape.length).filter(i -> i != dropped).map(i -> shape[i]).toArray();
  }

  private int axis(int axis, int rank) {
    if (axis < -rank || axis >= rank) {
      throw new IllegalArgumentException(this + " has no axis " + axis);
    }
    return Math.floorMod(axis, rank);
  }
}
