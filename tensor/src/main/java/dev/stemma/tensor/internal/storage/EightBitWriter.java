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
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Writes the files that {@link EightBit} reads. */
public final class EightBitWriter {
  private static final int LEVELS = 127;

  private EightBitWriter() {}

  /** Writes some tensors of a source, each row rounded to 255 even steps about zero. */
  public static void write(
      NamedTensors source, Collection<String> names, Scope scope, Path target) {
    Map<String, SafetensorsHeader.Entry> entries = new LinkedHashMap<>();
    List<ByteBuffer> data = new ArrayList<>();
    for (String name : names) {
      int[] shape = source.shape(name);
      float[] cells = elements(source, name, scope);
      if (shape.length == 2 && shape[0] > 1) {
        float[] scales = new float[shape[0]];
        entries.put(name, new SafetensorsHeader.Entry(StoredType.I8, shape));
        data.add(rounded(cells, scales));
        entries.put(
            name + EightBit.SCALES,
            new SafetensorsHeader.Entry(StoredType.F32, new int[] {shape[0]}));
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

  /** A tensor's elements, by way of the scope's memory. */
  public static float[] elements(NamedTensors source, String name, Scope scope) {
    Tensor tensor = scope.empty(source.shape(name));
    source.read(name, tensor);
    float[] cells = tensor.toArray();
    scope.release(tensor);
    return cells;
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
