package dev.stemma.nn;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stemma.autograd.Activation;
import dev.stemma.autograd.Elementwise;
import dev.stemma.autograd.Losses;
import dev.stemma.autograd.Step;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.Tensor;
import org.junit.jupiter.api.Test;

/** A layer that is made of operations needs no backward pass of its own. */
class OwnLayerTest {
  static final class Gated {
    private final Linear value;
    private final Linear gate;

    Gated(Names names, int inputs, int outputs) {
      value = new Linear(names.under("value"), inputs, outputs, Initializer.orthogonal());
      gate = new Linear(names.under("gate"), inputs, outputs, Initializer.orthogonal());
    }

    Tensor apply(Step step, Tensor x) {
      Tensor open = gate.apply(step, x, Activation.SIGMOID);
      return Elementwise.multiply(step, value.apply(step, x), open);
    }
  }

  @Test
  void learnsExclusiveOr() {
    float[] inputs = {0, 0, 0, 1, 1, 0, 1, 1};
    try (Device device = Device.open();
        Parameters parameters = new Parameters(device)) {
      Gated layer = new Gated(parameters.names().under("gated"), 2, 2);
      parameters.initialize(1);
      try (AdamW optimizer = AdamW.builder().train(parameters, 0.1).clipNorm(1).build(device)) {
        for (int number = 0; number < 200; number++) {
          try (Step step = Step.training(device, 1, number)) {
            Tensor logits = layer.apply(step, step.scope().of(inputs, 4, 2));
            step.backward(Losses.crossEntropy(step, logits, 0, 1, 1, 0));
          }
          optimizer.update();
        }
      }
      try (Step step = Step.inference(device)) {
        Tensor logits = layer.apply(step, step.scope().of(inputs, 4, 2));
        assertThat(Losses.crossEntropy(step, logits, 0, 1, 1, 0).item()).isLessThan(0.1f);
      }
    }
  }
}
