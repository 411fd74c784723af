package dev.stemma.nn;

import dev.stemma.tensor.Device;
import dev.stemma.tensor.NamedTensors;
import dev.stemma.tensor.Safetensors;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A model or a part of one, as {@code nn.Module} is. Its constructor adds parameters and other
 * layers under the names that a checkpoint gives them, and a method of any signature, by custom
 * {@code forward}, computes with them.
 *
 * {@snippet :
 * final class Mlp extends Layer {
 *   private final Linear up = add("up", new Linear(64, 256));
 *   private final Linear down = add("down", new Linear(256, 64));
 *
 *   Var forward(Var x) {
 *     return x.add(down.forward(up.forward(x).gelu()));
 *   }
 * }
 * }
 *
 * <p>A layer takes no memory until the outermost one is {@linkplain #initialize initialised} or
 * {@linkplain #load loaded}, or is {@linkplain Names#add added} to a set of parameters. What is
 * added twice is shared: it is stored once, under its first name.
 */
public abstract class Layer {
  /** Each declares a parameter or a child, given this layer's own prefix. */
  private final List<Consumer<Names>> members = new ArrayList<>();

  private boolean declared;
  private @Nullable Parameters parameters;

  /** A layer with nothing in it yet. */
  protected Layer() {}

  /** Gives this model fresh values on a device. Close the result to free them. */
  public final Parameters initialize(Device device, long seed) {
    return filled(device, set -> set.initialize(seed));
  }

  /**
   * Reads this model's values from a checkpoint that holds them and no others, as {@link
   * Parameters#load} does. Close the result to free them.
   */
  public final Parameters load(Device device, NamedTensors checkpoint) {
    return filled(device, set -> set.load(checkpoint));
  }

  /** Reads this model's values from a safetensors file. Close the result to free them. */
  public final Parameters load(Device device, Path file) {
    try (NamedTensors checkpoint = Safetensors.open(file)) {
      return load(device, checkpoint);
    }
  }

  /**
   * What {@link #initialize} or {@link #load} returned: all of this model's parameters.
   *
   * @throws IllegalStateException if neither was called on this very layer
   */
  public final Parameters parameters() {
    if (parameters == null) {
      throw new IllegalStateException(
          declared
              ? "This layer is a part of a model. Choose among that one's parameters by name"
              : "Initialize or load the model first");
    }
    return parameters;
  }

  /**
   * Makes a layer a part of this one, and returns it.
   *
   * @param name what its parameters' names begin with. It may hold dots, or be empty
   */
  protected final <L extends Layer> L add(String name, L child) {
    member(names -> (name.isEmpty() ? names : names.under(name)).add(child));
    return child;
  }

  /** Adds so many layers as {@code name.0}, {@code name.1} and so on, as a ModuleList does. */
  protected final <L extends Layer> List<L> addList(String name, int count, IntFunction<L> child) {
    return IntStream.range(0, count).mapToObj(i -> add(name + "." + i, child.apply(i))).toList();
  }

  /**
   * Adds a linear layer once under each name, and computes them as one product with their outputs
   * side by side: so a checkpoint's query, key and value take one call.
   */
  protected final Linear addStacked(Linear each, String... stackedNames) {
    member(names -> names.stacked(stackedNames).add(each));
    return each;
  }

  /** Adds a parameter that weight decay shrinks. With no shape it is a scalar. */
  protected final Parameter weight(String name, Initializer initializer, int... shape) {
    return add(name, new Parameter(name, Parameter.Kind.WEIGHT, initializer, shape));
  }

  /** Adds a parameter that weight decay leaves alone, such as a bias or a norm's gain. */
  protected final Parameter bias(String name, Initializer initializer, int... shape) {
    return add(name, new Parameter(name, Parameter.Kind.BIAS, initializer, shape));
  }

  final Parameter add(String name, Parameter parameter) {
    member(names -> names.declare(name, parameter));
    return parameter;
  }

  final void member(Consumer<Names> declaration) {
    if (declared) {
      throw new IllegalStateException("Add to a layer in its constructor, before it has values");
    }
    members.add(declaration);
  }

  final void declare(Names names) {
    declared = true;
    members.forEach(member -> member.accept(names));
  }

  /** After a failure the model can be filled again, on the same device. */
  private Parameters filled(Device device, Consumer<Parameters> fill) {
    if (parameters == null) {
      Parameters set = new Parameters(device);
      declare(set.names());
      parameters = set;
    } else if (!parameters.device().equals(device)) {
      throw new IllegalArgumentException("This model is on another device. Construct a new one");
    }
    fill.accept(parameters);
    return parameters;
  }
}
