package dev.stemma.parser.internal.io;

import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.internal.files.Disk;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;
import org.apache.commons.io.output.ProxyOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * A file that is written under another name, compressed by its own, and renamed when it is whole.
 */
public final class OutputFile extends ProxyOutputStream {
  /** A file that the shell has opened, perhaps to add to it, is written to and never replaced. */
  private static final Pattern OPEN_DESCRIPTOR =
      Pattern.compile("/dev/std(out|err)|(/dev|/proc/self)/fd/\\d+");

  private final @Nullable Path draft;
  private final Path target;

  private OutputFile(OutputStream out, @Nullable Path draft, Path target) {
    super(out);
    this.draft = draft;
    this.target = target;
  }

  public static OutputFile open(Path file) {
    Path folder = file.toAbsolutePath().getParent();
    if (Files.isDirectory(file) || folder == null || !Files.isDirectory(folder)) {
      throw new InvalidInputException(
          file + ": the output must be a file in a folder that exists.");
    }
    Optional<Compression> compression = Compression.ofName(file);
    try {
      boolean exists = Files.exists(file);
      Path target = file;
      Path draft = null;
      OutputStream out;
      if (exists
          && (!Files.isRegularFile(file) || OPEN_DESCRIPTOR.matcher(file.toString()).matches())) {
        out = Files.newOutputStream(file, StandardOpenOption.APPEND);
      } else if (exists && !Files.isWritable(file)) {
        throw new AccessDeniedException(file.toString()); // A rename would not ask.
      } else {
        target = exists ? file.toRealPath() : file;
        draft = target.resolveSibling(".stemma-" + UUID.randomUUID() + ".tmp");
        draft.toFile().deleteOnExit();
        out = Files.newOutputStream(draft, StandardOpenOption.CREATE_NEW);
        if (exists && Files.getFileAttributeView(target, PosixFileAttributeView.class) != null) {
          Files.setPosixFilePermissions(draft, Files.getPosixFilePermissions(target));
        }
      }
      return new OutputFile(
          compression.isPresent() ? compression.get().writing(out) : out, draft, target);
    } catch (IOException e) {
      throw Disk.cannotWrite(file, e);
    }
  }

  /** Makes what was written the file's content. */
  public void commit() throws IOException {
    out.close();
    if (draft != null) {
      Disk.sync(draft);
      Disk.rename(draft, target);
    }
  }

  @Override
  public void close() throws IOException {
    try {
      out.close();
    } finally {
      if (draft != null) {
        Files.deleteIfExists(draft);
      }
    }
  }
}
