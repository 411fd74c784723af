package dev.stemma.nn;

import dev.stemma.autograd.PackedWeight;
import dev.stemma.autograd.Shapes;
import dev.stemma.autograd.Step;
import dev.stemma.autograd.Var;
import dev.stemma.tensor.ElementType;
import dev.stemma.tensor.NamedTensors;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Backend;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A tensor that training changes: a part of its {@link Parameters}' flat buffers. */
public final class Parameter {
  /** How the optimiser treats a parameter. Each kind lies together in the flat buffers. */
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
    long gradientOffset;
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

    long offset() {
      return firstElement + index * size();
    }

    Tensor value() {
      if (value == null) {
        value = owner().values().region(offset(), shape);
      }
      return value;
    }

    Tensor gradient() {
      if (gradient == null) {
        Tensor flat = owner().gradients(); // This sets the offset.
        gradient = flat.region(gradientOffset, shape);
      }
      return gradient;
    }
  }

  final List<Part> parts = new ArrayList<>();
  final Kind kind;
  final Initializer initializer;

  private final String ownName;
  private @Nullable Parameters owner;

  /** The rows of a table that lookups have used since the last update. */
  final BitSet touchedRows = new BitSet();

  /** Whether a gradient may have come by another way than a lookup. */
  boolean isShared;

  /** Whether a {@link Linear} declared this as its weight. */
  boolean isLinear;

  /** What a {@link Lora} adds to that layer's output, given its input. */
  @Nullable UnaryOperator<Var> adapter;

  private final int[] shape;
  long firstElement;
  private @Nullable Tensor value;
  private @Nullable Tensor gradient;
  private @Nullable PackedWeight packed;

  /** As a quantised checkpoint has it, until the flat buffer is needed. */
  private @Nullable Tensor stored;

  Parameter(String ownName, Kind kind, Initializer initializer, int... shape) {
    if (shape.length == 0 || Arrays.stream(shape).anyMatch(extent -> extent < 1)) {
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

  /**
   * The value as a tensor of a step. Unless it is frozen, training adds to its {@link #gradient}.
   */
  public Tensor in(Step step) {
    isShared |= step.isTraining();
    return watched(step);
  }

  /** The value, which no tape sees. To compute with it, use {@link #in}. */
  public Tensor value() {
    if (value == null && stored != null && owner().isFrozen()) {
      value =
          stored.type() == ElementType.F32
              ? stored
              : expand(stored, owner().scope().empty(stackedShape()));
      value.makeReadOnly();
    } else if (value == null) {
      value = owner().values().region(firstElement, stackedShape());
    }
    return value;
  }

  /** The sum of the backward passes since the optimiser's last update. */
  public Tensor gradient() {
    isShared = true;
    return wholeGradient();
  }

  /** With several names, it is that many tensors of a checkpoint, one below the other. */
  void bind(Parameters set, List<String> names) {
    if (owner != null) {
      throw new IllegalArgumentException(
          names.getFirst()
              + " is a part of another model, as "
              + parts.getFirst().name
              + ". Use it without adding it, and train both sets of parameters");
    }
    owner = set;
    names.forEach(name -> parts.add(new Part(name, parts.size())));
  }

  boolean isIn(Parameters set) {
    return set.equals(owner);
  }

  Parameters owner() {
    if (owner == null) {
      throw new IllegalStateException(
          "The parameter "
              + ownName
              + " "
              + Arrays.toString(shape)
              + " has no values. Pass its layer to `add`, and initialize or load the model");
    }
    return owner;
  }

  Tensor watched(Step step) {
    if (!step.isTraining() || parts.stream().noneMatch(part -> part.trainable)) {
      return value();
    }
    if (parts.stream().allMatch(part -> part.trainable)) {
      step.watch(value(), wholeGradient());
      return value();
    }
    parts.stream()
        .filter(part -> part.trainable)
        .forEach(part -> step.watch(part.value(), part.gradient()));
    return Shapes.concatenate(step, parts.stream().map(Part::value).toList(), 0);
  }

  private Tensor wholeGradient() {
    for (Part part : parts) {
      if (!part.trainable) {
        throw new IllegalStateException(part.name + " is frozen, and has no gradient");
      }
    }
    if (gradient == null) {
      Tensor flat = owner().gradients(); // This sets the offset.
      gradient = flat.region(parts.getFirst().gradientOffset, stackedShape());
    }
    return gradient;
  }

  void forgetGradient() {
    gradient = null;
    parts.forEach(part -> part.gradient = null);
    touchedRows.clear();
  }

  /** The value, in 8 bits if it was loaded so. */
  Tensor asStored() {
    return stored == null ? value() : stored;
  }

  void loadStored(NamedTensors source, Scope scope) {
    boolean narrow = parts.stream().allMatch(part -> source.type(part.name) == ElementType.I8);
    stored = scope.allocate(narrow ? ElementType.I8 : ElementType.F32, stackedShape());
    for (Part part : parts) {
      source.read(part.name, stored.region(part.index * part.size(), shape));
    }
  }

  /** Moves what was loaded to its place in the flat buffer. */
  void expandInto(Tensor flat) {
    if (stored != null) {
      expand(stored, flat.region(firstElement, stackedShape()));
      stored = null;
    }
  }

  private static Tensor expand(Tensor from, Tensor to) {
    if (from.type() == ElementType.I8) {
      Backend.of(to.device()).dequantize(from, null, to);
    } else {
      to.copyFrom(from);
    }
    return to;
  }

  /** The packed value if the parameters are frozen. */
  @Nullable PackedWeight packed() {
    if (packed == null && owner().isFrozen()) {
      packed = owner().pack(parts.getFirst().name, asStored());
    }
    return packed;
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
    stacked[0] *= Math.max(1, parts.size());
    return stacked;
  }
}
