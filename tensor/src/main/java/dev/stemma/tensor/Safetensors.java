package dev.stemma.tensor;

import dev.stemma.tensor.internal.files.Disk;
import dev.stemma.tensor.internal.storage.EightBit;
import dev.stemma.tensor.internal.storage.MappedTensors;
import dev.stemma.tensor.internal.storage.SafetensorsHeader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.util.Map;
import java.util.UUID;

/**
 * Reads and writes the safetensors format: a JSON header, then each tensor's little-endian
 * elements. Elements move in small pieces, so a file of any size costs little memory.
 */
public final class Safetensors {
  private static final int PIECE_ELEMENTS = 1 << 18;

  private Safetensors() {}

  /**
   * Maps a file into memory. Its F32, F16 and BF16 tensors are read as floats, as are the 8-bit
   * matrices of a quantised Stemma model.
   *
   * @throws InvalidInputException if the file is missing or damaged
   */
  public static NamedTensors open(Path file) {
    return new EightBit(MappedTensors.open(file, SafetensorsHeader::parse));
  }

  /**
   * Writes float tensors in the map's order, and returns once they are on the disk. If it fails, a
   * file of that name is as it was.
   */
  public static void write(Path file, Map<String, Tensor> tensors) {
    try {
      Path draft = file.resolveSibling("." + UUID.randomUUID() + ".tmp");
      try {
        writeNew(draft, tensors);
        if (Files.exists(file)
            && Files.getFileAttributeView(file, PosixFileAttributeView.class) != null) {
          Files.setPosixFilePermissions(draft, Files.getPosixFilePermissions(file));
        }
        Disk.rename(draft, file);
      } finally {
        Files.deleteIfExists(draft);
      }
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot write " + file + ": " + e.getMessage(), e);
    }
  }

  private static void writeNew(Path file, Map<String, Tensor> tensors) throws IOException {
    ByteBuffer header = SafetensorsHeader.of(tensors);
    try (Arena arena = Arena.ofConfined();
        FileChannel out =
            FileChannel.open(file, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
      writeFully(out, header);
      MemorySegment buffer = arena.allocate(ValueLayout.JAVA_FLOAT, PIECE_ELEMENTS);
      for (Tensor tensor : tensors.values()) {
        for (long first = 0; first < tensor.size(); first += PIECE_ELEMENTS) {
          int elements = (int) Math.min(PIECE_ELEMENTS, tensor.size() - first);
          MemorySegment piece = buffer.asSlice(0, (long) elements * Float.BYTES);
          tensor.block().backend().download(tensor.region(first, elements), piece);
          writeFully(out, littleEndian(piece));
        }
      }
      out.force(true);
    }
  }

  private static ByteBuffer littleEndian(MemorySegment floats) {
    ValueLayout stored = ValueLayout.JAVA_FLOAT.withOrder(ByteOrder.LITTLE_ENDIAN);
    MemorySegment.copy(
        floats, ValueLayout.JAVA_FLOAT, 0, floats, stored, 0, floats.byteSize() / Float.BYTES);
    return floats.asByteBuffer();
  }

  private static void writeFully(FileChannel out, ByteBuffer bytes) throws IOException {
    while (bytes.hasRemaining()) {
      out.write(bytes);
    }
  }
}
