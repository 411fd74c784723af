package dev.stemma.tensor.internal.storage;

import dev.stemma.tensor.NamedTensors;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.Channels;
import java.nio.channels.WritableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Safetensors at a quarter of the size. A matrix is stored as I8, and under its name with {@code
 * .row_scales} as the F32 number that each row is multiplied by. Other tensors stay F32.
 */
public final class EightBit implements NamedTensors {
  private static final String SCALES = ".row_scales";
  private static final int LEVELS = 127;
  private static final int PIECE_CELLS = 1 << 16;

  private final MappedTensors file;
  private final Set<String> names = new LinkedHashSet<>();

  /** Reads such matrices as floats, and all else as the file does. */
  public EightBit(MappedTensors file) {
    this.file = file;
    names.addAll(file.names());
    file.names().stream().filter(this::isScaled).forEach(name -> names.remove(name + SCALES));
  }

  /** Writes all tensors of a source, each row rounded to 255 even steps about zero. */
  public static void write(NamedTensors source, Scope scope, Path target) {
    Map<String, SafetensorsHeader.Entry> entries = new LinkedHashMap<>();
    List<ByteBuffer> data = new ArrayList<>();
    for (String name : source.names()) {
      int[] shape = source.shape(name);
      Tensor tensor = scope.empty(shape);
      source.read(name, tensor);
      float[] cells = tensor.toArray();
      scope.release(tensor);
      if (shape.length == 2 && shape[0] > 1) {
        float[] scales = new float[shape[0]];
        entries.put(name, new SafetensorsHeader.Entry(StoredType.I8, shape));
        data.add(rounded(cells, scales));
        entries.put(
            name + SCALES, new SafetensorsHeader.Entry(StoredType.F32, new int[] {shape[0]}));
        data.add(bytes(scales));
      } else {
        entries.put(name, new SafetensorsHeader.Entry(StoredType.F32, shape));
        data.add(bytes(cells));
      }
    }
    data.addFirst(SafetensorsHeader.ofEntries(entries));
    try (WritableByteChannel out = Channels.newChannel(Files.newOutputStream(target))) {
      for (ByteBuffer part : data) {
        while (part.hasRemaining()) {
          out.write(part);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot write " + target + ": " + e.getMessage(), e);
    }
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
  public void read(String name, Tensor into) {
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
      into.view((long) first * columns, cells.length).set(cells);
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

  private static ByteBuffer rounded(float[] cells, float[] scales) {
    int columns = cells.length / scales.length;
    byte[] steps = new byte[cells.length];
    for (int i = 0; i < cells.length; i++) {
      scales[i / columns] = Math.max(scales[i / columns], Math.abs(cells[i]) / LEVELS);
    }
    for (int i = 0; i < cells.length; i++) {
      steps[i] =
          cells[i] == 0
              ? 0
              : (byte) Math.clamp(Math.round(cells[i] / scales[i / columns]), -LEVELS, LEVELS);
    }
    return ByteBuffer.wrap(steps);
  }

  private static ByteBuffer bytes(float[] cells) {
    ByteBuffer bytes =
        ByteBuffer.allocate(Math.multiplyExact(cells.length, Float.BYTES))
            .order(ByteOrder.LITTLE_ENDIAN);
    bytes.asFloatBuffer().put(cells);
    return bytes;
  }
}
