package dev.stemma.nn;

import dev.stemma.autograd.Elementwise;
import dev.stemma.autograd.Step;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.NamedTensors;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Backend;
import java.util.List;
import java.util.Map;

/**
 * An optimiser of one's own, but for its rule: groups, the schedule, clipping, zeroing and
 * checkpoints are done here. {@link Sgd} is an example.
 */
public abstract class AbstractOptimizer implements Optimizer {
  private final Device device;
  private final OptimizerSettings settings;
  private final Spans spans;

  /**
   * One named tensor's turn. Write its weights and state with {@link Tensor#copyFrom}.
   *
   * @param gradients already clipped
   * @param state a tensor of the weights' shape for each name of state, at first zero
   * @param rate already scaled by the schedule
   * @param number of this tensor's update, counted from 1. It sits out those in which it has no
   *     gradient
   */
  public record Update(
      String name,
      Tensor weights,
      Tensor gradients,
      List<Tensor> state,
      float rate,
      float decay,
      long number) {}

  /** The parameters must have their values by now. */
  protected AbstractOptimizer(Device device, OptimizerSettings settings, List<String> stateNames) {
    this.device = device;
    this.settings = settings;
    this.spans = new Spans(device, settings, stateNames, false);
  }

  /** The rule, in any operations of the step, which records nothing. */
  protected abstract void apply(Step step, Update update);

  @Override
  public final float update() {
    float norm;
    try (Scope scope = device.scope()) {
      Tensor squaredNorm = scope.filled(0, 1);
      spans
          .all()
          .forEach(span -> Backend.of(device).addSquares(span.gradients(), null, squaredNorm));
      spans.agreeOn(squaredNorm);
      norm = (float) Math.sqrt(squaredNorm.item());
    }
    float clip = (float) Math.min(1, settings.clipNorm() / (norm + 1e-6));
    double factor = spans.factor();
    for (Spans.Turn turn : spans.next()) {
      Spans.Span span = turn.span();
      try (Step step = Step.inference(device)) {
        Tensor gradients =
            clip == 1 ? span.gradients() : Elementwise.scale(step, span.gradients(), clip);
        apply(
            step,
            new Update(
                span.parts().getFirst().name,
                span.weights(),
                gradients,
                span.state(),
                (float) (span.rate() * factor),
                span.decay(),
                turn.number()));
      }
    }
    spans.zeroGradients();
    return norm;
  }

  @Override
  public final void discardGradients() {
    spans.zeroGradients();
  }

  @Override
  public final Map<String, Tensor> state() {
    return spans.state();
  }

  @Override
  public final void restore(NamedTensors saved, long updatesDone) {
    spans.restore(saved, updatesDone);
  }

  @Override
  public void close() {
    spans.close();
  }
}
