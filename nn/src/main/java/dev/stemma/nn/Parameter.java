package dev.stemma.nn;

import dev.stemma.autograd.PackedWeight;
import dev.stemma.autograd.Step;
import dev.stemma.tensor.Tensor;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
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

  final List<String> names;
  final Kind kind;
  final Initializer initializer;
  final BitSet touchedRows = new BitSet();
  private final Parameters owner;
  private final int[] shape;
  long firstCell;
  private @Nullable Tensor value;
  private @Nullable Tensor gradient;
  private @Nullable PackedWeight packed;

  /** With several names, it is that many tensors of a checkpoint, one below the other. */
  Parameter(Parameters owner, List<String> names, Kind kind, Initializer initializer, int[] shape) {
    this.owner = owner;
    this.names = names;
    this.kind = kind;
    this.initializer = initializer;
    this.shape = shape.clone();
  }

  /** The value, for use in a step. A training step adds its gradient to {@link #gradient}. */
  public Tensor in(Step step) {
    if (step.isTraining()) {
      step.watch(value(), gradient());
    }
    return value();
  }

  /** The value, which no tape sees. To compute with it, use {@link #in}. */
  public Tensor value() {
    if (value == null) {
      value = within(owner.values());
    }
    return value;
  }

  /** The sum of the backward passes since the optimiser's last update. */
  public Tensor gradient() {
    if (gradient == null) {
      gradient = within(owner.gradients());
    }
    return gradient;
  }

  /** The packed value if the parameters are frozen. */
  @Nullable PackedWeight packed() {
    if (packed == null && owner.isFrozen()) {
      packed = owner.pack(names.getFirst(), value());
    }
    return packed;
  }

  long size() {
    return Arrays.stream(shape).asLongStream().reduce(names.size(), Math::multiplyExact);
  }

  /** The shape under each name. */
  int[] partShape() {
    return shape.clone();
  }

  /** This parameter's cells of a flat buffer. */
  Tensor within(Tensor flat) {
    int[] stacked = shape.clone();
    stacked[0] *= names.size();
    return flat.view(firstCell, stacked);
  }

  /** This parameter's cells of a flat buffer, name by name. */
  Map<String, Tensor> partsWithin(Tensor flat) {
    Map<String, Tensor> parts = new LinkedHashMap<>();
    for (String name : names) {
      parts.put(name, flat.view(firstCell + parts.size() * (size() / names.size()), shape));
    }
    return parts;
  }
}
