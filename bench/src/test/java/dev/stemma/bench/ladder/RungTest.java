package dev.stemma.bench.ladder;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.internal.reference.ReferenceDevice;
import dev.stemma.tensor.spi.Backend;
import java.util.concurrent.ForkJoinPool;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class RungTest {
  private static final int[][] SHAPES = {{1, 1, 1}, {3, 7, 5}, {4, 8, 32}, {37, 19, 67}};

  @ParameterizedTest
  @EnumSource(Rung.class)
  void addsWhatTheReferenceDeviceAdds(Rung rung) {
    try (ForkJoinPool threads = new ForkJoinPool(2)) {
      for (int[] shape : SHAPES) {
        LadderProduct product = LadderProduct.random(shape[0], shape[1], shape[2]);
        float[] expected = reference(product);

        rung.multiply(product, threads);

        assertThat(product.c()).containsExactly(expected, within(1e-4f));
      }
    }
  }

  private static float[] reference(LadderProduct p) {
    try (Backend device = new ReferenceDevice();
        Scope scope = device.scope()) {
      Tensor c = scope.of(p.c(), p.m(), p.n());
      device.matmul(
          scope.of(p.a(), p.m(), p.k()), false, scope.of(p.b(), p.k(), p.n()), false, c, true);
      return c.toArray();
    }
  }
}
