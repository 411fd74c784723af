package dev.stemma.autograd;

import dev.stemma.tensor.ElementType;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Dropout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An operation that a {@link Var} has not run yet, because the next one may do it in the same pass.
 * So {@code linear(x).gelu()} is one call of the device, and so is {@code norm(x.dropout(p) + y)}.
 * A result that was fused away is computed after all if someone asks for it.
 */
sealed interface Deferred {
  /** Unless it may be compact, the result is F32 and has no bias left to add. */
  Biased run(Step step, boolean compact);

  /** A linear layer's weight, packed or not. */
  interface Weight {
    Tensor apply(
        Tensor x, @Nullable Tensor bias, Activation activation, Dropout mask, ElementType type);
  }

  /** What an operation will read, which must by then still be what it was asked to read. */
  record Operands(List<Tensor> tensors, long versions) {
    static final Operands NONE = new Operands(List.of(), 0);

    static Operands of(@Nullable Tensor... given) {
      List<Tensor> tensors = new ArrayList<>(given.length);
      for (Tensor tensor : given) {
        if (tensor != null) {
          tensors.add(tensor);
        }
      }
      return new Operands(tensors, versionsOf(tensors));
    }

    void requireUnchanged() {
      if (versionsOf(tensors) != versions) {
        throw new IllegalStateException(
            "A value is computed when it is first needed, and a weight or an input of this one has"
                + " been overwritten by now. Call its `tensor()` before the update or the write");
      }
    }

    private static long versionsOf(List<Tensor> tensors) {
      long sum = 0;
      for (Tensor tensor : tensors) {
        sum += tensor.version();
      }
      return sum;
    }
  }

  /** x · weightᵀ + bias. */
  record Product(Var x, Weight weight, int outputs, @Nullable Tensor bias, Operands operands)
      implements Deferred {
    @Override
    public Biased run(Step step, boolean compact) {
      return run(step, compact, Activation.NONE, Dropout.NONE);
    }

    Biased run(Step step, boolean compact, Activation f, Dropout mask) {
      operands.requireUnchanged();
      ElementType type = compact && step.narrows(outputs) ? ElementType.BF16 : ElementType.F32;
      return type == ElementType.BF16 && f == Activation.NONE
          ? Biased.of(
              step,
              weight.apply(x.compact(), null, f, mask, type),
              bias == null ? null : step.widened(bias))
          : Biased.of(weight.apply(x.compact(), bias, f, mask, type));
    }
  }

  /** f(x), in the last pass of the product that gives x. */
  record Activated(Var x, Activation f) implements Deferred {
    @Override
    public Biased run(Step step, boolean compact) {
      return x.deferred() instanceof Product product
          ? product.run(step, compact, f, Dropout.NONE)
          : Biased.of(Elementwise.activate(step, compact ? x.compact() : x.tensor(), f));
    }
  }

  /** dropout(x) + residual, which a norm can do as it reads, and an activation as it writes. */
  record Sum(Var x, Dropout mask, @Nullable Tensor residual, Operands operands)
      implements Deferred {
    Sum(Var x, Dropout mask, @Nullable Tensor residual) {
      this(
          x,
          mask,
          residual,
          Operands.of(x.deferred() == null ? x.biased().values() : null, residual));
    }

    @Override
    public Biased run(Step step, boolean compact) {
      operands.requireUnchanged();
      step.held().sumsAreReused |= equals(step.held().fusedSum);
      boolean narrow = compact || residual != null;
      Tensor dropped =
          mask.isActive()
                  && x.deferred() instanceof Activated(Var sums, Activation f)
                  && sums.deferred() instanceof Product product
              ? product.run(step, narrow, f, mask).values()
              : Elementwise.dropout(step, narrow ? x.compact() : x.tensor(), mask);
      return Biased.of(residual == null ? dropped : Elementwise.add(step, dropped, residual));
    }
  }

  /** The one operation that a step holds back. All earlier ones have run, or were fused. */
  final class Held {
    private @Nullable Var last;
    private @Nullable Sum fusedSum;

    /** A model with norms before its blocks needs each sum again, so fusing would do it twice. */
    private boolean sumsAreReused;

    /** For each call of {@link Step#through} under way, the tensors that outlive its layers. */
    private final List<List<Tensor>> kept = new ArrayList<>();

