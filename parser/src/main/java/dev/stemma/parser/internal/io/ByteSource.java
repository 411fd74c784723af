package dev.stemma.parser.internal.io;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_32BE;
import static java.nio.charset.StandardCharsets.UTF_32LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.stemma.parser.Input;
import dev.stemma.tensor.InvalidInputException;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.Charset;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.ProxyInputStream;

/** Opens the bytes of an input. The first ones tell its compression and its encoding. */
public final class ByteSource {
  private static final int BUFFER_BYTES = 1 << 16;

  private static final int SIGNATURE_BYTES = 4;
  private static final int SAMPLE_BYTES = 4_096;

  private ByteSource() {}

  public static void requireFile(Path file) {
    if (Files.isDirectory(file)) {
      throw new InvalidInputException(file + ": this is a folder. Name the files in it.");
    }
    if (!Files.exists(file)) {
      throw new InvalidInputException(
          file
              + (Files.notExists(file)
                  ? ": there is no such file. Check the path."
                  : ": it cannot be reached. Check the path and its folders' permissions."));
    }
  }

  public static InputStream openFile(Path file) {
    try {
      return Files.newInputStream(file);
    } catch (AccessDeniedException e) {
      throw new InvalidInputException(file + ": reading is denied. Check its permissions.", e);
    } catch (IOException e) {
      throw failure(file.toString(), e);
    }
  }

  /**
   * Takes over a stream. The result's failures are unchecked, and name the input.
   *
   * @param beforeWaiting runs when the stream has nothing more for now
   */
  public static Input.Content unpack(
      InputStream raw, String name, Charset asked, LongConsumer progress, Runnable beforeWaiting) {
    InputStream watched =
        new ProxyInputStream(raw) {
          @Override
          protected void beforeRead(int count) {
            if (!hasBytes(raw)) {
              beforeWaiting.run();
            }
          }

          @Override
          protected void afterRead(int count) {
            progress.accept(Math.max(0, count));
          }
        };
    try {
      InputStream bytes = buffered(watched, e -> failure(name, e));
      String start = peek(bytes);
      Optional<Compression> compression = Compression.ofContent(start);
      if (compression.isPresent()) {
        bytes = buffered(compression.get().reading(bytes), e -> damaged(name, e));
        start = peek(bytes);
      }
      Charset charset = charset(start, asked);
      NotText.refuse(start, charset, name);
      return new Input.Content(bytes, charset);
    } catch (IOException | RuntimeException e) {
      IOUtils.closeQuietly(raw, e::addSuppressed);
      throw e instanceof IOException cause ? damaged(name, cause) : (RuntimeException) e;
    }
  }

  private static boolean hasBytes(InputStream in) {
    try {
      return in.available() > 0;
    } catch (IOException _) {
      return false; // A named pipe cannot tell.
    }
  }

  private static RuntimeException failure(String name, IOException e) {
    return new UncheckedIOException("Cannot read " + name + ": " + e.getMessage(), e);
  }

  private static RuntimeException damaged(String name, IOException e) {
    Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
    return new InvalidInputException(
        "%s: the compressed data cannot be read (%s). Copy or compress the file again."
            .formatted(
                name, cause instanceof EOFException ? "it ends too early" : cause.getMessage()),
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
            return 0; // So that the buffer hands over what one read gave, and waits for no more.
          }
        },
        BUFFER_BYTES);
  }

  private static Charset charset(String start, Charset asked) {
    // U+FEFF, the mark, in each encoding; UTF-32LE's begins with UTF-16LE's.
    return Stream.of(UTF_8, UTF_32LE, UTF_32BE, UTF_16LE, UTF_16BE)
        .filter(marked -> start.startsWith(new String("\uFEFF".getBytes(marked), ISO_8859_1)))
        .findFirst()
        .orElse(asked);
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
