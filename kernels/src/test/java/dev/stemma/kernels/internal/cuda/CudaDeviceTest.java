package dev.stemma.kernels.internal.cuda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stemma.kernels.internal.EventTimer;
import dev.stemma.tensor.DeviceOptions.Precision;
import dev.stemma.tensor.ElementType;
import dev.stemma.tensor.OutOfDeviceMemoryException;
import dev.stemma.tensor.RoundedCopies;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.AdamStep;
import dev.stemma.tensor.spi.Backend;
import dev.stemma.tensor.spi.Binary;
import dev.stemma.tensor.spi.Unary;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The host's side of the device: memory, staging, threads and the copies in bf16. */
class CudaDeviceTest {
  private final EmulatedCuda cuda = new EmulatedCuda(Precision.BF16);
  private final EmulatedDriver driver = cuda.driver;
  private final Backend device = cuda.device();
  private final Scope scope = device.scope();

  @AfterEach
  void closingFreesAll() {
    device.close();

    assertThat(driver.memory.bytesAllocated()).isZero();
    assertThat(driver.isOpen()).isFalse();
  }

  @Test
  void autoIsFp32UntilAJobAsksForMoreAndAPackedWeightKeepsItsArithmetic() {
    try (EmulatedCuda auto = new EmulatedCuda(Precision.AUTO);
        Scope own = auto.device().scope()) {
      Backend card = auto.device();
      Tensor x = own.filled(1 + 0x1p-10f, 1, 1);
      Tensor one = own.filled(1, 1, 1);
      Tensor y = own.empty(1, 1);
      Backend fastest = card.withArithmetic(Precision.AUTO);
      fastest.matmul(x, false, one, false, y, false);
      var packed = fastest.pack(own, one);
      assertThat(y.item()).isEqualTo(1);
      card.matmul(x, false, one, false, y, false);
      assertThat(y.item()).isEqualTo(x.item());
      card.packedLinear(x, packed, null, Unary.IDENTITY, y);
      assertThat(y.item()).isEqualTo(1);
    }
  }

  @Test
  void anUploadNeitherWaitsNorKeepsItsSource() {
    int waits = driver.waits();
    float[] values = {1, 2, 3};

    Tensor first = scope.of(values, 3);
    values[0] = 9;
    Tensor second = scope.of(values, 3);

    assertThat(driver.waits()).isEqualTo(waits);
    assertThat(first.toArray()).containsExactly(1, 2, 3);
    assertThat(second.toArray()).containsExactly(9, 2, 3);
  }

  @Test
  void aTensorLargerThanTheStagingRingArrivesWhole() {
    float[] values = new float[(StagingRing.PARTS + 1) * StagingRing.PART_BYTES / 4 + 3];
    for (int i = 0; i < values.length; i++) {
      values[i] = (float) i;
    }

    assertThat(Arrays.mismatch(scope.of(values, values.length).toArray(), values)).isEqualTo(-1);
  }

  @Test
  void aLateReadGivesTheValuesOfItsMomentAndWaitsForNothingLater() {
    Tensor x = scope.filled(1, 2);
    int waits = driver.waits();
    Supplier<float[]> first = x.toArrayLater();
    device.fill(x, 2);
    Supplier<float[]> second = x.toArrayLater();

    assertThat(driver.waits()).isEqualTo(waits);
    assertThat(CompletableFuture.supplyAsync(first).join()).containsExactly(1, 1);
    assertThat(second.get()).containsExactly(2, 2);
    assertThat(driver.waits()).isEqualTo(waits + 2);
    assertThat(first.get()).containsExactly(1, 1);
  }

  @Test
  void aLateReadOutlastsATurnOfTheStagingRing() {
    Supplier<int[]> late = scope.ofInts(7, 8).toIntArrayLater();
    int many = (StagingRing.PARTS + 1) * StagingRing.PART_BYTES / 4;
    scope.of(new float[many], many);

    assertThat(late.get()).containsExactly(7, 8);
  }

