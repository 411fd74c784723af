package dev.stemma.tensor.internal.storage;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/** A file's bytes in memory: mapped if they lie whole on the disk, even inside a jar. */
final class FileBytes {
  private static final int PIECE = 1 << 16;

  // A zip entry's local header, from PKWARE's APPNOTE, 4.3.7.
  private static final int SIGNATURE = 0x04034b50;
  private static final int HEADER = 30;
  private static final int METHOD = 8;
  private static final int STORED_SIZE = 18;
  private static final int NAME_LENGTH = 26;
  private static final int EXTRA_LENGTH = 28;

  private FileBytes() {}

  /** A file inside a jar is held to the jar's checksum of it. */
  static MemorySegment of(Path file, Arena arena) throws IOException, FormatException {
    if (file.getFileSystem().equals(FileSystems.getDefault())) {
      return map(file, arena);
    }
    if (!file.getFileSystem().supportedFileAttributeViews().contains("zip")) {
      return copy(file, arena);
    }
    Path jar = Path.of(file.getFileSystem().toString());
    String name = file.toAbsolutePath().normalize().toString().substring(1);
    MemorySegment inPlace = Files.isRegularFile(jar) ? entry(map(jar, arena), name) : null;
    MemorySegment bytes = inPlace == null ? copy(file, arena) : inPlace;
    CRC32 sum = new CRC32();
    for (long at = 0; at < bytes.byteSize(); at += Integer.MAX_VALUE / 2) {
      sum.update(
          bytes.asSlice(at, Math.min(Integer.MAX_VALUE / 2, bytes.byteSize() - at)).asByteBuffer());
    }
    if (!Files.getAttribute(file, "zip:crc").equals(sum.getValue())) {
      throw new FormatException("its bytes in " + jar + " are damaged");
    }
    return bytes;
  }

  /** Null if it is compressed, or an entry before it does not give its size up front. */
  private static @Nullable MemorySegment entry(MemorySegment zip, String name) {
    MemorySegment wanted = MemorySegment.ofArray(name.getBytes(UTF_8));
    for (long at = 0; at + HEADER <= zip.byteSize(); ) {
      ByteBuffer header = ByteBuffer.wrap(zip.asSlice(at, HEADER).toArray(JAVA_BYTE));
      int nameLength = header.order(LITTLE_ENDIAN).getChar(NAME_LENGTH);
      long start = at + HEADER + nameLength + header.getChar(EXTRA_LENGTH);
      long size = Integer.toUnsignedLong(header.getInt(STORED_SIZE));
      if (header.getInt(0) != SIGNATURE || start + size > zip.byteSize()) {
        return null;
      }
      if (zip.asSlice(at + HEADER, nameLength).mismatch(wanted) < 0) {
        return header.getChar(METHOD) == 0 && size > 0 ? zip.asSlice(start, size) : null;
      }
      at = start + size;
    }
    return null;
  }

  private static MemorySegment map(Path file, Arena arena) throws IOException {
    try (FileChannel channel = FileChannel.open(file)) {
      return channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size(), arena);
    }
  }

  private static MemorySegment copy(Path file, Arena arena) throws IOException {
    MemorySegment bytes = arena.allocate(Files.size(file));
    byte[] piece = new byte[PIECE];
    try (InputStream in = Files.newInputStream(file)) {
      long at = 0;
      for (int count = in.read(piece); count >= 0; at += count, count = in.read(piece)) {
        MemorySegment.copy(piece, 0, bytes, JAVA_BYTE, at, count);
      }
    }
    return bytes;
  }
}
