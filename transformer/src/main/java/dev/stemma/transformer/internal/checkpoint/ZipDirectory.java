package dev.stemma.transformer.internal.checkpoint;

import dev.stemma.tensor.internal.storage.FormatException;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.SeekableByteChannel;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipFile;
import org.apache.commons.compress.utils.SeekableInMemoryByteChannel;

/** Finds the entries of a zip archive in place. PyTorch stores them uncompressed, to be mapped. */
final class ZipDirectory {
  private static final int LOCAL_HEADER = 0x04034b50;
  private static final int MAX_HEADER_BYTES = 2 << 20;

  private ZipDirectory() {}

  static boolean isZip(MemorySegment file) throws FormatException {
    return new ByteCursor(file, 0).unsigned(4) == LOCAL_HEADER;
  }

  /** Each entry's bytes, by name. */
  static Map<String, MemorySegment> read(MemorySegment file) throws FormatException {
    List<ZipArchiveEntry> listed;
    try (ZipFile zip = ZipFile.builder().setSeekableByteChannel(new Headers(file)).get()) {
      listed = Collections.list(zip.getEntries());
    } catch (IOException | RuntimeException _) {
      throw new FormatException(
          "the file is cut short, or its zip directory is missing, damaged or far too long");
    }
    Map<String, MemorySegment> entries = new LinkedHashMap<>();
    for (ZipArchiveEntry entry : listed) {
      if (entry.getMethod() != ZipArchiveEntry.STORED) {
        throw new FormatException(entry.getName() + " is compressed, which torch.save never does");
      }
      MemorySegment bytes = new ByteCursor(file, entry.getDataOffset()).take(entry.getSize());
      if (entries.put(entry.getName(), bytes) != null) {
        throw new FormatException("the zip archive holds " + entry.getName() + " twice");
      }
    }
    return entries;
  }

  /** The file as a channel that ends after so many bytes were read, which bounds the entries. */
  private static final class Headers extends SeekableInMemoryByteChannel {
    private final MemorySegment file;
    private long position;
    private int allowance = MAX_HEADER_BYTES;

    Headers(MemorySegment file) {
      this.file = file;
    }

    @Override
    public int read(ByteBuffer to) {
      int count = Math.clamp(size() - position, 0, to.remaining());
      allowance -= count;
      if (count == 0 || allowance < 0) {
        return -1;
      }
      to.put(file.asSlice(position, count).asByteBuffer());
      position += count;
      return count;
    }

    @Override
    public long position() {
      return position;
    }

    @Override
    public SeekableByteChannel position(long to) {
      position = to;
      return this;
    }

    @Override
    public long size() {
      return file.byteSize();
    }
  }
}
