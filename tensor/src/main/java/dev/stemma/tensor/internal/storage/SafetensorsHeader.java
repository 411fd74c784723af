package dev.stemma.tensor.internal.storage;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.stemma.tensor.ElementType;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.internal.Json;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The start of a safetensors file: eight bytes of length, then a JSON object that gives each
 * tensor's {@code dtype}, {@code shape} and {@code data_offsets} in the rest of the file.
 */
public final class SafetensorsHeader {
  private static final String METADATA = "__metadata__";
  private static final int ZIP_SIGNATURE = 0x04034b50;
  private static final ValueLayout.OfLong LENGTH =
      ValueLayout.JAVA_LONG_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);

  private record Range(long begin, long end) {}

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Entry(StoredType type, int[] shape) {}

  private SafetensorsHeader() {}

  /** The tensors of a whole file. */
  public static Map<String, StoredTensor> parse(MemorySegment file) throws FormatException {
    long length = file.byteSize() < Long.BYTES ? -1 : file.get(LENGTH, 0);
    if (length < 0 || length > file.byteSize() - Long.BYTES) {
      throw new FormatException(
          (int) length == ZIP_SIGNATURE
              ? "this is a zip archive, as torch.save writes, and not what"
                  + " safetensors.torch.save_model writes"
              : "the file is cut short, or is not in the safetensors format");
    }
    JsonNode header = json(file.asSlice(Long.BYTES, length));
    MemorySegment data = file.asSlice(Long.BYTES + length);
    Map<String, StoredTensor> tensors = new LinkedHashMap<>();
    List<Range> ranges = new ArrayList<>();
    for (Map.Entry<String, JsonNode> entry : header.properties()) {
      if (entry.getKey().equals(METADATA)) {
        continue;
      }
      try {
        JsonNode fields = entry.getValue();
        Range range = range(fields, data);
        MemorySegment bytes = data.asSlice(range.begin, range.end - range.begin);
        tensors.put(
            entry.getKey(), StoredTensor.dense(type(fields), longs(fields, "shape"), bytes));
        ranges.add(range);
      } catch (FormatException e) {
        throw new FormatException("at tensor '" + entry.getKey() + "', " + e.getMessage());
      }
    }
    requireTiling(ranges, data.byteSize());
    return tensors;
  }

  /** The header for float tensors whose cells follow in the map's order. */
  public static ByteBuffer of(Map<String, Tensor> tensors) {
    Map<String, Entry> entries = new LinkedHashMap<>();
    tensors.forEach(
        (name, tensor) -> {
          if (tensor.type() != ElementType.F32 || name.equals(METADATA)) {
            throw new IllegalArgumentException("Cannot write " + tensor + " as " + name);
          }
          entries.put(name, new Entry(StoredType.F32, tensor.shape()));
        });
    return ofEntries(entries);
  }

  static ByteBuffer ofEntries(Map<String, Entry> entries) {
    ObjectNode header = Json.object();
    header.putObject(METADATA).put("format", "pt"); // transformers asks for this.
    long offset = 0;
    for (Map.Entry<String, Entry> named : entries.entrySet()) {
      Entry entry = named.getValue();
      long end =
          offset
              + Arrays.stream(entry.shape)
                  .asLongStream()
                  .reduce(entry.type.bytes(), Math::multiplyExact);
      ObjectNode fields = header.putObject(named.getKey()).put("dtype", entry.type.name());
      Arrays.stream(entry.shape).forEach(fields.putArray("shape")::add);
      fields.putArray("data_offsets").add(offset).add(end);
      offset = end;
    }
    byte[] json = header.toString().getBytes(StandardCharsets.UTF_8);
    int padded = Math.ceilDiv(json.length, Long.BYTES) * Long.BYTES;
    ByteBuffer bytes = ByteBuffer.allocate(Long.BYTES + padded).order(ByteOrder.LITTLE_ENDIAN);
    bytes.putLong(padded).put(json);
    while (bytes.hasRemaining()) {
      bytes.put((byte) ' ');
    }
    return bytes.flip();
  }

  private static JsonNode json(MemorySegment bytes) throws FormatException {
    if (bytes.byteSize() > Json.SMALL) {
      throw new FormatException("the header is larger than " + (Json.SMALL >> 20) + " MiB");
    }
    try {
      JsonNode header =
          Json.parse(new ByteArrayInputStream(bytes.toArray(ValueLayout.JAVA_BYTE)), Json.SMALL);
      if (!header.isObject()) {
        throw new FormatException("the header is not a JSON object");
      }
      return header;
    } catch (IOException e) {
      throw new FormatException("the header is not valid JSON (" + Json.reason(e) + ")");
    }
  }

  private static StoredType type(JsonNode fields) throws FormatException {
    String name = fields.path("dtype").asText();
    return Arrays.stream(StoredType.values())
        .filter(type -> type.name().equals(name))
        .findFirst()
        .orElseThrow(() -> new FormatException("the dtype '" + name + "' is unknown"));
  }

  private static Range range(JsonNode fields, MemorySegment data) throws FormatException {
    long[] offsets = longs(fields, "data_offsets");
    if (offsets.length != 2 || offsets[0] < 0 || offsets[1] < offsets[0]) {
      throw new FormatException("data_offsets is not a range");
    }
    if (offsets[1] > data.byteSize()) {
      throw new FormatException("the file is cut short");
    }
    return new Range(offsets[0], offsets[1]);
  }

  private static long[] longs(JsonNode fields, String key) throws FormatException {
    JsonNode list = fields.path(key);
    if (!list.isArray()
        || !list.valueStream()
            .allMatch(item -> item.isIntegralNumber() && item.canConvertToLong())) {
      throw new FormatException(key + " is not a list of whole numbers");
    }
    return list.valueStream().mapToLong(JsonNode::longValue).toArray();
  }

  /** The format gives each byte to one tensor, so a file never describes more than it holds. */
  private static void requireTiling(List<Range> ranges, long bytes) throws FormatException {
    ranges.sort(Comparator.comparingLong(Range::begin).thenComparingLong(Range::end));
    long covered = 0;
    for (Range range : ranges) {
      if (range.begin != covered) {
        throw new FormatException("tensors overlap or leave a gap at byte " + covered + " of data");
      }
      covered = range.end;
    }
    if (covered != bytes) {
      throw new FormatException((bytes - covered) + " bytes follow the last tensor");
    }
  }
}
