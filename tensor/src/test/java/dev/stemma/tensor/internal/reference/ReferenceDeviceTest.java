package dev.stemma.tensor.internal.reference;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Backend;
import dev.stemma.tensor.spi.Binary;
import dev.stemma.tensor.spi.Reduction;
import dev.stemma.tensor.spi.RowSegments;
import dev.stemma.tensor.spi.Unary;
import dev.stemma.tensor.spi.View;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What the comparisons with PyTorch, in the autograd and nn modules, do not reach. */
class ReferenceDeviceTest {
  private final Backend device = new ReferenceDevice();
  private final Scope scope = device.scope();
  private final Tensor x = scope.of(new float[] {-3, -1, -2, 4, 6, 5}, 2, 3);

  @AfterEach
  void close() {
    device.close();
  }

  @Test
  void findsRowMaxima() {
    Tensor maxima = scope.empty(2);
    device.reduce(
        Reduction.MAX, Unary.IDENTITY.formula(), View.of(maxima, 2, 1), false, View.of(x));
    assertThat(maxima.toArray()).containsExactly(-1, 6);
  }

  @Test
  void subtractsInPlaceOfEitherInput() {
    device.binary(Binary.SUBTRACT, x, scope.of(new float[] {1, 2}, 2, 1), x);
    device.binary(Binary.SUBTRACT, scope.filled(10, 1), x, x);
    assertThat(x.toArray()).containsExactly(14, 12, 13, 8, 6, 7);
  }

  @Test
  void mixingWritesAnEmptyGroupAsZeroAndLeavesOtherRows() {
    Tensor target = scope.filled(7, 3, 3);
    Tensor weights = scope.of(new float[] {2, 1}, 2);
    RowSegments mix =
        new RowSegments(scope.ofInts(2, 0), scope.ofInts(0, 2, 2), scope.ofInts(0, 1), weights);
    device.segmentSum(x, mix, target, false);
    assertThat(target.toArray()).containsExactly(0, 0, 0, 7, 7, 7, -2, 4, 1);
  }

  @Test
  void addsTheSquaresOfChosenRowsOnly() {
    Tensor total = scope.filled(100, 1);
    device.addSquares(x, scope.ofInts(0), total);
    assertThat(total.item()).isEqualTo(114);
  }
}
