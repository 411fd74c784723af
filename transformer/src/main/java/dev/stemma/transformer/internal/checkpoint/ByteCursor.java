package dev.stemma.transformer.internal.checkpoint;

import dev.stemma.tensor.internal.storage.FormatException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.charset.StandardCharsets;

/** Reads little-endian values from a file's bytes, refusing to go past their end. */
final class ByteCursor {
  private final MemorySegment bytes;
  private long position;

  ByteCursor(MemorySegment bytes, long position) {
    this.bytes = bytes;
    this.position = position;
  }

  long position() {
    return position;
  }

  MemorySegment take(long count) throws FormatException {
    if (position < 0 || count < 0 || count > bytes.byteSize() - position) {
      throw new FormatException("the file is cut short or damaged");
    }
    position += count;
    return bytes.asSlice(position - count, count);
  }

  ByteCursor skip(long count) throws FormatException {
    take(count);
    return this;
  }

  /** An integer of up to eight bytes. Only one of all eight can be negative. */
  long unsigned(int width) throws FormatException {
    MemorySegment digits = take(width);
    long value = 0;
    for (int i = width - 1; i >= 0; i--) {
      value = value << Byte.SIZE | Byte.toUnsignedLong(digits.get(ValueLayout.JAVA_BYTE, i));
    }
    return value;
  }

  String text(int count) throws FormatException {
    return new String(take(count).toArray(ValueLayout.JAVA_BYTE), StandardCharsets.UTF_8);
  }
}
