package dev.stemma.nn;

import dev.stemma.autograd.PackedWeight;
import dev.stemma.autograd.Shapes;
import dev.stemma.autograd.Step;
import dev.stemma.autograd.Var;
import dev.stemma.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A tensor that training changes, as {@code nn.Parameter} is. A {@link Layer} declares it. */
public final class Parameter {
  /** How the optimiser treats a parameter. */
  enum Kind {
    /** Decays. */
    WEIGHT,
    /** A bias or a norm's gain, which does not decay. */
    BIAS,
    /** Decays, and a step touches only a few of its rows. */
    TABLE
  }

  /** One tensor of a checkpoint: the whole parameter, or one of those that are stacked in it. */
  final class Part {
    final String name;
    private final int index;
    boolean trainable = true;

    /** Whether it was initialised because a checkpoint lacked it, as a new head is. */
    boolean isNew;

    @Nullable FlatRun run;
    private @Nullable Tensor value;
    private @Nullable Tensor gradient;

    private Part(String name, int index) {
      this.name = name;
      this.index = index;
    }

    Parameter parameter() {
      return Parameter.this;
    }

    long size() {
      return Parameter.this.size() / parts.size();
    }

    /** Where it begins in the buffer that holds its fp32 values. */
    long offset() {
      return storage().firstElement() + index * size();
    }

    /** This part of a tensor that is shaped as the whole parameter. */
    Tensor of(Tensor whole) {
      return whole.region(index * size(), shape);
    }

    Tensor value() {
      if (parts.size() == 1) {
        return Parameter.this.value();
      }
      if (value == null) {
        value = of(Parameter.this.value()).detached();
        value.requireGradient(() -> trainable ? lent(gradient()) : null);
      }
      return value;
    }

    Tensor gradient() {
      if (gradient == null) {
        gradient = parts.size() == 1 ? wholeGradient() : gradientsFromHere(shape);
      }
      return gradient;
    }

    Tensor gradientsFromHere(int... extents) {
      owner().runs(); // This lays the gradients out.
      return Objects.requireNonNull(run).gradientsFrom(this, extents);
    }
  }

  final List<Part> parts = new ArrayList<>();
  final Kind kind;
  final Initializer initializer;

  /** The rows of a table that lookups have used since the last update. */
  final BitSet touchedRows = new BitSet();

  /** Whether a backward pass has added to the gradient since the last update. */
  boolean isReached;

  /** Whether the gradient was handed out, so that anyone may have written to it. */
  boolean isGradientLent;

  /** Whether a table's gradient may have come by another way than a lookup. */
  boolean isShared;

  /** Whether a {@link Linear} declared this as its weight. */
  boolean isLinear;

  /** What a {@link Lora} adds to that layer's output, given its input. */
  @Nullable UnaryOperator<Var> adapter;

  private final String ownName;
  private final int[] shape;
  private @Nullable Parameters owner;
  private @Nullable ParameterStorage storage;
  private @Nullable Tensor gradient;

  Parameter(String ownName, Kind kind, Initializer initializer, int... shape) {
    if (Arrays.stream(shape).anyMatch(extent -> extent < 1)) {
      throw new IllegalArgumentException(
          ownName + " cannot have the shape " + Arrays.toString(shape));
    }
    this.ownName = ownName;
    this.kind = kind;
    this.initializer = initializer;
    this.shape = shape.clone();
  }

  /** The value, in the step of x. Unless it is frozen, training adds to its {@link #gradient}. */
  public Var in(Var x) {
    return x.with(in(x.step()));
  }

  /** The value as a tensor of a step. Unless it is frozen, training adds to its gradient. */
  public Tensor in(Step step) {
    isShared |= step.isTraining();
    return watched(step);
  }

  /** The value in fp32, to read or to write. In a training step it has its gradient too. */
  public Tensor value() {
    return storage().floats();
  }

  /** The sum of the backward passes since the optimiser's last update. */
  public Tensor gradient() {
    return lent(wholeGradient());
  }

  /** With several names, it is that many tensors of a checkpoint, one below the other. */
  void bind(Parameters set, List<String> names) {
    if (owner != null) {
      throw new IllegalArgumentException(
          "%s is a part of another model, as %s. Use it without adding it, and train both sets"
              .formatted(names.getFirst(), parts.getFirst().name));
    }
    owner = set;
    names.forEach(name -> parts.add(new Part(name, parts.size())));
    storage = new ParameterStorage(this);
  }

  boolean isIn(Parameters set) {
    return set.equals(owner);
  }

  Parameters owner() {
    if (owner == null) {
      throw new IllegalStateException(
          "The parameter %s %s has no values. Pass its layer to `add`, and initialize or load the model"
              .formatted(ownName, Arrays.toString(shape)));
    }
    return owner;
  }

  ParameterStorage storage() {
    owner();
    return Objects.requireNonNull(storage);
  }

  boolean isTrainable() {
    return parts.stream().anyMatch(part -> part.trainable);
  }

  Tensor watched(Step step) {
    Tensor value = value();
    if (!step.isTraining() || !isTrainable()) {
      return value;
    }
    if (parts.stream().allMatch(part -> part.trainable)) {
      step.watch(value, wholeGradient(), () -> isReached = true);
      return value;
    }
    parts.stream()
        .filter(part -> part.trainable)
        .forEach(part -> step.watch(part.value(), part.gradient(), () -> isReached = true));
    return Shapes.concatenate(step, parts.stream().map(Part::value).toList(), 0);
  }

  void lendGradient() {
    isShared = true;
    isGradientLent = true;
  }

  /**
   * For a training step that meets the value itself, as it does in a tie by {@code valuesByName}.
   */
  @Nullable Tensor gradientIfTrainable() {
    return isTrainable() ? gradient() : null;
  }

  private Tensor lent(Tensor ofPartOrWhole) {
    lendGradient();
    return ofPartOrWhole;
  }

  void forgetGradient() {
    gradient = null;
    parts.forEach(part -> part.gradient = null);
    forgetUse();
  }

  void forgetUse() {
    isReached = false;
    touchedRows.clear();
  }

  /** The packed value if the parameters are frozen. */
  @Nullable PackedWeight packed() {
    return owner().isFrozen() ? storage().packed() : null;
  }

  long size() {
    return Arrays.stream(shape).asLongStream().reduce(parts.size(), Math::multiplyExact);
  }

  /** The shape under each name. */
  int[] partShape() {
    return shape.clone();
  }

  int[] stackedShape() {
    int[] stacked = shape.clone();
    if (parts.size() > 1) {
      stacked[0] *= parts.size();
    }
    return stacked;
  }

  private Tensor wholeGradient() {
    for (Part part : parts) {
      if (!part.trainable) {
        throw new IllegalStateException(part.name + " is frozen, and has no gradient");
      }
    }
    if (gradient == null) {
      storage().floats();
      gradient = parts.getFirst().gradientsFromHere(stackedShape());
    }
    return gradient;
  }
}
