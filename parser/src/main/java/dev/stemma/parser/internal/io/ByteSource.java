package dev.stemma.parser.internal.io;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_32BE;
import static java.nio.charset.StandardCharsets.UTF_32LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.stemma.tensor.InvalidInputException;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.Charset;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;
import org.tukaani.xz.XZIOException;
import org.tukaani.xz.XZInputStream;

/** The decompressed bytes of an input, and their encoding. The first bytes tell both. */
public record ByteSource(InputStream bytes, Charset charset, String name) {
  private static final int BUFFER_BYTES = 1 << 16;

  /** Four times what {@code xz -9} needs, so that no header can ask for the whole heap. */
  private static final int XZ_MEMORY_KIB = 260 << 10;

  private static final String OTHER_ARCHIVES = "504b0304|425a683[1-9]|28b52ffd";

  static InputStream openFile(Path file) {
    if (Files.isDirectory(file)) {
      throw new InvalidInputException(file + ": this is a folder. Name the files in it.");
    }
    try {
      return Files.newInputStream(file);
    } catch (NoSuchFileException e) {
      throw new InvalidInputException(file + ": there is no such file. Check the path.", e);
    } catch (AccessDeniedException e) {
      throw new InvalidInputException(file + ": reading is denied. Check its permissions.", e);
    } catch (FileSystemException e) {
      throw new InvalidInputException(file + ": " + e.getReason() + ". Check the path.", e);
    } catch (IOException e) {
      throw failure(file.toString(), e);
    }
  }

  /** A byte order mark overrules {@code asked}; with neither, the encoding is UTF-8. */
  public static ByteSource of(InputStream raw, String name, @Nullable Charset asked) {
    try {
      InputStream bytes = decompressed(new BufferedInputStream(raw, BUFFER_BYTES), name);
      return new ByteSource(bytes, charset(firstBytes(bytes), name, asked), name);
    } catch (IOException e) {
      throw failure(name, e);
    }
  }

  /** Tells a damaged archive, which the user can mend, from a failing disk. */
  public static RuntimeException failure(String where, IOException e) {
    if (e instanceof EOFException || e instanceof ZipException || e instanceof XZIOException) {
      String cause = e instanceof EOFException ? "it ends too early" : e.getMessage();
      return new InvalidInputException(
          where
              + ": the compressed data cannot be read ("
              + cause
              + "). Copy or compress the file again.",
          e);
    }
    return new UncheckedIOException(where + ": " + e.getMessage(), e);
  }

  private static InputStream decompressed(InputStream in, String name) throws IOException {
    String start = firstBytes(in);
    if (start.startsWith("1f8b")) {
      return new BufferedInputStream(new GZIPInputStream(in, BUFFER_BYTES));
    }
    if (start.equals("fd377a58")) {
      return new BufferedInputStream(new XZInputStream(in, XZ_MEMORY_KIB));
    }
    if (start.matches(OTHER_ARCHIVES)) {
      throw new InvalidInputException(
          name
              + ": this is a zip, bzip2 or zstd archive. Unpack it, or compress it with gzip or xz.");
    }
    return in;
  }

  private static Charset charset(String start, String name, @Nullable Charset asked) {
    // U+FEFF, the mark, in each encoding; UTF-32LE's begins with UTF-16LE's.
    for (Charset marked : List.of(UTF_8, UTF_32LE, UTF_32BE, UTF_16LE, UTF_16BE)) {
      if (start.startsWith(HexFormat.of().formatHex("\uFEFF".getBytes(marked)))) {
        return marked;
      }
    }
    if (asked != null) {
      return asked;
    }
    // Such bytes are valid UTF-8, so nothing later would refuse them.
    if (start.matches("..00..00|00..00..")) {
      throw new InvalidInputException(
          name
              + ":1: this looks like UTF-16 without a byte order mark. Pass --encoding UTF-16LE or --encoding UTF-16BE.");
    }
    return UTF_8;
  }

  /** Returns up to four bytes in hexadecimal, and leaves them unread. */
  private static String firstBytes(InputStream in) throws IOException {
    in.mark(4);
    byte[] start = in.readNBytes(4);
    in.reset();
    return HexFormat.of().formatHex(start);
  }
}