  @Test
  void eachCallMayComeOnAnotherThread() throws Exception {
    Tensor x = scope.empty(1, 1);
    Scope lasting = device.lastingScope();
    List<Runnable> calls =
        List.of(
            () -> x.set(3),
            () -> device.matmul(x, false, x, false, lasting.empty(1, 1), false),
            () -> device.unary(Unary.RELU, x, x),
            () -> assertThat(x.item()).isEqualTo(3),
            device::synchronize,
            lasting::close,
            device::close);

    for (Runnable call : calls) {
      FutureTask<Void> task = new FutureTask<>(call, null);
      new Thread(task).start();
      task.get();
    }
  }

  @Test
  void memoryIsFreedOnlyAfterTheKernelsThatUseIt() {
    Tensor y = scope.empty(2);
    try (Scope lasting = device.lastingScope()) {
      device.unary(Unary.IDENTITY, lasting.filled(5, 2), y);
    }

    assertThat(y.toArray()).containsExactly(5, 5);
  }

  @Test
  void aFullCardStaysUsable() {
    assertThatThrownBy(() -> scope.empty(1 << 28))
        .isInstanceOf(OutOfDeviceMemoryException.class)
        .hasMessageContaining("MiB are free");
    // Another program can take the memory between the question and the request.
    driver.failures.put("allocate", "CUDA_ERROR_OUT_OF_MEMORY");
    assertThatThrownBy(() -> scope.empty(1 << 24)).isInstanceOf(OutOfDeviceMemoryException.class);
    driver.failures.clear();

    assertThat(scope.filled(1, 1).item()).isEqualTo(1);
  }

  @Test
  void aFailedLaunchIsNamed() {
    driver.failures.put("launch", "CUDA_ERROR_ILLEGAL_ADDRESS");

    assertThatThrownBy(() -> scope.filled(1, 1)).hasMessageContaining("ILLEGAL_ADDRESS");
  }

  @Test
  void aBrokenContextIsStillReleased() {
    EmulatedCuda broken = new EmulatedCuda(Precision.BF16);
    broken.driver.failures.put("synchronize", "CUDA_ERROR_ILLEGAL_ADDRESS");

    assertThatThrownBy(broken::close).hasMessageContaining("ILLEGAL_ADDRESS");
    assertThat(broken.driver.isOpen()).isFalse();
  }

  @Test
  void aClosedDeviceRefusesWork() {
    Tensor x = scope.empty(1);
    device.close();

    assertThatThrownBy(() -> device.fill(x, 0)).isInstanceOf(IllegalStateException.class);
  }

  @Test
  void anEmptyTensorLaunchesNothing() {
    assertThat(scope.filled(1, 0).toArray()).isEmpty();
  }

  @Test
  void eventsTimeOnlyTheWorkBetweenThem() {
    Tensor x = scope.filled(0, 1);
    Runnable twoLaunches = () -> List.of(1f, 2f).forEach(value -> device.fill(x, value));

    assertThat(((EventTimer) device).elapsedMillis(twoLaunches)).isEqualTo(2);
  }

  @Test
  void aLinearLayerRoundsEachTensorOnce() {
    Tensor x = scope.filled(1, 3, 4);
    Tensor weight = scope.filled(1, 5, 4);
    Tensor dY = scope.filled(1, 3, 5);
    driver.launched.clear();

    device.linear(x, weight, null, Unary.IDENTITY, null, scope.empty(3, 5));
    device.matmul(dY, false, weight, false, scope.empty(3, 4), false);
    device.matmul(dY, true, x, false, scope.empty(5, 4), false);

    assertThat(driver.launched).filteredOn("round_to_bf16"::equals).hasSize(3);
  }