    List<Tensor> enter() {
      kept.add(new ArrayList<>());
      return kept.getLast();
    }

    void leave() {
      kept.removeLast();
    }

    int depth() {
      return kept.size();
    }

    /** Saves x from all but the outermost so many calls. */
    void keep(int depth, Tensor x) {
      for (int call = depth; call < kept.size(); call++) {
        kept.get(call).add(x);
      }
    }

    /** Runs the operation that is held, if there is one. */
    void flush() {
      Var held = last;
      last = null;
      if (held != null && held.deferred() != null) {
        held.tensor();
      }
    }

    /** Holds {@code next}, which takes over the work of {@code fused} if that is what was held. */
    @SuppressWarnings("ReferenceEquality")
    Var hold(Var next, Var fused) {
      if (last != fused) {
        flush();
      }
      last = next;
      return next;
    }

    boolean holds(Var x) {
      return x.equals(last) && x.deferred() != null;
    }

    /** x for a fused operation that runs now. */
    Biased take(Var x) {
      if (x.equals(last)) {
        last = null;
      }
      return x.biased();
    }
  }

  /** A weight that is packed has no {@code values} that could change. */
  static Var linear(
      Var x, Weight weight, @Nullable Tensor values, int outputs, int inputs, @Nullable Tensor b) {
    int[] matrix = {outputs, inputs};
    int[] shape = x.shape();
    x.step()
        .check("linear", b)
        .require(x.size(-1) == inputs, "cannot apply a weight %s to %s", matrix, x)
        .matrix(b, 1, outputs, matrix);
    shape[shape.length - 1] = outputs;
    Operands operands = // Inference may go on while another thread trains the weights.
        x.step().isTraining() ? Operands.of(x.compact(), values, b) : Operands.of(x.compact());
    return defer(x, new Product(x, weight, outputs, b, operands), shape);
  }

  static Var activate(Var x, Activation f) {
    return x.step().held().holds(x) && x.deferred() instanceof Product
        ? defer(x, new Activated(x, f), x.shape())
        : x.with(Elementwise.activate(x.step(), x.compact(), f));
  }

  static Var dropout(Var x, float rate) {
    Dropout mask = x.step().nextDropout(x.step().check("dropout"), x, x.rowCount(), rate);
    return mask.isActive() ? defer(x, new Sum(summand(x), mask, null), x.shape()) : x;
  }

  static Var add(Var a, Var b) {
    Held held = a.step().held();
    if (!Arrays.equals(a.shape(), b.shape())) {
      boolean isRow =
          b.shape().length > 0
              && b.shape().length <= a.shape().length
              && b.rowCount() == 1
              && b.size(-1) == a.size(-1);
      if (isRow && a.deferred() == null && a.step().staysNarrow(a.compact())) {
        a.step().check("add", b.tensor());
        return new Var(a.step(), Biased.of(a.step(), a.compact(), b.tensor()));
      }
      return a.with(Elementwise.add(a.step(), a.tensor(), b.tensor()));
    }
    Var x = held.holds(b) ? b : a;
    Tensor residual = (held.holds(b) ? a : b).tensor();
    a.step().check("add", residual);
    Sum sum =
        x.deferred() instanceof Sum dropped && dropped.residual == null
            ? new Sum(dropped.x, dropped.mask, residual)
            : new Sum(summand(x), Dropout.NONE, residual);
    return held.hold(new Var(a.step(), sum, a.shape()), x);
  }

  static Var layerNorm(Var x, Tensor gain, Tensor bias, float epsilon) {
    Step step = x.step();
    Held held = step.held();
    if (held.holds(x) && !held.sumsAreReused && x.deferred() instanceof Sum sum) {
      sum.operands.requireUnchanged();
      held.last = null;
      held.fusedSum = sum;
      return x.with(
          Norms.addNorm(step, sum.x.biased(), sum.mask, sum.residual, gain, bias, epsilon));
    }
    return x.with(Norms.addNorm(step, held.take(x), Dropout.NONE, null, gain, bias, epsilon));
  }

  /** Sums do not nest, so a long chain of them takes no stack. */
  private static Var summand(Var x) {
    return x.deferred() instanceof Sum ? x.with(x.tensor()) : x;
  }

  private static Var defer(Var x, Deferred operation, int[] shape) {
    return x.step().held().hold(new Var(x.step(), operation, shape), x);
  }
}
