package dev.stemma.nn;

import dev.stemma.autograd.PackedWeight;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions.Precision;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.NamedTensors;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Autocast;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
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
  private final Set<String> declaredNames = new HashSet<>();
  private @Nullable Tensor values;
  private @Nullable Tensor gradients;
  private boolean frozen;
  private @Nullable Function<String, Precision> arithmetic;

  /** An empty set, which holds no memory until it is filled. */
  public Parameters(Device device) {
    this.scope = device.lastingScope();
  }

  /** Where layers declare their parameters. */
  public Names names() {
    return new Names(this, List.of(""));
  }

  /** Gives every parameter fresh values. */
  public void initialize(long seed) {
    Tensor flat = allocateValues();
    RandomGenerator random = new SplittableRandom(seed);
    for (Parameter parameter : declared) {
      for (Tensor part : parameter.partsWithin(flat).values()) {
        part.set(parameter.initializer.sample(part.rows(), part.columns(), random));
      }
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
  public void load(NamedTensors source, Predicate<String> mayBeUnused) {
    List<String> missing = new ArrayList<>();
    List<String> misshapen = new ArrayList<>();
    for (Parameter parameter : declared) {
      String expected = Arrays.toString(parameter.partShape());
      for (String name : parameter.names) {
        if (!source.names().contains(name)) {
          missing.add(name);
        } else if (!Arrays.equals(source.shape(name), parameter.partShape())) {
          misshapen.add(name + " is " + Arrays.toString(source.shape(name)) + ", not " + expected);
        }
      }
    }
    List<String> unused =
        source.names().stream()
            .filter(name -> !declaredNames.contains(name) && !mayBeUnused.test(name))
            .toList();
    String problems =
        listed("missing", missing) + listed("misshapen", misshapen) + listed("unused", unused);
    if (!problems.isEmpty()) {
      throw new InvalidInputException(
          source.origin()
              + ": the weights do not fit the model. Check that they belong with its configuration."
              + problems);
    }
    byName(allocateValues()).forEach(source::read);
  }

  /** The values by name, as a checkpoint holds them. */
  public Map<String, Tensor> valuesByName() {
    return byName(values());
  }

  /** The gradients by name. */
  public Map<String, Tensor> gradientsByName() {
    return byName(gradients());
  }

  /** The number of values in all parameters. */
  public long count() {
    return declared.stream().mapToLong(Parameter::size).sum();
  }

  /** Promises that the values stay as they are, so that layers may pack them for inference. */
  public void freeze() {
    frozen = true;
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
  }

  Parameter add(Parameter parameter) {
    if (values != null) {
      throw new IllegalStateException("Declare " + parameter.names + " before filling parameters");
    }
    for (String name : parameter.names) {
      if (!declaredNames.add(name)) {
        throw new IllegalArgumentException(name + " is declared twice");
      }
    }
    declared.add(parameter);
    return parameter;
  }

  PackedWeight pack(String name, Tensor weight) {
    if (arithmetic == null) {
      return new PackedWeight(scope, weight);
    }
    try (Autocast _ = Autocast.to(scope.device(), arithmetic.apply(name))) {
      return new PackedWeight(scope, weight);
    }
  }

  boolean isFrozen() {
    return frozen;
  }

  List<Parameter> ofKind(Parameter.Kind kind) {
    return declared.stream().filter(parameter -> parameter.kind == kind).toList();
  }

  Tensor values() {
    if (values == null) {
      throw new IllegalStateException("Load or initialize the parameters before using them");
    }
    return values;
  }

  Tensor gradients() {
    requireNotFrozen();
    if (gradients == null) {
      gradients = scope.filled(0, values().shape());
    }
    return gradients;
  }

  Map<String, Tensor> byName(Tensor flat) {
    Map<String, Tensor> tensors = new LinkedHashMap<>();
    declared.forEach(parameter -> tensors.putAll(parameter.partsWithin(flat)));
    return tensors;
  }

  private Tensor allocateValues() {
    requireNotFrozen();
    if (values == null) {
      long cells = 0;
      for (Parameter.Kind kind : Parameter.Kind.values()) {
        for (Parameter parameter : ofKind(kind)) {
          parameter.firstCell = cells;
          cells += Math.ceilDiv(parameter.size(), ALIGNMENT) * ALIGNMENT;
        }
      }
      if (cells > Integer.MAX_VALUE) {
        throw new InvalidInputException(
            "The model has " + cells + " parameters, and the limit is 2^31. Use a smaller one.");
      }
      values = scope.filled(0, (int) cells);
    }
    return values;
  }

  private void requireNotFrozen() {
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
