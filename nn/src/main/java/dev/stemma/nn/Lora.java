package dev.stemma.nn;

import dev.stemma.autograd.Step;
import dev.stemma.autograd.Var;
import dev.stemma.nn.Parameter.Part;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;

/**
 * Low-rank adaptation (Hu et al., 2021). A model stays frozen, and each chosen linear layer acts as
 * if its weight were W + (alpha / rank) · B A, for two thin matrices that are trained.
 */
public final class Lora implements AutoCloseable {
  private record Adapter(Parameter down, Parameter up) {}

  private final Parameters model;
  private final Parameters parameters;
  private final Map<Part, Adapter> adapters = new LinkedHashMap<>();
  private final float scale;

  private Lora(Parameters model, List<Part> weights, int rank, float scale) {
    this.model = model;
    this.parameters = new Parameters(model.device());
    this.scale = scale;
    for (Part weight : weights) {
      Names names = new Names(parameters, List.of(weight.name.replaceFirst("weight$", "")));
      int[] shape = weight.parameter().partShape();
      Initializer small = Initializer.normal(1 / Math.sqrt(3.0 * shape[1]));
      adapters.put(
          weight,
          new Adapter(
              names.weight("lora_A.weight", small, rank, shape[1]),
              names.weight("lora_B.weight", Initializer.zeros(), shape[0], rank)));
    }
  }

  /**
   * Freezes a model and adapts its linear layers. B starts at zero, so at first nothing changes.
   * What the model's checkpoint lacked, such as a new head, stays trainable. An optimiser that is
   * given either the model's parameters or the adapters' trains both.
   *
   * @param weights chooses among the names of those layers' weights, such as {@code
   *     encoder.layer.0.attention.self.query.weight}
   */
  public static Lora attach(
      Parameters model, Predicate<String> weights, int rank, double alpha, long seed) {
    List<Part> chosen =
        model.matching(weights).stream().filter(part -> part.parameter().isLinear).toList();
    if (chosen.isEmpty() || chosen.stream().anyMatch(part -> part.parameter().adapter != null)) {
      throw new IllegalArgumentException(
          "Choose weights of linear layers that have no adapter yet");
    }
    Lora lora = new Lora(model, chosen, rank, (float) (alpha / rank));
    lora.parameters.initialize(seed);
    model.setTrainable(model.parts().stream().filter(part -> !part.isNew).toList(), false);
    model.adapters.add(lora);
    lora.parameters.adapted = model;
    for (Part part : chosen) {
      part.parameter().adapter = x -> lora.change(part.parameter(), x);
    }
    return lora;
  }

  /** A and B, to train, save or load. They are named as the layer, with lora_A and lora_B. */
  public Parameters parameters() {
    return parameters;
  }

  /**
   * Adds the adapters to the model's own weights, and takes them off. The model then computes the
   * same with no extra work.
   */
  public void merge() {
    model.requireNotFrozen();
    adapters.keySet().forEach(weight -> writeMerged(weight, weight.value(), weight.value()));
    detach();
  }

  /** Takes the adapters off, unless they were merged, and frees them. The model stays frozen. */
  @Override
  public void close() {
    detach();
    parameters.close();
  }

  /** Replaces the adapted weights among these by merged copies in the scope. */
  void addTo(Map<String, Tensor> values, Scope scope) {
    for (Part weight : adapters.keySet()) {
      values.computeIfPresent(
          weight.name, (_, value) -> writeMerged(weight, value, scope.empty(value.shape())));
    }
  }

  private Tensor writeMerged(Part weight, Tensor value, Tensor into) {
    Adapter adapter = Objects.requireNonNull(adapters.get(weight));
    try (Step step = Step.inference(model.device())) {
      Var base = Var.of(step, value);
      into.copyFrom(
          base.add(adapter.up.in(base).matmul(adapter.down.in(base)).mul(scale)).tensor());
    }
    return into;
  }

  private void detach() {
    adapters.keySet().forEach(part -> part.parameter().adapter = null);
    adapters.clear();
    model.adapters.remove(this);
    parameters.adapted = null;
  }

  /**
   * A stacked layer gets its parts' changes side by side, with zeros for one that has no adapter.
   */
  private Var change(Parameter weight, Var x) {
    List<Var> changes = new ArrayList<>();
    for (Part part : weight.parts) {
      Adapter adapter = adapters.get(part);
      if (adapter == null) {
        int[] shape = x.shape();
        shape[shape.length - 1] = weight.partShape()[0];
        changes.add(Var.full(x.step(), 0, shape));
      } else {
        changes.add(x.linear(adapter.down.in(x), null).mul(scale).linear(adapter.up.in(x), null));
      }
    }
    return changes.size() == 1 ? changes.getFirst() : Var.cat(-1, changes);
  }
}
