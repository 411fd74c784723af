package dev.stemma.kernels.internal.cuda;

import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Backend;
import dev.stemma.tensor.spi.Strided;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Gives the kernels of tiles.ptx what they need: rows that start on 16-byte boundaries and are
 * whole quads. Tensors mostly are so already. Others go through a copy that is padded with zeros,
 * which spares those kernels a second, slow path.
 */
final class AlignedRows implements AutoCloseable {
  private final Gpu gpu;
  private final Backend device;
  private final Scope scratch;
  private final int size;
  private final Map<Tensor, Tensor> copies = new HashMap<>();
  private final List<Runnable> copiesBack = new ArrayList<>();

  /** For tensors that consist of runs of {@code size} elements, such as the heads of attention. */
  AlignedRows(Gpu gpu, Backend device, int size) {
    this.gpu = gpu;
    this.device = device;
    this.scratch = device.scope();
    this.size = size;
  }

  /** The length of a run as the kernels see it. */
  int size() {
    return Math.ceilDiv(size, 4) * 4;
  }

  /** A tensor that lives until this closes. The stream's order makes it safe to reuse at once. */
  Tensor temporary(int... shape) {
    return scratch.empty(shape);
  }

  /** The bytes from row to row of x, as the kernels see it. */
  int pitch(Tensor x) {
    return x.columns() / size * size() * x.type().bytes();
  }

  /** Where some columns begin in a row, as the kernels see it, in elements. */
  long offset(Strided columns) {
    return columns.first() / size * size();
  }

  Tensor input(Tensor x) {
    return fits(x) ? x : copies.computeIfAbsent(x, this::paddedInput);
  }

  private Tensor paddedInput(Tensor x) {
    Tensor padded = temporary(runs(x), size());
    gpu.launch(Kernel.PAD_ROWS)
        .reads(x)
        .writes(padded)
        .ints(runs(x), size, size())
        .run(Grid.ofQuads(runs(x), size()));
    return padded;
  }

  /** Where to write y. It gets there with {@link #finish}. */
  Tensor output(Tensor y) {
    return fits(y) ? y : copies.computeIfAbsent(y, this::paddedOutput);
  }

  private Tensor paddedOutput(Tensor y) {
    Tensor padded = temporary(runs(y), size());
    copiesBack.add(
        () -> device.copy(Strided.columnsOf(padded, 0), new Strided(y, 0, size, 1), runs(y), size));
    return padded;
  }

  void finish() {
    copiesBack.forEach(Runnable::run);
  }

  @Override
  public void close() {
    scratch.close();
  }

  private boolean fits(Tensor x) {
    return size == size() && x.address() % 16 == 0;
  }

  private int runs(Tensor x) {
    return Math.toIntExact(x.size() / size);
  }
}
