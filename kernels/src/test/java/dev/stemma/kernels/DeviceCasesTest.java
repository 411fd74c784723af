package dev.stemma.kernels;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.internal.reference.ReferenceDevice;
import dev.stemma.tensor.spi.Backend;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The cases themselves: they cover the interface, and they notice a wrong result. */
class DeviceCasesTest {
  @Test
  void everyOperationHasASmallCase() {
    Set<String> housekeeping =
        Set.of(
            "of",
            "precision",
            "arithmetic",
            "withArithmetic",
            "lock",
            "traits",
            "activationType",
            "gainsByInt7",
            "hasInt8",
            "dequantize",
            "pool",
            "upload",
            "download",
            "downloadLater",
            "synchronize",
            "verify",
            "communicator",
            "pack");
    List<String> operations =
        Stream.of(Backend.class.getDeclaredMethods())
            .filter(method -> !method.isSynthetic())
            .map(Method::getName)
            .filter(name -> !housekeeping.contains(name))
            .toList();

    assertThat(DeviceCases.small().stream().map(c -> c.name().split(" ", 2)[0]))
        .containsAll(operations);
  }

  @ParameterizedTest
  @ValueSource(floats = {1.001f, Float.NaN, Float.POSITIVE_INFINITY})
  void aWrongElementFails(float wrong) {
    try (Backend device = new ReferenceDevice()) {
      DeviceCase faulty =
          new DeviceCase(
              "fill",
              (d, t) -> {
                Tensor x = t.output(3);
                d.fill(x, 1);
                x.region(2, 1).set(d.equals(device) ? wrong : 1);
              });

      assertThatThrownBy(() -> faulty.check(device, DeviceCases.FP32_TOLERANCE))
          .hasMessageContaining("element 2");
    }
  }
}
