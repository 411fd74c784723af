package dev.stemma.nn;

import dev.stemma.autograd.PackedWeight;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions.Precision;
import dev.stemma.tensor.ElementType;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.NamedTensors;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Backend;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * A model's parameters, in one flat buffer, and their gradients in another. Layers first declare
 * theirs through {@link #names}; then {@link #load} or {@link #initialize} fills them all.
 */
public final class Parameters implements AutoCloseable {
  private static final int ALIGNMENT = 64;
  private static final int MOST_PROBLEMS_SHOWN = 8;

  private final Scope scope;
  private final List<Parameter> declared = new ArrayList<>();
  private final Map<String, Parameter.Part> partsByName = new HashMap<>();

  /** The further names of shared parameters, which a checkpoint may hold in place of the first. */
  private final Map<List<String>, Parameter> aliases = new LinkedHashMap<>();

  private @Nullable Tensor values;
  private Scope gradientScope;
  private @Nullable Tensor gradients;
  private boolean frozen;

  /** Whether a quantised checkpoint has been read, and perhaps not yet expanded. */
  private boolean quantized;

  private @Nullable Function<String, Precision> arithmetic;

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
    requireNotFrozen();
    allocateValues();
    RandomGenerator random = new SplittableRandom(seed);
    for (Parameter.Part part : parts()) {
      Tensor value = part.value();
      value.set(part.parameter().initializer.sample(value.rows(), value.columns(), random));
    }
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
  public void load(NamedTensors checkpoint, Predicate<String> mayBeUnused) {
    NamedTensors source = new SharedNames(checkpoint, sharedNames(), device());
    List<String> missing = new ArrayList<>();
    List<String> misshapen = new ArrayList<>();
    for (Parameter parameter : declared) {
      String expected = Arrays.toString(parameter.partShape());
      for (String name : parameter.parts.stream().map(part -> part.name).toList()) {
        if (!source.names().contains(name)) {
          missing.add(name);
        } else if (!Arrays.equals(source.shape(name), parameter.partShape())) {
          misshapen.add(name + " is " + Arrays.toString(source.shape(name)) + ", not " + expected);
        }
      }
    }
    List<String> unused =
        source.names().stream()
            .filter(name -> !partsByName.containsKey(name) && !mayBeUnused.test(name))
            .toList();
    String problems =
        listed("missing", missing) + listed("misshapen", misshapen) + listed("unused", unused);
    if (!problems.isEmpty()) {
      throw new InvalidInputException(
          source.origin()
              + ": the weights do not fit the model. Check that they belong with its configuration."
              + problems);
    }
    requireNotFrozen();
    if (values == null
        && !quantized
        && Backend.of(device()).hasInt8()
        && partsByName.keySet().stream().anyMatch(name -> source.type(name) == ElementType.I8)) {
      declared.forEach(parameter -> parameter.loadStored(source, scope));
      quantized = true;
      return;
    }
    allocateValues();
    valuesByName().forEach(source::read);
  }

  /** The values by name, as a checkpoint holds them. */
  public Map<String, Tensor> valuesByName() {
    return byName(_ -> true, Parameter.Part::value);
  }

  /** The gradients by name, of all that is not frozen. */
  public Map<String, Tensor> gradientsByName() {
    requireNotFrozen();
    declared.forEach(parameter -> parameter.isShared = true);
    return byName(part -> part.trainable, Parameter.Part::gradient);
  }

  /**
   * Makes constants of the parameters with these names: they get no gradient, and no optimiser
   * moves them. Gradients so far are dropped, so build optimisers afterwards.
   *
   * @throws IllegalArgumentException if no name matches
   */
  public void freezeByName(Predicate<String> names) {
    setTrainable(names, false);
  }

  /** Undoes {@link #freezeByName} for these names, on the same terms. */
  public void unfreezeByName(Predicate<String> names) {
    requireNotFrozen();
    setTrainable(names, true);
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
    parts().forEach(part -> part.trainable = false);
    if (values != null) {
      values.makeReadOnly();
    }
  }

  /**
   * As {@link #freeze()}, with each linear layer's arithmetic chosen by the name of its weight.
   * {@code AUTO} is the faster of bf16 and fp32.
   */
  public void freeze(Function<String, Precision> arithmetic) {
    freeze();
    this.arithmetic = arithmetic;
  }

  /** Frees the values and the gradients. */
  @Override
  public void close() {
    scope.close();
    gradientScope.close();
  }

  void add(List<String> names, Parameter parameter) {
    if (parameter.isIn(this)) {
      alias(names, parameter);
      return;
    }
    if (values != null || quantized) {
      throw new IllegalStateException("Declare " + names.getFirst() + " before filling parameters");
    }
    for (String name : names) {
      if (partsByName.containsKey(name) || names.indexOf(name) != names.lastIndexOf(name)) {
        throw new IllegalArgumentException(name + " is declared twice");
      }
    }
    parameter.bind(this, names);
    parameter.parts.forEach(part -> partsByName.put(part.name, part));
    declared.add(parameter);
  }

  void alias(List<String> names, Parameter parameter) {
    aliases.put(names, parameter);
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

  PackedWeight pack(String name, Tensor weight) {
    if (arithmetic == null) {
      return new PackedWeight(scope, weight);
    }
    return new PackedWeight(scope, weight, arithmetic.apply(name));
  }

  boolean isFrozen() {
    return frozen;
  }

  Device device() {
    return scope.device();
  }

  List<Parameter.Part> parts() {
    return declared.stream().flatMap(parameter -> parameter.parts.stream()).toList();
  }

  /** In the order of the flat buffers. */
  List<Parameter> laidOut() {
    return declared.stream().sorted(Comparator.comparing(parameter -> parameter.kind)).toList();
  }

  /** The parts with these names, of which there must be one. */
  List<Parameter.Part> matching(Predicate<String> names) {
    List<Parameter.Part> found = parts().stream().filter(part -> names.test(part.name)).toList();
    if (found.isEmpty() && !declared.isEmpty()) {
      throw new IllegalArgumentException(
          "No parameter has such a name. One that exists is " + parts().getLast().name);
    }
    return found;
  }

  Scope scope() {
    return scope;
  }

  Tensor values() {
    if (quantized) {
      allocateValues();
    }
    if (values == null) {
      throw new IllegalStateException("Load or initialize the parameters before using them");
    }
    return values;
  }

  /** Laid out as the values are, less the frozen ones. */
  Tensor gradients() {
    requireNotFrozen();
    if (gradients == null) {
      long size = values().size(); // This sets the offsets.
      long leftOut = 0;
      for (Parameter parameter : laidOut()) {
        for (Parameter.Part part : parameter.parts) {
          part.gradientOffset = part.offset() - leftOut;
          leftOut += part.trainable ? 0 : part.size() / ALIGNMENT * ALIGNMENT;
        }
      }
      gradients = gradientScope.filled(0, (int) (size - leftOut));
    }
    return gradients;
  }

  private void setTrainable(Predicate<String> names, boolean trainable) {
    matching(names).forEach(part -> part.trainable = trainable);
    declared.forEach(Parameter::forgetGradient);
    gradients = null;
    gradientScope.close();
    gradientScope = device().lastingScope();
  }

  private Map<String, Tensor> byName(
      Predicate<Parameter.Part> wanted, Function<Parameter.Part, Tensor> tensor) {
    Map<String, Tensor> tensors = new LinkedHashMap<>();
    parts().stream().filter(wanted).forEach(part -> tensors.put(part.name, tensor.apply(part)));
    return tensors;
  }

  private void allocateValues() {
    if (values == null) {
      long elements = 0;
      for (Parameter parameter : laidOut()) {
        parameter.firstElement = elements;
        elements += Math.ceilDiv(parameter.size(), ALIGNMENT) * ALIGNMENT;
      }
      if (elements > Integer.MAX_VALUE) {
        throw new InvalidInputException(
            "The model has " + elements + " parameters, and the limit is 2^31. Use a smaller one.");
      }
      Tensor flat = scope.filled(0, (int) elements);
      declared.forEach(parameter -> parameter.expandInto(flat));
      if (frozen) {
        flat.makeReadOnly();
      }
      values = flat;
    }
  }

  void requireNotFrozen() {
    if (frozen) {
      throw new IllegalStateException("These parameters are frozen");
    }
  }

  private static String listed(String heading, List<String> items) {
    if (items.isEmpty()) {
      return "";
    }
    int shown = Math.min(items.size(), MOST_PROBLEMS_SHOWN);
    String more = shown < items.size() ? "; and " + (items.size() - shown) + " more" : "";
    return "\n  " + heading + ": " + String.join("; ", items.subList(0, shown)) + more;
  }
}
