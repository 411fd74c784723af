package dev.stemma.nn;

import dev.stemma.autograd.PackedWeight;
import dev.stemma.nn.Parameter.Part;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions.Precision;
import dev.stemma.tensor.ElementType;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.NamedTensors;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Backend;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A model's parameters by name, and the memory of their values and gradients. {@link
 * Layer#initialize} and {@link Layer#load} make one. Or add layers to its {@link #names}, and then
 * fill them all with {@link #load} or {@link #initialize}.
 */
public final class Parameters implements AutoCloseable {
  /** Kernels count a tensor's elements in an int. */
  private static final int MOST_ELEMENTS = Integer.MAX_VALUE - ParameterStorage.ALIGNMENT + 1;

  private final Scope scope;
  private final List<Parameter> declared = new ArrayList<>();
  private final Set<String> declaredNames = new HashSet<>();

  /** The further names of shared parameters, which a checkpoint may hold in place of the first. */
  private final Map<List<String>, Parameter> aliases = new LinkedHashMap<>();

  private Scope gradientScope;
  private volatile @Nullable List<FlatRun> runs;
  private boolean filled;
  private boolean closed;
  private volatile boolean frozen;
  private @Nullable Function<String, Precision> arithmetic;

  int longestBuffer = MOST_ELEMENTS;

  /** The adapters that are attached to this model. */
  final List<Lora> adapters = new ArrayList<>();

  /** The model, if these are its adapters. */
  @Nullable Parameters adapted;

  /** What keeps these equal to their copies in other processes, if there are any. */
  @Nullable DataParallel replicas;

  /** An empty set, which holds no memory until it is filled. */
  public Parameters(Device device) {
    this.scope = device.lastingScope();
    this.gradientScope = device.lastingScope();
  }

  /** Where layers declare their parameters. */
  public Names names() {
    return new Names(this, List.of(""));
  }

  /**
   * The parameter of this name, to share it or to compute with it.
   *
   * @throws IllegalArgumentException if there is none, or it is stacked with others
   */
  public Parameter get(String name) {
    Parameter parameter = aliases.get(List.of(name));
    if (parameter == null) {
      parameter = matching(name::equals).getFirst().parameter();
    }
    if (parameter.parts.size() > 1) {
      throw new IllegalArgumentException(name + " is only a part of a stacked parameter");
    }
    return parameter;
  }

  /** Gives every parameter fresh values. */
  public void initialize(long seed) {
    requireFillable();
    RandomGenerator random = new SplittableRandom(seed);
    parts().forEach(part -> toFill(part, ElementType.F32).set(sample(part, random)));
    parts().forEach(part -> part.isNew = false);
    filled = true;
  }

  /** Reads every parameter from a checkpoint that holds these and no others. */
  public void load(NamedTensors source) {
    load(source, _ -> false);
  }

  /**
   * Reads every parameter from a checkpoint.
   *
   * @param mayBeUnused which other names the checkpoint may hold
   * @throws InvalidInputException listing missing, misshapen and unused weights together
   */
  public void load(NamedTensors source, Predicate<String> mayBeUnused) {
    load(source, mayBeUnused, _ -> false, 0);
  }

  /**
   * Reads a checkpoint that may lack some parameters, such as those of a new head. They are
   * initialised from the seed, and {@link Lora#attach} leaves them trainable.
   *
   * @throws InvalidInputException listing missing, misshapen and unused weights together
   */
  public void load(
      NamedTensors source,
      Predicate<String> mayBeUnused,
      Predicate<String> mayBeMissing,
      long seed) {
    SavedWeights saved = new SavedWeights(source, sharedNames(), device());
    saved.requireFit(parts(), mayBeUnused, mayBeMissing);
    requireFillable();
    RandomGenerator random = new SplittableRandom(seed);
    for (Part part : parts()) {
      Tensor into = toFill(part, saved.typeOf(part.parameter()));
      if (mayBeMissing.test(part.name)) { // Drawn in any case, so that none depends on another.
        into.set(sample(part, random));
      }
      part.isNew = !saved.has(part.name);
      if (!part.isNew) {
        saved.read(part.name, into);
      }
    }
    filled = true;
  }

  /** The values by name, as {@code state_dict} gives them. They hold nothing of a {@link Lora}. */
  public Map<String, Tensor> valuesByName() {
    return byName(_ -> true, Part::value);
  }

  /**
   * The values to save: with them the model computes what it does now, since any {@link Lora} is
   * added in. The model does not change, and whatever has to be computed lies in the scope.
   */
  public Map<String, Tensor> mergedValuesByName(Scope temporary) {
    Map<String, Tensor> values = new LinkedHashMap<>();
    for (Parameter parameter : declared) {
      Tensor whole = parameter.storage().floatsIn(temporary);
      parameter.parts.forEach(part -> values.put(part.name, part.of(whole)));
    }
    adapters.forEach(lora -> lora.addTo(values, temporary));
    return values;
  }

  /** The gradients by name, of all that is not frozen. */
  public Map<String, Tensor> gradientsByName() {
    requireNotFrozen();
    declared.forEach(Parameter::lendGradient);
    return byName(part -> part.trainable, Part::gradient);
  }

  /**
   * The sets that an optimiser moves when it is given this one. This one is the first. A model
   * brings its adapters, and adapters bring their model if it has a new head to train.
   */
  public List<Parameters> trainedSets() {
    Stream<Parameters> model =
        Stream.ofNullable(adapted)
            .filter(set -> set.parts().stream().anyMatch(part -> part.isNew && part.trainable));
    return Stream.of(Stream.of(this), adapters.stream().map(Lora::parameters), model)
        .flatMap(sets -> sets)
        .toList();
  }

  /**
   * Makes constants of the parameters with these names: they get no gradient, and no optimiser
   * moves them. Gradients so far are dropped, so build optimisers afterwards.
   *
   * @throws IllegalArgumentException if no name matches
   */
  public void freezeByName(Predicate<String> names) {
    setTrainable(matching(names), false);
  }

  /** Undoes {@link #freezeByName} for these names, on the same terms. */
  public void unfreezeByName(Predicate<String> names) {
    requireNotFrozen();
    setTrainable(matching(names), true);
  }

  /** The names that layers have declared so far. */
  public List<String> declaredNames() {
    return parts().stream().map(part -> part.name).toList();
  }

  /** The number of values in all parameters. */
  public long count() {
    return declared.stream().mapToLong(Parameter::size).sum();
  }

  /**
   * Freezes all parameters for good, so that layers may pack them for inference. A write to one
   * then throws.
   */
  public void freeze() {
    frozen = true;
    setTrainable(parts(), false);
    declared.forEach(parameter -> parameter.storage().makeReadOnly());
  }

  /**
   * As {@link #freeze()}, with each linear layer's arithmetic chosen by the name of its weight.
   * {@code AUTO} is the faster of bf16 and fp32.
   */
  public void freeze(Function<String, Precision> arithmetic) {
    this.arithmetic = arithmetic;
    freeze();
  }

  /** Frees the values and the gradients. */
  @Override
  public void close() {
    closed = true;
    declared.forEach(parameter -> parameter.storage().close());
    scope.close();
    gradientScope.close();
  }

  void add(List<String> names, Parameter parameter) {
    if (parameter.isIn(this)) {
      alias(names, parameter);
      return;
    }
    if (filled) {
      throw new IllegalStateException("Declare " + names.getFirst() + " before filling parameters");
    }
    for (String name : names) {
      if (!declaredNames.add(name)) {
        throw new IllegalArgumentException(name + " is declared twice");
      }
    }
    parameter.bind(this, names);
    declared.add(parameter);
  }

  void alias(List<String> names, Parameter parameter) {
    aliases.put(names, parameter);
  }

  PackedWeight pack(String name, Tensor weight) {
    if (arithmetic == null) {
      return new PackedWeight(scope, weight);
    }
    return new PackedWeight(scope, weight, arithmetic.apply(name));
  }

  void locked(Runnable work) {
    Backend.of(device()).lock().atOnce(work);
  }

  boolean isFrozen() {
    return frozen;
  }

  Device device() {
    return scope.device();
  }

  Scope scope() {
    return scope;
  }

  List<Parameter> declared() {
    return declared;
  }

  List<Part> parts() {
    return declared.stream().flatMap(parameter -> parameter.parts.stream()).toList();
  }

  /** The parts with these names, of which there must be one. */
  List<Part> matching(Predicate<String> names) {
    List<Part> found = parts().stream().filter(part -> names.test(part.name)).toList();
    if (found.isEmpty() && !declared.isEmpty()) {
      throw new IllegalArgumentException(
          "No parameter has such a name. One that exists is " + parts().getLast().name);
    }
    return found;
  }

  /** All that is trainable, with its gradients. It is a new list whenever that has changed. */
  List<FlatRun> runs() {
    requireNotFrozen();
    requireFilled();
    if (runs == null) {
      locked(this::layOutGradients);
    }
    return Objects.requireNonNull(runs);
  }

  private void layOutGradients() {
    if (runs == null) {
      Comparator<Part> byKind = Comparator.comparing(part -> part.parameter().kind);
      runs = FlatRun.layOut(parts().stream().sorted(byKind).toList(), gradientScope);
    }
  }

  void setTrainable(List<Part> parts, boolean trainable) {
    parts.forEach(part -> part.trainable = trainable);
    declared.forEach(Parameter::forgetGradient);
    runs = null;
    gradientScope.close();
    gradientScope = device().lastingScope();
  }

  void requireFilled() {
    if (!filled) {
      throw new IllegalStateException("Load or initialize the parameters before using them");
    }
  }

  void requireNotFrozen() {
    if (frozen) {
      throw new IllegalStateException("These parameters are frozen");
    }
  }

  private void requireFillable() {
    if (closed) {
      throw new IllegalStateException("These parameters are closed. Construct a new model to fill");
    }
    requireNotFrozen();
    for (Parameter parameter : declared) {
      if (parameter.size() > MOST_ELEMENTS) {
        throw new InvalidInputException(
            "%s has %d elements, and one tensor must have under 2^31. Split it."
                .formatted(parameter.parts.getFirst().name, parameter.size()));
      }
    }
  }

  private static Tensor toFill(Part part, ElementType type) {
    return part.of(part.parameter().storage().toFill(type));
  }

  private static float[] sample(Part part, RandomGenerator random) {
    int[] shape = part.parameter().partShape();
    int columns = shape.length == 0 ? 1 : shape[shape.length - 1];
    return part.parameter().initializer.sample((int) (part.size() / columns), columns, random);
  }

  /** From each further name of a shared parameter to its first. */
  private Map<String, String> sharedNames() {
    Map<String, String> first = new LinkedHashMap<>();
    aliases.forEach(
        (names, parameter) -> {
          for (int i = 0; i < names.size() && parameter.isIn(this); i++) {
            first.put(names.get(i), parameter.parts.get(i).name);
          }
        });
    return first;
  }

  private Map<String, Tensor> byName(Predicate<Part> wanted, Function<Part, Tensor> tensor) {
    Map<String, Tensor> tensors = new LinkedHashMap<>();
    parts().stream().filter(wanted).forEach(part -> tensors.put(part.name, tensor.apply(part)));
    return tensors;
  }
}
