package dev.stemma.nn;

import dev.stemma.tensor.Device;
import dev.stemma.tensor.NamedTensors;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.AdamStep;
import dev.stemma.tensor.spi.Backend;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Adam with decoupled weight decay (Loshchilov and Hutter, 2019), after clipping by norm. */
public final class AdamW implements AutoCloseable {
  private final Device device;
  private final Builder settings;
  private final Scope scope;
  private final List<Group> groups = new ArrayList<>();
  private long updates;

  /** Parameters that share a rate, and their moments, laid out as their values are. */
  private record Group(Parameters parameters, double rate, Tensor first, Tensor second) {
    AdamStep.State state(UnaryOperator<Tensor> part) {
      return new AdamStep.State(
          part.apply(parameters.values()),
          part.apply(parameters.gradients()),
          part.apply(first),
          part.apply(second));
    }
  }

  /** What one kernel call updates. */
  private record Span(AdamStep.State state, @Nullable Tensor rows, double rate, float decay) {}

  private AdamW(Device device, Builder settings) {
    this.device = device;
    this.settings = settings;
    this.scope = device.lastingScope();
    settings.rates.forEach(
        (parameters, rate) -> {
          int[] shape = parameters.gradients().shape();
          groups.add(new Group(parameters, rate, scope.filled(0, shape), scope.filled(0, shape)));
        });
  }

  /** Starts from PyTorch's defaults: betas 0.9 and 0.999, decay 0.01, no clipping. */
  public static Builder builder() {
    return new Builder();
  }

  /**
   * Moves the parameters against their gradients, and sets those to zero.
   *
   * @return the norm of all gradients before clipping. If it is not finite, neither are the
   *     parameters now.
   */
  public float update() {
    Backend backend = Backend.of(device);
    double factor = settings.schedule.factor(updates++);
    try (Scope temporary = device.scope()) {
      List<Span> spans = spans(temporary);
      Tensor squaredNorm = temporary.filled(0, 1);
      spans.forEach(span -> backend.addSquares(span.state.gradients(), span.rows, squaredNorm));
      for (Span span : spans) {
        AdamStep step =
            new AdamStep(
                (float) (span.rate * factor),
                settings.beta1,
                settings.beta2,
                1e-8f,
                span.decay,
                settings.maxNorm,
                updates);
        backend.adamW(step, span.state, span.rows, squaredNorm);
      }
      return (float) Math.sqrt(squaredNorm.item());
    }
  }

  /** Forgets the backward passes since the last update. */
  public void discardGradients() {
    for (Group group : groups) {
      Backend.of(device).fill(group.parameters.gradients(), 0);
      group.parameters.ofKind(Parameter.Kind.TABLE).forEach(table -> table.touchedRows.clear());
    }
  }

  /** The moments by name. With the parameters and the count of updates, they are all the state. */
  public Map<String, Tensor> moments() {
    Map<String, Tensor> moments = new LinkedHashMap<>();
    for (int i = 0; i < groups.size(); i++) {
      Group group = groups.get(i);
      String prefix = i + ".";
      group.parameters.byName(group.first).forEach((n, m) -> moments.put(prefix + n + ".m", m));
      group.parameters.byName(group.second).forEach((n, v) -> moments.put(prefix + n + ".v", v));
    }
    return moments;
  }

  /** Goes on from saved {@link #moments}, as they were after that many updates. */
  public void restore(NamedTensors saved, long updatesDone) {
    moments().forEach(saved::read);
    updates = updatesDone;
  }

  /** Frees the moments. The parameters stay. */
  @Override
  public void close() {
    scope.close();
  }

  private List<Span> spans(Scope temporary) {
    List<Span> spans = new ArrayList<>();
    for (Group group : groups) {
      addWhole(spans, group, Parameter.Kind.WEIGHT, settings.decay);
      addWhole(spans, group, Parameter.Kind.BIAS, 0);
      for (Parameter table : group.parameters.ofKind(Parameter.Kind.TABLE)) {
        int[] touched = table.touchedRows.stream().toArray();
        table.touchedRows.clear();
        if (!settings.lazy || touched.length > 0) {
          Tensor rows = settings.lazy ? temporary.ofInts(touched) : null;
          spans.add(new Span(group.state(table::within), rows, group.rate, settings.decay));
        }
      }
    }
    return spans;
  }

  private static void addWhole(List<Span> spans, Group group, Parameter.Kind kind, float decay) {
    List<Parameter> members = group.parameters.ofKind(kind);
    if (!members.isEmpty()) {
      long first = members.getFirst().firstCell;
      int cells = (int) (members.getLast().firstCell + members.getLast().size() - first);
      spans.add(new Span(group.state(flat -> flat.view(first, cells)), null, group.rate, decay));
    }
  }

  /** The settings of an optimiser. */
  public static final class Builder {
    private final Map<Parameters, Double> rates = new LinkedHashMap<>();
    private Schedule schedule = Schedule.constant();
    private float beta1 = 0.9f;
    private float beta2 = 0.999f;
    private float decay = 0.01f;
    private float maxNorm = Float.MAX_VALUE;
    private boolean lazy;

    private Builder() {}

    /** Adds parameters to train, at their own peak rate. */
    public Builder train(Parameters parameters, double rate) {
      require(rate >= 0 && Double.isFinite(rate), "A rate cannot be " + rate);
      rates.put(parameters, rate);
      return this;
    }

    /** Scales all rates, update by update. The default is {@link Schedule#constant}. */
    public Builder schedule(Schedule schedule) {
      this.schedule = schedule;
      return this;
    }

    /** How slowly the means of the gradient and of its square forget, each in [0, 1). */
    public Builder betas(double first, double second) {
      require(Math.min(first, second) >= 0 && Math.max(first, second) < 1, "Betas lie in [0, 1)");
      this.beta1 = (float) first;
      this.beta2 = (float) second;
      return this;
    }

    /** Applies to weights and embeddings, not to biases and norms. */
    public Builder weightDecay(double decay) {
      require(decay >= 0 && Double.isFinite(decay), "A weight decay cannot be " + decay);
      this.decay = (float) decay;
      return this;
    }

    /** Scales all gradients down together when their norm passes this. */
    public Builder clipNorm(double maxNorm) {
      require(maxNorm > 0, "Gradients cannot be clipped to a norm of " + maxNorm);
      this.maxNorm = (float) maxNorm;
      return this;
    }

    /**
     * Updates only those rows of each {@link Embedding} that were used. This is faster, and another
     * optimiser: unused rows neither decay nor coast on their momentum.
     */
    public Builder lazyEmbeddings(boolean lazy) {
      this.lazy = lazy;
      return this;
    }

    /** An optimiser with moments of zero. The parameters must have their values by now. */
    public AdamW build(Device device) {
      Builder snapshot =
          builder()
              .schedule(schedule)
              .betas(beta1, beta2)
              .weightDecay(decay)
              .clipNorm(maxNorm)
              .lazyEmbeddings(lazy);
      snapshot.rates.putAll(rates);
      return new AdamW(device, snapshot);
    }

    private static void require(boolean condition, String message) {
      if (!condition) {
        throw new IllegalArgumentException(message);
      }
    }
  }
}
