package dev.stemma.bench.suites;

import dev.stemma.bench.limits.Limit;
import dev.stemma.bench.limits.MachineLimits;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions.Precision;
import dev.stemma.tensor.ElementType;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Backend;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.DoubleSupplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Owns one case's device and inputs, and counts the work that a call does. */
public final class Fixture implements AutoCloseable {
  final Settings settings;
  final Backend device;
  final Scope scope;
  private final SplittableRandom random = new SplittableRandom(1);
  private final Deque<Runnable> closers = new ArrayDeque<>();
  private final List<Tensor> tensors = new ArrayList<>();
  private @Nullable Runnable check;
  private double flops;
  private long bytesHeld;
  private long bytesMoved;

  public Fixture(Settings settings) {
    this.settings = settings;
    device = settings.open();
    scope = device.lastingScope();
  }

  public Device device() {
    return device;
  }

  /** Random elements from 0 to 1 that a call reads. */
  Tensor input(int... shape) {
    Tensor tensor = uncounted(shape);
    countBytes(tensor.size() * Float.BYTES, 1);
    return tensor;
  }

  /** Elements that a case reads or writes, in the type that passes between the device's kernels. */
  Tensor activations(int... shape) {
    Tensor tensor = random(device.activationType(), shape);
    countBytes(tensor.size() * tensor.type().bytes(), 1);
    return tensor;
  }

  /** Elements that a call writes. */
  Tensor output(int... shape) {
    return input(shape);
  }

  /** Elements that a call reads and writes. */
  Tensor updated(int... shape) {
    Tensor tensor = uncounted(shape);
    countBytes(tensor.size() * Float.BYTES, 2);
    return tensor;
  }

  /** Elements of which a call touches only some, for the case itself to count. */
  Tensor uncounted(int... shape) {
    return random(ElementType.F32, shape);
  }

  private Tensor random(ElementType type, int... shape) {
    Tensor tensor = scope.allocate(type, shape);
    float[] elements = new float[Math.toIntExact(tensor.size())];
    for (int i = 0; i < elements.length; i++) {
      elements[i] = random.nextFloat();
    }
    tensor.set(elements);
    tensors.add(tensor);
    return tensor;
  }

  /** Indices that a call writes. */
  Tensor indices(int count) {
    tensors.add(scope.ofInts(new int[count]));
    return tensors.getLast();
  }

  Tensor distinctIndices(int count, int end) {
    return scope.ofInts(random.ints(0, end).distinct().limit(count).toArray());
  }

  void countBytes(long bytes, int passes) {
    bytesHeld += bytes;
    bytesMoved += passes * bytes;
  }

  void countFlops(double count) {
    flops += count;
  }

  double flops() {
    return flops;
  }

  double bytesMoved() {
    return (double) bytesMoved;
  }

  /** Gives the case a check of its own, in place of the reference device. */
  void checkWith(Runnable own) {
    check = own;
  }

  /** Makes a case's first call, and throws unless its result is right. */
  public void callAndCheck(Case timed, DoubleSupplier call) {
    var _ = call.getAsDouble();
    if (check != null) {
      check.run();
      return;
    }
    try (Fixture reference = new Fixture(settings.withDevice("reference"))) {
      var _ = timed.setUp().apply(reference).getAsDouble();
      for (int t = 0; t < tensors.size(); t++) {
        if (tensors.get(t).type() == ElementType.I32) {
          require(
              Arrays.equals(tensors.get(t).toIntArray(), reference.tensors.get(t).toIntArray()),
              "other indices",
              "the reference's");
          continue;
        }
        float[] actual = tensors.get(t).toArray();
        float[] expected = reference.tensors.get(t).toArray();
        double typical =
            IntStream.range(0, expected.length)
                .filter(i -> expected[i] != Backend.MASKED)
                .mapToDouble(i -> Math.abs(expected[i]))
                .average()
                .orElse(0);
        for (int i = 0; i < actual.length; i++) {
          requireNear(actual[i], expected[i], typical);
        }
      }
    }
  }

  void requireNear(double actual, double expected, double typical) {
    boolean fp32 = settings.precision() == Precision.FP32 || settings.precision() == Precision.AUTO;
    double tolerance = fp32 ? 1e-3 : settings.onGpu() ? 8e-2 : 2e-2;
    require(
        Math.abs(actual - expected) <= tolerance * (Math.abs(expected) + typical),
        actual,
        expected);
  }

  static void require(boolean right, Object actual, Object expected) {
    if (!right) {
      throw new IllegalStateException("The timed result is wrong: " + actual + ", not " + expected);
    }
  }

  /** The limit for a case that has been set up. */
  Limit limit(Measure measure) {
    return switch (measure) {
      case ARITHMETIC -> MachineLimits.arithmetic(scope, settings.threads());
      case MEMORY -> MachineLimits.memory(scope, settings.threads(), bytesHeld);
      case WORDS -> _ -> 0;
    };
  }

  void onClose(Runnable closer) {
    closers.push(closer);
  }

  @Override
  public void close() {
    closers.forEach(Runnable::run);
    device.close();
  }
}
