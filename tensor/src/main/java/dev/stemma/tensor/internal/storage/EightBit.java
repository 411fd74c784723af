package dev.stemma.tensor.internal.storage;

import dev.stemma.tensor.ElementType;
import dev.stemma.tensor.NamedTensors;
import dev.stemma.tensor.Tensor;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * Safetensors at a quarter of the size. A matrix is stored as I8, and under its name with {@code
 * .row_scales} as the F32 number that each row is multiplied by. Other tensors stay F32.
 */
public final class EightBit implements NamedTensors {
  static final String SCALES = ".row_scales";
  private static final int PIECE_CELLS = 1 << 16;

  private final MappedTensors file;
  private final Set<String> names = new LinkedHashSet<>();

  /** Reads such matrices as floats, and all else as the file does. */
  public EightBit(MappedTensors file) {
    this.file = file;
    names.addAll(file.names());
    file.names().stream().filter(this::isScaled).forEach(name -> names.remove(name + SCALES));
  }

  @Override
  public String origin() {
    return file.origin();
  }

  @Override
  public Set<String> names() {
    return Collections.unmodifiableSet(names);
  }

  @Override
  public int[] shape(String name) {
    return file.shape(name);
  }

  @Override
  public ElementType type(String name) {
    return isScaled(name) ? ElementType.I8 : file.type(name);
  }

  @Override
  public void read(String name, Tensor into) {
    if (into.type() == ElementType.I8
        && isScaled(name)
        && Arrays.equals(shape(name), into.shape())) {
      file.find(name).uploadTo(into);
      file.read(name + SCALES, into.scales());
      return;
    }
    if (!isScaled(name) || file.find(name).size() != into.size()) {
      file.read(name, into);
      return;
    }
    int[] shape = file.shape(name);
    int columns = shape[1];
    float[] scales = new float[shape[0]];
    file.find(name + SCALES).read(0, scales);
    int rowsAtOnce = Math.max(1, PIECE_CELLS / columns);
    for (int first = 0; first < scales.length; first += rowsAtOnce) {
      int rows = Math.min(rowsAtOnce, scales.length - first);
      byte[] steps = file.find(name).bytes((long) first * columns, rows * columns);
      float[] cells = new float[steps.length];
      for (int row = 0; row < rows; row++) {
        scale(steps, scales[first + row], cells, row * columns, columns);
      }
      into.region((long) first * columns, cells.length).set(cells);
    }
  }

  @Override
  public void close() {
    file.close();
  }

  private boolean isScaled(String name) {
    if (!file.names().contains(name + SCALES)) {
      return false;
    }
    StoredTensor matrix = file.find(name);
    StoredTensor scales = file.find(name + SCALES);
    return matrix.type() == StoredType.I8
        && matrix.shape().length == 2
        && matrix.size() > 0
        && scales.type() == StoredType.F32
        && scales.size() == matrix.shape()[0];
  }

  private static void scale(byte[] steps, float scale, float[] cells, int first, int count) {
    for (int i = first; i < first + count; i++) {
      cells[i] = steps[i] * scale;
    }
  }
}
