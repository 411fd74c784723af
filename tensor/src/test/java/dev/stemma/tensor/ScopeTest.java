package dev.stemma.tensor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.stemma.tensor.spi.Backend;
import dev.stemma.tensor.spi.MemoryPool;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ScopeTest {
  private final Device device = Device.open(DeviceOptions.defaults().withName("reference"));
  private final MemoryPool pool = Backend.of(device).pool();
  private final Scope scope = device.scope();

  @AfterEach
  void close() {
    device.close();
  }

  @Test
  void tensorsDieWithTheirScope() {
    Tensor tensor = scope.filled(1, 4);
    Tensor view = tensor.region(1, 2);
    scope.close();
    assertDead(tensor, "scope closed");
    assertDead(view, "scope closed");
    assertThatIllegalStateException().isThrownBy(() -> scope.empty(1));
  }

  @Test
  void tensorsDieWithTheirDevice() {
    Tensor tensor = scope.filled(1, 4);
    device.close();
    assertDead(tensor, "device closed");
    assertThatIllegalStateException().isThrownBy(() -> device.scope().empty(1));
    scope.close();
    assertThat(pool.bytesHeld()).isZero();
  }

  @Test
  void aReleasedTensorStaysDeadWhenItsMemoryIsReused() {
    Tensor first = scope.filled(1, 4);
    Tensor view = first.region(0, 2);
    long address = first.address();
    scope.release(first);
    Tensor second = scope.filled(2, 2, 2);
    assertThat(second.address()).isEqualTo(address);
    assertDead(first, "released");
    assertDead(view, "released");
    assertThatIllegalArgumentException().isThrownBy(() -> scope.release(first));
    assertThat(second.toArray()).containsOnly(2);
  }

  @Test
  void aScopeReleasesOnlyItsOwn() {
    try (Scope other = device.scope()) {
      Tensor foreign = other.empty(1);
      assertThatIllegalArgumentException().isThrownBy(() -> scope.release(foreign));
    }
  }

  @Test
  void releasingSinceAMarkSparesOlderAndKeptTensors() {
    Tensor older = scope.filled(1, 1);
    long mark = scope.mark();
    Tensor dropped = scope.filled(2, 1);
    Tensor kept = scope.filled(3, 2);
    Tensor last = scope.filled(4, 1);
    scope.releaseSince(mark, List.of(kept.region(1, 1)));
    assertThat(older.item()).isEqualTo(1);
    assertThat(kept.toArray()).containsOnly(3);
    assertDead(dropped, "released");
    assertDead(last, "released");
  }

  @Test
  void liveTensorsAreAlignedAndNeverOverlap() {
    RandomGenerator random = new SplittableRandom(1);
    List<Tensor> live = new ArrayList<>();
    for (int i = 0; i < 600; i++) {
      if (!live.isEmpty() && random.nextInt(3) == 0) {
        scope.release(live.remove(random.nextInt(live.size())));
      } else {
        live.add(scope.empty(random.nextInt(4), 1 + (1 << random.nextInt(17))));
      }
    }
    assertThat(pool.allocations()).isGreaterThan(2);
    live.sort(Comparator.comparingLong(Tensor::address));
    long end = 0;
    for (Tensor tensor : live) {
      assertThat(tensor.address() % 256).isZero();
      assertThat(tensor.address()).isGreaterThanOrEqualTo(end);
      end = tensor.address() + tensor.segment().byteSize();
    }
  }

  @Test
  void aWarmScopeAllocatesNothingEvenForASmallerBatch() {
    allocateLikeAStep(500);
    long cold = pool.allocations();
    IntStream.of(500, 310, 499, 20, 500).forEach(this::allocateLikeAStep);
    assertThat(pool.allocations()).isEqualTo(cold);
  }

  @Test
  void closingTwiceDoesNotLendMemoryTwice() {
    scope.empty(1);
    scope.close();
    scope.close();
    assertThat(device.scope().empty(1).address()).isNotEqualTo(device.scope().empty(1).address());
  }

  @Test
  void aLastingScopeTakesWhatItNeedsAndFreesIt() {
    try (Scope lasting = device.lastingScope()) {
      lasting.empty(1024);
      assertThat(pool.bytesHeld()).isEqualTo(4096);
    }
    assertThat(pool.bytesHeld()).isZero();
  }

  private void allocateLikeAStep(int rows) {
    try (Scope step = device.scope()) {
      for (int layer = 0; layer < 4; layer++) {
        IntStream.of(1, 128, 384, 512, 128).forEach(width -> step.empty(rows, width));
      }
    }
  }

  private static void assertDead(Tensor tensor, String cause) {
    assertThatIllegalStateException().isThrownBy(tensor::toArray).withMessageContaining(cause);
    assertThatIllegalStateException().isThrownBy(tensor::address).withMessageContaining(cause);
    assertThatIllegalStateException().isThrownBy(() -> tensor.set(new float[(int) tensor.size()]));
  }
}
