package dev.stemma.bench.suites;

import dev.stemma.bench.limits.Limit;
import dev.stemma.bench.limits.Limits;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Backend;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.SplittableRandom;

/** Owns one case's device and inputs, and counts the work that a call does. */
public final class Fixture implements AutoCloseable {
  final Settings settings;
  final Backend device;
  final Scope scope;
  private final SplittableRandom random = new SplittableRandom(1);
  private final Deque<Runnable> closers = new ArrayDeque<>();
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

  /** Random cells from 0 to 1 that a call reads. */
  Tensor input(int... shape) {
    Tensor tensor = uncounted(shape);
    countBytes(tensor.size() * Float.BYTES, 1);
    return tensor;
  }

  /** Cells that a call writes. */
  Tensor output(int... shape) {
    return input(shape);
  }

  /** Cells that a call reads and writes. */
  Tensor updated(int... shape) {
    Tensor tensor = uncounted(shape);
    countBytes(tensor.size() * Float.BYTES, 2);
    return tensor;
  }

  /** Cells of which a call touches only some, for the case itself to count. */
  Tensor uncounted(int... shape) {
    Tensor tensor = scope.empty(shape);
    float[] cells = new float[Math.toIntExact(tensor.size())];
    for (int i = 0; i < cells.length; i++) {
      cells[i] = random.nextFloat();
    }
    tensor.set(cells);
    return tensor;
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

  /** The limit for a case that has been set up. */
  Limit limit(Measure measure) {
    return switch (measure) {
      case ARITHMETIC -> Limits.arithmetic(scope, settings.threads());
      case MEMORY -> Limits.memory(scope, settings.threads(), bytesHeld);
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
