package dev.stemma.nn;

import dev.stemma.nn.Spans.Span;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.NamedTensors;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.AdamStep;
import dev.stemma.tensor.spi.Backend;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Adam with decoupled weight decay (Loshchilov and Hutter, 2019), after clipping by norm. */
public final class AdamW implements Optimizer {
  private final Backend device;
  private final OptimizerSettings settings;
  private final float beta1;
  private final float beta2;
  private final float epsilon;
  private final boolean lazy;
  private final Spans spans;

  private AdamW(Device device, Builder builder) {
    this.device = Backend.of(device);
    this.settings = builder.settings;
    this.beta1 = builder.beta1;
    this.beta2 = builder.beta2;
    this.epsilon = builder.epsilon;
    this.lazy = builder.lazy;
    this.spans = new Spans(device, settings, List.of("m", "v"), true);
  }

  /** Starts from PyTorch's defaults: betas 0.9 and 0.999, decay 0.01, no clipping. */
  public static Builder builder() {
    return builder(OptimizerSettings.of().withWeightDecay(0.01));
  }

  /** Starts from these settings, and betas of 0.9 and 0.999. */
  public static Builder builder(OptimizerSettings settings) {
    return new Builder(settings);
  }

  @Override
  public float update() {
    return (float) updateLater().getAsDouble();
  }

  @Override
  public DoubleSupplier updateLater() {
    try (Scope temporary = device.scope()) {
      Map<Parameter, Tensor> lazyRows = new HashMap<>();
      Tensor squaredNorm = temporary.filled(0, 1);
      for (Span span : spans.all()) {
        if (lazy && span.isTable()) {
          int[] rows = usedRows(temporary, span);
          if (rows.length == 0) {
            continue;
          }
          lazyRows.put(span.parameter(), temporary.ofInts(rows));
        }
        device.addSquares(span.gradients(), lazyRows.get(span.parameter()), squaredNorm);
      }
      spans.agreeOn(squaredNorm);
      double factor = spans.factor();
      for (Spans.Turn turn : spans.next()) {
        Span span = turn.span();
        Tensor rows = lazyRows.get(span.parameter());
        if (rows != null || !(lazy && span.isTable())) {
          float rate = (float) (span.rate() * factor);
          float clipNorm = (float) settings.clipNorm();
          span.weights().markWritten();
          device.adamW(
              new AdamStep(rate, beta1, beta2, epsilon, span.decay(), clipNorm, turn.number()),
              new AdamStep.State(
                  span.weights(), span.gradients(), span.state().get(0), span.state().get(1)),
              rows,
              squaredNorm);
        }
      }
      spans.forgetUse();
      Supplier<float[]> squared = squaredNorm.toArrayLater();
      return () -> (float) Math.sqrt(squared.get()[0]);
    }
  }

  @Override
  public void discardGradients() {
    spans.zeroGradients();
  }

  /** The running means of each gradient and of its square, under its name with .m and .v. */
  public Map<String, Tensor> moments() {
    return spans.moments();
  }

  @Override
  public Map<String, Tensor> state() {
    return spans.state();
  }

  @Override
  public void restore(NamedTensors saved, long updatesDone) {
    spans.restore(saved, updatesDone);
  }

  @Override
  public void close() {
    spans.close();
  }

  private int[] usedRows(Scope temporary, Span span) {
    BitSet touched = span.parameter().touchedRows;
    if (span.parameter().isShared) { // Then only the gradient itself says which rows it has.
      Tensor squares = temporary.empty(span.gradients().rows(), 1);
      device.groupedDots(span.gradients(), span.gradients(), squares);
      float[] ofRow = squares.toArray();
      IntStream.range(0, ofRow.length).filter(row -> ofRow[row] != 0).forEach(touched::set);
    }
    return touched.stream().toArray();
  }

  /** The settings of an optimiser. */
  public static final class Builder {
    private OptimizerSettings settings;
    private float beta1 = 0.9f;
    private float beta2 = 0.999f;
    private float epsilon = 1e-8f;
    private boolean lazy;

    private Builder(OptimizerSettings settings) {
      this.settings = settings;
    }

    /** Adds parameters to train, at their own peak rate. */
    public Builder train(Parameters parameters, double rate) {
      return train(ParameterGroup.of(parameters, rate));
    }

    /** Adds a group. A parameter that is in several follows the last. */
    public Builder train(ParameterGroup group) {
      settings = settings.with(group);
      return this;
    }

    /** Scales all rates, update by update. The default is {@link Schedule#constant}. */
    public Builder schedule(Schedule schedule) {
      settings = settings.withSchedule(schedule);
      return this;
    }

    /** How slowly the means of the gradient and of its square forget, each in [0, 1). */
    public Builder betas(double first, double second) {
      if (!(Math.min(first, second) >= 0 && Math.max(first, second) < 1)) {
        throw new IllegalArgumentException("Betas lie in [0, 1)");
      }
      this.beta1 = (float) first;
      this.beta2 = (float) second;
      return this;
    }

    /**
     * What is added to the root of the second moment before dividing by it. The default is 1e-8.
     */
    public Builder epsilon(double epsilon) {
      if (!((float) epsilon > 0 && Float.isFinite((float) epsilon))) {
        throw new IllegalArgumentException("Epsilon cannot be " + epsilon);
      }
      this.epsilon = (float) epsilon;
      return this;
    }

    /** Applies to weights and embeddings, not to biases and norms. */
    public Builder weightDecay(double decay) {
      settings = settings.withWeightDecay(decay);
      return this;
    }

    /** Scales all gradients down together when their norm passes this. */
    public Builder clipNorm(double maxNorm) {
      settings = settings.withClipNorm(maxNorm);
      return this;
    }

    /**
     * Updates only those rows of each {@link Embedding} that were looked up or have a gradient.
     * This is faster, and another optimiser: unused rows neither decay nor coast on their momentum.
     */
    public Builder lazyEmbeddings(boolean lazy) {
      this.lazy = lazy;
      return this;
    }

    /** An optimiser with moments of zero. The parameters must have their values by now. */
    public AdamW build(Device device) {
      return new AdamW(device, this);
    }
  }
}
