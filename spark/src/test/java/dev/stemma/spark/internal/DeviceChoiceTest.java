package dev.stemma.spark.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions.Precision;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.resource.ResourceInformation;
import org.junit.jupiter.api.Test;

class DeviceChoiceTest {
  @Test
  void aTaskTakesTheCardThatSparkGaveItUnlessADeviceIsNamed() {
    var given = Map.of("gpu", new ResourceInformation("gpu", new String[] {"2", "3"}));

    assertThat(Stream.of("auto", "cuda", "cuda:0", "cpu").map(name -> choice(name).cardOf(given)))
        .containsExactly("2", "2", null, null);
    assertThat(choice("auto").cardOf(Map.of())).isNull();
  }

  @Test
  void aCardThatFailsIsNotReplacedByAnother() {
    try (Device device = choice("auto").open("999")) {
      assertThat(device.name()).isNotEqualTo("cuda");
    }
    assertThatThrownBy(() -> choice("cuda").open("999")).hasMessageContaining("cuda:999");
  }

  private static DeviceChoice choice(String name) {
    return new DeviceChoice(name, 1, Precision.AUTO);
  }
}