  @Test
  void aCopyEndsWithAnyWriteToItsSource() {
    Tensor whole = scope.filled(1, 6);
    Tensor x = whole.region(1, 1, 4);
    Tensor two = scope.filled(2, 1, 1);
    assertThat(squaredLength(x)).isEqualTo(4);

    whole.region(4, 1).set(3);
    assertThat(squaredLength(x)).isEqualTo(12);
    device.fill(whole.region(0, 2), 0);
    assertThat(squaredLength(x)).isEqualTo(11);
    device.matmul(two, false, two, false, whole.region(2, 1, 1), false);
    assertThat(squaredLength(x)).isEqualTo(26);
    assertThat(squaredLength(whole.region(1, 1, 2))).isEqualTo(16);
  }

  @Test
  void aCopyIsMadeOnceAndItsMemoryEndsWithItsSource() {
    Tensor x = scope.filled(1, 1, 8);
    device.synchronize();
    driver.launched.clear();
    squaredLength(x);
    squaredLength(x);
    assertThat(driver.launched).containsOnlyOnce("round_to_bf16");

    Tensor copy = RoundedCopies.find(x);
    scope.release(x);
    assertThatThrownBy(copy::toArray).hasMessageContaining("released");
    assertThat(squaredLength(scope.filled(2, 1, 8))).isEqualTo(32);
  }

  @Test
  void smallUploadsCrossTogetherAndEachKernelSeesTheOneBeforeIt() {
    Tensor x = scope.empty(1);
    Tensor seen = scope.empty(3);
    int before = driver.uploads;
    for (int i = 0; i < 3; i++) {
      x.set(i + 1);
      device.binary(Binary.MULTIPLY, x, scope.of(new float[] {10}, 1), seen.region(i, 1));
    }
    x.set(7);
    x.set(8);

    assertThat(seen.toArray()).containsExactly(10, 20, 30);
    assertThat(x.item()).isEqualTo(8);
    assertThat(driver.uploads).isEqualTo(before + 1);
  }

  @Test
  void anUploadDoesNotOvertakeAProduct() {
    Tensor x = scope.allocate(ElementType.BF16, 1, 8);
    Tensor y = scope.empty(1, 1);
    x.set(3, 0, 0, 0, 0, 0, 0, 0);
    device.synchronize();
    scope.ofInts(1); // From here on, launches are held.
    device.matmul(x, false, x, true, y, false);
    x.set(new float[8]);

    assertThat(y.item()).isEqualTo(9);
  }

  @Test
  void aHeldLaunchThatFailsIsNotSkipped() {
    Tensor x = scope.of(new float[] {-1, 2}, 2);
    device.unary(Unary.RELU, x, x);
    driver.failures.put("launch", "CUDA_ERROR_OUT_OF_MEMORY");
    assertThatThrownBy(x::toArray).isInstanceOf(OutOfDeviceMemoryException.class);
    driver.failures.clear();
    scope.ofInts(5, 6);

    assertThat(x.toArray()).containsExactly(0, 2);
  }

  @Test
  void adamWRoundsTheWeightsUntilSomethingElseWritesThemAndTheCopyGoesWithThem() {
    squaredLength(scope.filled(1, 1, 8));
    long held = device.pool().bytesHeld();
    try (Scope model = device.lastingScope()) {
      Tensor weights = model.filled(2, 16);
      Tensor row = weights.region(8, 1, 8);
      assertThat(squaredLength(row)).isEqualTo(32);

      device.adamW(
          new AdamStep(0.5f, 0.9f, 0.99f, 1, 1, 1, 1),
          new AdamStep.State(
              weights, scope.filled(0, 16), scope.filled(0, 16), scope.filled(0, 16)),
          null,
          scope.filled(0, 1));
      driver.launched.clear();
      assertThat(squaredLength(row)).isEqualTo(8);
      assertThat(driver.launched).doesNotContain("round_to_bf16");

      row.region(0, 1).set(3);
      assertThat(squaredLength(row)).isEqualTo(16);
    }
    assertThat(device.pool().bytesHeld()).isEqualTo(held);
  }

  private float squaredLength(Tensor row) {
    Tensor product = scope.empty(1, 1);
    device.matmul(row, false, row, true, product, false);
    return product.item();
  }
}
