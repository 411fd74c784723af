package dev.stemma.nn;

import java.util.List;
import java.util.stream.Stream;

/** Declares parameters under a dotted prefix, as checkpoints name them. */
public final class Names {
  private final Parameters parameters;
  private final List<String> prefixes;

  Names(Parameters parameters, List<String> prefixes) {
    this.parameters = parameters;
    this.prefixes = prefixes;
  }

  /** The names that go on with {@code part} and a dot. */
  public Names under(String part) {
    return stacked(part);
  }

  /**
   * Several prefixes at once. A parameter declared here has a part under each, and its value is
   * those parts one below the other: so query, key and value become one matrix product.
   */
  public Names stacked(String... parts) {
    return new Names(
        parameters,
        prefixes.stream().flatMap(p -> Stream.of(parts).map(part -> p + part + ".")).toList());
  }

  /** Declares a layer's parameters here, in the order in which it added them, and returns it. */
  public <L extends Layer> L add(L layer) {
    layer.declare(this);
    return layer;
  }

  /** A parameter that weight decay shrinks. */
  public Parameter weight(String name, Initializer initializer, int... shape) {
    return declare(name, new Parameter(name, Parameter.Kind.WEIGHT, initializer, shape));
  }

  /** A parameter that weight decay leaves alone, such as a bias or a norm's gain. */
  public Parameter bias(String name, Initializer initializer, int... shape) {
    return declare(name, new Parameter(name, Parameter.Kind.BIAS, initializer, shape));
  }

  Parameter declare(String name, Parameter parameter) {
    parameters.add(full(name), parameter);
    return parameter;
  }

  /** A further name for a parameter that another layer declares, before or after. */
  void share(String name, Parameter parameter) {
    parameters.alias(full(name), parameter);
  }

  private List<String> full(String name) {
    return prefixes.stream().map(prefix -> prefix + name).toList();
  }
}
