package dev.stemma.tensor.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.internal.reference.ReferenceDevice;
import dev.stemma.tensor.spi.Backend;
import dev.stemma.tensor.spi.DeviceProvider;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DevicesTest {
  private final List<String> tried = new ArrayList<>();

  @Test
  void autoTakesTheFirstDeviceThatWorks() {
    open("auto", provider("cuda", false), provider("cpu", true), provider("other", true));
    assertThat(tried).containsExactly("cuda", "cpu");
  }

  @Test
  void aNameTriesThatDeviceAlone() {
    open("cpu", provider("cuda", true), provider("cpu", true));
    open("reference", provider("cuda", true));
    assertThat(tried).containsExactly("cpu");
  }

  @ParameterizedTest
  @ValueSource(strings = {"auto", "cpu"})
  void theReferenceDeviceIsTheLastResort(String name) {
    assertThat(open(name, provider("cpu", false))).isEqualTo("reference");
    assertThat(open(name)).isEqualTo("reference");
  }

  @Test
  void aGpuAskedForByNameIsNeverReplaced() {
    assertThatThrownBy(() -> open("cuda", provider("cuda", false), provider("cpu", true)))
        .isInstanceOf(InvalidInputException.class)
        .hasMessage("Cannot use cuda: no driver");
  }

  @Test
  void anUnknownNameListsTheKnownOnes() {
    assertThatThrownBy(() -> open("gpu", provider("cuda", true), provider("cpu", true)))
        .isInstanceOf(InvalidInputException.class)
        .hasMessage("There is no device 'gpu'. Choose from auto, cuda, cpu, reference.");
  }

  @ParameterizedTest
  @ValueSource(ints = {-1, 0, 1025})
  void impossibleThreadCountsAreRefused(int threads) {
    assertThatThrownBy(() -> DeviceOptions.defaults().withThreads(threads))
        .isInstanceOf(InvalidInputException.class);
  }

  private static String open(String name, DeviceProvider... providers) {
    try (Device device =
        Devices.open(DeviceOptions.defaults().withName(name), List.of(providers))) {
      return device.name();
    }
  }

  private DeviceProvider provider(String name, boolean works) {
    return new DeviceProvider() {
      @Override
      public String name() {
        return name;
      }

      @Override
      public int priority() {
        return 0;
      }

      @Override
      public Backend open(DeviceOptions options) throws Unavailable {
        tried.add(name);
        if (!works) {
          throw new Unavailable("no driver");
        }
        return new ReferenceDevice();
      }
    };
  }
}
