package dev.stemma.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.stemma.autograd.Var;
import dev.stemma.nn.Initializer;
import dev.stemma.nn.Parameter;
import dev.stemma.nn.Parameters;
import dev.stemma.tensor.Device;
import java.util.Map;
import org.junit.jupiter.api.Test;

class GradientCheckTest {
  @Test
  void theHighwayLayerPasses() {
    assertThatCode(() -> GradientCheck.main(new String[0])).doesNotThrowAnyException();
  }

  @Test
  void aPathThatTheTapeDoesNotSeeIsFound() {
    try (Device device = Device.open();
        Parameters parameters = new Parameters(device)) {
      Parameter seen = parameters.names().weight("seen", Initializer.normal(1), 1, 3);
      Parameter unseen = parameters.names().weight("unseen", Initializer.normal(1), 1, 3);
      parameters.initialize(1);

      Map<String, Double> errors =
          GradientCheck.errors(
              device,
              parameters,
              step -> {
                Var x = Var.of(step, seen.in(step));
                return x.add(unseen.in(x).detach()).crossEntropy(0);
              });

      assertThat(errors.get("seen")).isLessThan(GradientCheck.TOLERANCE);
      assertThat(errors.get("unseen")).isGreaterThan(GradientCheck.TOLERANCE);
    }
  }
}
