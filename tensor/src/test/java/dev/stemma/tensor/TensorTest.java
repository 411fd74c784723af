package dev.stemma.tensor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;

import java.lang.foreign.ValueLayout;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class TensorTest {
  private final Device device = Device.open(DeviceOptions.defaults().withName("reference"));
  private final Scope scope = device.scope();

  @AfterEach
  void close() {
    device.close();
  }

  @Test
  void narrowTypesRoundWhatTheyAreGiven() {
    try (Device own = Device.open(DeviceOptions.defaults().withName("reference"))) {
      Tensor halves = own.scope().allocate(ElementType.BF16, 4);
      halves.set(1 + 0x1p-8f, 1 + 0x3p-8f, -3, Float.NaN);
      assertThat(halves.toArray()).containsExactly(1, 1 + 0x1p-6f, -3, Float.NaN);

      Tensor bytes = own.scope().allocate(ElementType.I8, 3, 2);
      bytes.set(0, 0, -254, 3.2f, 1.4f, 127);
      assertThat(bytes.scales().toArray()).containsExactly(0, 2, 1);
      assertThat(bytes.toArray()).containsExactly(0, 0, -254, 4, 1, 127);
      assertThat(bytes.region(2, 1, 2).toArray()).containsExactly(-254, 4);
      assertThatIllegalArgumentException().isThrownBy(() -> bytes.region(1, 2));
      assertThat(bytes.device()).isSameAs(own);
    }
  }

  @Test
  void everyShapeIsAMatrix() {
    assertThat(Stream.of(scope.empty(), scope.empty(5), scope.empty(2, 3, 4)))
        .map(tensor -> tensor.rows() + "x" + tensor.columns())
        .containsExactly("1x1", "1x5", "6x4");
  }

  @Test
  void theShapeCannotBeChangedFromOutside() {
    int[] shape = {2, 3};
    Tensor tensor = scope.empty(shape);
    shape[0] = 9;
    tensor.shape()[1] = 9;
    assertThat(tensor).hasToString("F32[2, 3]");
  }

  @Test
  void viewsShareElementsAndStayInside() {
    Tensor tensor = scope.of(new float[] {0, 1, 2, 3, 4, 5}, 2, 3);
    Tensor view = tensor.region(1, 2, 2);
    view.region(2, 2).set(8, 9);
    assertThat(tensor.toArray()).containsExactly(0, 1, 2, 8, 9, 5);
    assertThatIndexOutOfBoundsException().isThrownBy(() -> view.region(3, 2));
    assertThatIndexOutOfBoundsException().isThrownBy(() -> view.region(-1, 1));
  }

  @Test
  void wrongSizesAndTypesAreRefused() {
    Tensor floats = scope.empty(2);
    assertThatIllegalArgumentException().isThrownBy(() -> floats.set(1, 2, 3));
    assertThatIllegalArgumentException().isThrownBy(() -> floats.setInts(1, 2));
    assertThatIllegalArgumentException().isThrownBy(floats::item);
    assertThatIllegalArgumentException().isThrownBy(scope.ofInts(1)::toArray);
    assertThatIllegalArgumentException().isThrownBy(() -> scope.empty(-2, -2));
  }

  @Test
  void offsetsPlaceSequencesEndToEnd() {
    Offsets offsets = Offsets.of(scope, 3, 5, 1);
    assertThat(List.of(offsets.count(), offsets.longest(), offsets.total()))
        .containsExactly(3, 5, 9);
    assertThat(List.of(offsets.start(1), offsets.length(1))).containsExactly(3, 5);
    assertThat(offsets.starts().segment().toArray(ValueLayout.JAVA_INT))
        .containsExactly(0, 3, 8, 9);
    assertThatIllegalArgumentException().isThrownBy(() -> Offsets.of(scope, 2, 0));
  }
}
