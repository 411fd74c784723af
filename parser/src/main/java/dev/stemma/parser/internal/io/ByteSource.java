package dev.stemma.parser.internal.io;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_32BE;
import static java.nio.charset.StandardCharsets.UTF_32LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.stemma.tensor.InvalidInputException;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.Charset;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.io.input.ProxyInputStream;
import org.jspecify.annotations.Nullable;

/** The decompressed bytes of an input, and their encoding. The first bytes tell both. */
public record ByteSource(InputStream bytes, Charset charset, String name) {
  private static final int BUFFER_BYTES = 1 << 16;

  private static final int SIGNATURE_BYTES = 4;
  private static final int SAMPLE_BYTES = 4_096;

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
      InputStream bytes = buffered(raw, e -> failure(name, e));
      String start = peek(bytes);
      Optional<Compression> compression = Compression.ofContent(start);
      if (compression.isPresent()) {
        bytes = buffered(compression.get().reading(bytes), e -> damaged(name, e));
        start = peek(bytes);
      }
      Charset charset = charset(start, asked);
      NotText.refuse(start, charset, name);
      return new ByteSource(bytes, charset, name);
    } catch (IOException e) {
      throw damaged(name, e);
    }
  }

  public static RuntimeException failure(String where, IOException e) {
    return new UncheckedIOException(where + ": " + e.getMessage(), e);
  }

  private static RuntimeException damaged(String name, IOException e) {
    return new InvalidInputException(
        "%s: the compressed data cannot be read (%s). Copy or compress the file again."
            .formatted(name, Objects.requireNonNullElse(e.getMessage(), "it ends too early")),
        e);
  }

  /** Each layer has its own exception, which tells a damaged archive from a failing disk. */
  private static InputStream buffered(
      InputStream in, Function<IOException, RuntimeException> failure) {
    return new BufferedInputStream(
        new ProxyInputStream(in) {
          @Override
          protected void handleIOException(IOException e) {
            throw failure.apply(e);
          }

          @Override
          public int available() {
            return 0; // A named pipe cannot tell.
          }
        },
        BUFFER_BYTES);
  }

  private static Charset charset(String start, @Nullable Charset asked) {
    // U+FEFF, the mark, in each encoding; UTF-32LE's begins with UTF-16LE's.
    return Stream.of(UTF_8, UTF_32LE, UTF_32BE, UTF_16LE, UTF_16BE)
        .filter(marked -> start.startsWith(new String("\uFEFF".getBytes(marked), ISO_8859_1)))
        .findFirst()
        .orElse(Objects.requireNonNullElse(asked, UTF_8));
  }

  /**
   * Returns the first bytes, one character each, and leaves them unread. It waits for no more than
   * a signature or a line, since the sender may be waiting for an answer.
   */
  private static String peek(InputStream in) throws IOException {
    byte[] start = new byte[SAMPLE_BYTES];
    int size = 0;
    int count = 0;
    in.mark(SAMPLE_BYTES);
    while (count >= 0 && size < SIGNATURE_BYTES && (size == 0 || start[size - 1] != '\n')) {
      count = in.read(start, size, start.length - size);
      size += Math.max(0, count);
    }
    in.reset();
    return new String(start, 0, size, ISO_8859_1);
  }
}
