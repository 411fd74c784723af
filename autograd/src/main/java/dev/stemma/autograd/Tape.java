package dev.stemma.autograd;

import dev.stemma.tensor.ElementType;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Backend;
import dev.stemma.tensor.spi.Binary;
import dev.stemma.tensor.spi.Unary;
import dev.stemma.tensor.spi.View;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The backward closures of one step, in the order of their forward operations. */
final class Tape {
  private record Entry(Tensor output, Consumer<Tensor> backward, @Nullable Consumer<View> ofView) {}

  private final Scope scope;
  private final boolean records;
  private final List<Entry> entries = new ArrayList<>();
  private final Set<Tensor> tracked = Collections.newSetFromMap(new IdentityHashMap<>());
  private final IdentityHashMap<Tensor, Tensor> gradients = new IdentityHashMap<>();
  private final List<Tensor> newGradients = new ArrayList<>();
  private final List<Tensor> watchedGradients = new ArrayList<>();
  private final IdentityHashMap<Tensor, Runnable> listeners = new IdentityHashMap<>();

  /** For each of those, the first entry that may add to it. */
  private final List<Integer> watchedFrom = new ArrayList<>();

  private boolean spent;
  private boolean handedOver;

  /** The entry that runs after the one at hand. */
  private @Nullable Entry next;

  Tape(Scope scope, boolean records) {
    this.records = records;
    this.scope = scope;
  }

  void watch(Tensor value, Tensor gradient) {
    if (!tracked.add(value) && !gradient.equals(gradients.get(value))) {
      throw new IllegalArgumentException(
          value + " has a gradient already: it is watched, or computed from a tensor that is");
    }
    if (gradients.put(value, gradient) == null) {
      watchedGradients.add(gradient);
      watchedFrom.add(entries.size());
    }
  }

  /** Whether any of these was computed from a watched tensor. */
  boolean tracks(@Nullable Tensor... tensors) {
    boolean any = false;
    for (Tensor x : tensors) {
      any |= records && x != null && (tracked.contains(x) || (!spent && adopt(x)));
    }
    return any;
  }

  /** Starts to track a tensor that asks for a gradient, or that is a region of a tracked one. */
  private boolean adopt(Tensor x) {
    Tensor gradient = x.requiredGradient();
    Tensor base = x.base();
    if (gradient != null) {
      watch(x, gradient);
    } else if (base != null) {
      Consumer<Tensor> backward =
          dX -> {
            long first = (x.address() - base.address()) / x.type().bytes();
            Tensor sum = gradient(base).region(first, x.shape());
            Backend.of(scope.device()).binary(Binary.ADD, sum, dX, sum);
          };
      record(x, backward, base);
    }
    return tracked.contains(x);
  }

  /** Another training step would take this one's result for a constant, and lose its gradient. */
  private @Nullable Tensor refuseElsewhere() {
    if (!spent) {
      throw new IllegalArgumentException(
          "A tensor of one training step was used in another, which its gradient cannot leave. Use"
              + " one step for both, or pass `detached()`.");
    }
    return null;
  }

  /**
   * Notes how to pass the gradient of {@code output} on to the inputs, and returns the output. The
   * closure may overwrite the gradient that it is given, and keep it only by {@link #handOver}.
   */
  Tensor record(Tensor output, Consumer<Tensor> backward, @Nullable Tensor... inputs) {
    if (!spent && tracks(inputs)) { // Operations inside a closure are not recorded.
      tracked.add(output);
      if (output.base() == null) {
        output.requireGradient(this::refuseElsewhere);
      }
      entries.add(new Entry(output, backward, null));
    }
    return output;
  }

  /** As {@link #record}, for a closure that also takes a gradient whose elements are repeated. */
  Tensor recordOnView(Tensor output, Consumer<View> backward, Tensor... inputs) {
    record(output, dY -> backward.accept(View.of(dY, output.shape())), inputs);
    if (!entries.isEmpty() && entries.getLast().output.equals(output)) {
      entries.add(new Entry(output, entries.removeLast().backward, backward));
    }
    return output;
  }

