package dev.stemma.cli.internal;

import dev.stemma.parser.internal.io.Compression;
import dev.stemma.parser.internal.store.Disk;
import dev.stemma.tensor.InvalidInputException;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Where results go. A file is written under another name and renamed when it is whole, so a failure
 * leaves it as it was, and it may be the input.
 */
final class Output implements AutoCloseable {
  /** A file that the shell has opened, perhaps to add to it, is written to and never replaced. */
  private static final Pattern OPEN_DESCRIPTOR =
      Pattern.compile("/dev/stderr|(/dev|/proc/self)/fd/\\d+");

  private final String name;
  private final OutputStream stream;
  private final @Nullable Replacement replacement;
  private final boolean ownsStream;

  private record Replacement(Path draft, Path target) {}

  private Output(
      String name, OutputStream stream, @Nullable Replacement replacement, boolean ownsStream) {
    this.ownsStream = ownsStream;
    this.name = name;
    this.stream = stream;
    this.replacement = replacement;
  }

  /** No file, or {@code -}, is standard output. */
  static Output open(@Nullable Path file, Streams streams) {
    if (file == null || isStandard(file)) {
      return new Output("standard output", streams.out(), null, false);
    }
    Path folder = file.toAbsolutePath().getParent();
    if (Files.isDirectory(file) || folder == null || !Files.isDirectory(folder)) {
      throw new InvalidInputException(file + ": -o needs a file in a folder that exists.");
    }
    Optional<Compression> compression = Compression.ofName(file);
    try {
      boolean exists = Files.exists(file);
      if (exists
          && (!Files.isRegularFile(file) || OPEN_DESCRIPTOR.matcher(file.toString()).matches())) {
        return new Output(
            file.toString(),
            compressed(Files.newOutputStream(file, StandardOpenOption.APPEND), compression),
            null,
            true);
      }
      if (exists && !Files.isWritable(file)) {
        throw new AccessDeniedException(file.toString()); // A rename would not ask.
      }
      Path target = exists ? file.toRealPath() : file;
      Path draft = target.resolveSibling(".stemma-" + UUID.randomUUID() + ".tmp");
      draft.toFile().deleteOnExit();
      OutputStream stream = Files.newOutputStream(draft, StandardOpenOption.CREATE_NEW);
      if (exists && Files.getFileAttributeView(target, PosixFileAttributeView.class) != null) {
        Files.setPosixFilePermissions(draft, Files.getPosixFilePermissions(target));
      }
      return new Output(
          file.toString(), compressed(stream, compression), new Replacement(draft, target), true);
    } catch (IOException e) {
      throw Disk.cannotWrite(file, e);
    }
  }

  private static OutputStream compressed(OutputStream out, Optional<Compression> compression)
      throws IOException {
    return compression.isPresent() ? compression.get().writing(out) : out;
  }

  static boolean isStandard(Path file) {
    return file.toString().equals("-") || file.toString().equals("/dev/stdout");
  }

  /** Its failures name the file. */
  OutputStream stream() {
    return new FilterOutputStream(stream) {
      @Override
      public void write(byte[] bytes, int offset, int length) {
        Output.this.write(bytes, offset, length);
      }
    };
  }

  void printLine(String line) {
    byte[] bytes = (line + "\n").getBytes(StandardCharsets.UTF_8);
    write(bytes, 0, bytes.length);
  }

  /** Makes the results the file's content. */
  void commit() {
    if (replacement != null) {
      try {
        stream.close();
        Disk.sync(replacement.draft);
        Disk.rename(replacement.draft, replacement.target);
      } catch (IOException e) {
        throw Disk.cannotWrite(replacement.target, e);
      }
    }
  }

  @Override
  public void close() {
    try {
      if (ownsStream) {
        stream.close();
      } else {
        stream.flush();
      }
      if (replacement != null) {
        Files.deleteIfExists(replacement.draft);
      }
    } catch (IOException e) {
      throw Disk.cannotWrite(Path.of(name), e);
    }
  }

  private void write(byte[] bytes, int offset, int length) {
    try {
      stream.write(bytes, offset, length);
    } catch (IOException e) {
      throw Disk.cannotWrite(Path.of(name), e);
    }
  }
}