  /**
   * Runs the closure of x at once on a view, if that is all of its gradient and the closure takes
   * one. The gradient of a sum then need not be written out for each of its terms.
   */
  boolean passesOn(Tensor x, View dX) {
    Consumer<View> closure = next != null && next.output.equals(x) ? next.ofView : null;
    if (closure == null || hasGradient(x)) {
      return false;
    }
    closure.accept(dX.expand(x.shape()));
    return true;
  }

  void backward(Tensor loss, Consumer<List<Tensor>> unfinished) {
    if (spent) {
      throw new IllegalStateException("This step has already run backward");
    }
    if (!tracks(loss)) {
      throw new IllegalArgumentException(
          records
              ? "The loss depends on no watched tensor, and on no parameter that is not frozen"
              : "An inference step has no gradients. Compute the loss in `Step.training`");
    }
    spent = true;
    accumulate(loss, scope.filled(1, loss.shape()));
    int open = watchedFrom.size();
    for (int e = entries.size() - 1; e >= 0; e--) {
      int before = open;
      while (open > 0 && watchedFrom.get(open - 1) > e) {
        open--;
      }
      if (open < before) {
        unfinished.accept(Collections.unmodifiableList(watchedGradients.subList(0, open)));
      }
      next = e > 0 ? entries.get(e - 1) : null;
      Entry entry = entries.get(e);
      Tensor gradient = gradients.remove(entry.output);
      if (gradient != null) {
        long mark = scope.mark();
        newGradients.clear();
        handedOver = false;
        entry.backward.accept(gradient);
        scope.releaseSince(mark, newGradients);
        if (!handedOver) {
          scope.release(gradient);
        }
      }
    }
  }

  /** Adds a tensor that the closure made to the gradient of x. The first one is simply kept. */
  void accumulate(Tensor x, Tensor dX) {
    if (hasGradient(x)) {
      Tensor sum = gradientInAnyType(x);
      Backend.of(scope.device()).binary(Binary.ADD, sum, dX, sum);
    } else if (tracks(x)) {
      gradients.put(x, dX);
      newGradients.add(dX);
    }
  }

  /** A kernel that can write a gradient, or add to one. */
  interface Kernel {
    void into(Tensor dX, boolean add);
  }

  /**
   * Has it add to the gradient of x, or write the first one, with no temporary between.
   *
   * @param type F32, or that of x if the kernel takes either
   */
  void addTo(Tensor x, ElementType type, Kernel kernel) {
    if (hasGradient(x)) {
      Tensor sum = type == ElementType.F32 ? gradient(x) : gradientInAnyType(x);
      kernel.into(sum.region(0, x.shape()), true);
    } else if (tracks(x)) {
      Tensor dX = scope.allocate(type, x.shape());
      kernel.into(dX, false);
      accumulate(x, dX);
    }
  }

  /** As {@link #accumulate}, for the gradient that the closure was given and is done with. */
  void handOver(Tensor x, Tensor dY) {
    handedOver = !hasGradient(x) && tracks(x);
    accumulate(x, dY.region(0, x.shape()));
  }

  /** As {@link #accumulate}, for as many elements that are still someone else's. */
  void addCopy(Tensor x, Tensor dX) {
    Tensor part = dX.region(0, x.shape());
    if (!hasGradient(x) && tracks(x)) {
      part = scope.empty(x.shape());
      Backend.of(scope.device()).unary(Unary.IDENTITY, dX, part);
    }
    accumulate(x, part);
  }

  void onGradient(Tensor x, Runnable listener) {
    listeners.put(x, listener);
  }

  boolean hasGradient(Tensor x) {
    return gradients.containsKey(x);
  }

  /** The gradient of x so far, in fp32, for a kernel to add to. */
  Tensor gradient(Tensor x) {
    Tensor gradient = gradientInAnyType(x);
    if (gradient.type() == ElementType.BF16) {
      addCopy(x, Objects.requireNonNull(gradients.remove(x)));
    }
    return gradientInAnyType(x);
  }

  /** An F32 tensor has an F32 gradient. That of a BF16 tensor may have either type. */
  Tensor gradientInAnyType(Tensor x) {
    listeners.getOrDefault(x, () -> {}).run();
    Tensor gradient = gradients.get(x);
    if (gradient == null) {
      gradient = scope.allocate(x.type(), x.shape());
      Backend.of(scope.device()).fill(gradient, 0);
      accumulate(x, gradient);
    }
    return gradient;
  }
}
