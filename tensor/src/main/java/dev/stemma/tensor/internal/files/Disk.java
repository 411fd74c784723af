package dev.stemma.tensor.internal.files;

import dev.stemma.tensor.InvalidInputException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** File operations whose effect survives a power cut. */
public final class Disk {
  /** The system's words for mistakes that have no exception of their own. */
  private static final Set<String> WRONG_PATHS =
      Set.of("Not a directory", "Read-only file system", "File name too long");

  /**
   * Windows neither replaces nor removes a file that is in use, nor renames its folder. A virus
   * scanner opens every new file, and a reader maps a model's weights until it has loaded them.
   */
  private static final Duration PATIENCE =
      Duration.ofSeconds(System.getProperty("os.name").startsWith("Windows") ? 30 : 0);

  private Disk() {}

  /** Renames in one step, over any file of that name. */
  public static void rename(Path from, Path to) throws IOException {
    whenFree(PATIENCE, () -> Files.move(from, to, StandardCopyOption.ATOMIC_MOVE));
    syncFolder(Objects.requireNonNull(to.toAbsolutePath().getParent()));
  }

  /** Gives a file new content in one step. */
  public static void write(Path file, String text) {
    Path draft = file.resolveSibling(file.getFileName() + ".tmp");
    try {
      Files.createDirectories(Objects.requireNonNull(file.toAbsolutePath().getParent()));
      sync(Files.writeString(draft, text));
      rename(draft, file);
    } catch (IOException e) {
      throw cannotWrite(file, e);
    }
  }

  public static void copy(Path from, Path to) {
    try {
      Files.copy(from, to);
    } catch (IOException e) {
      throw cannotWrite(to, e);
    }
  }

  /** Removes a folder so that it is either whole or gone under its name. */
  public static void discard(Path folder) throws IOException {
    Path trash = folder.resolveSibling(".stemma-trash");
    deleteTree(trash);
    if (Files.exists(folder, LinkOption.NOFOLLOW_LINKS)) {
      rename(folder, trash);
      deleteTree(trash);
    }
  }

  /** Deletes a file or a folder, if it exists. Links are not followed. */
  public static void deleteTree(Path root) throws IOException {
    if (Files.isDirectory(root, LinkOption.NOFOLLOW_LINKS)) {
      for (Path child : list(root)) {
        deleteTree(child);
      }
    }
    delete(root);
  }

  /** Deletes a file or an empty folder, if it exists. */
  static void delete(Path file) throws IOException {
    whenFree(PATIENCE, () -> Files.deleteIfExists(file));
  }

  interface Change {
    void make() throws IOException;
  }

  /** Tries again for as long as the change is refused in the way that a file in use causes. */
  static void whenFree(Duration patience, Change change) throws IOException {
    long start = System.nanoTime();
    while (true) {
      try {
        change.make();
        return;
      } catch (FileSystemException e) {
        boolean inUse =
            e instanceof AccessDeniedException || e.getClass() == FileSystemException.class;
        if (!inUse
            || System.nanoTime() - start >= patience.toNanos()
            || Thread.currentThread().isInterrupted()) {
          throw e;
        }
        LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
      }
    }
  }

  public static List<Path> list(Path folder) throws IOException {
    try (Stream<Path> children = Files.list(folder)) {
      return children.sorted().toList();
    }
  }

  /** Names the place and the cause, and tells a wrong path from a full or failing disk. */
  public static RuntimeException cannotWrite(Object where, IOException e) {
    String mistake =
        switch (e) {
          case AccessDeniedException _ -> "permission denied";
          case NoSuchFileException _ -> "its folder does not exist";
          case FileAlreadyExistsException other -> other.getFile() + " is in the way";
          case FileSystemException other
              when WRONG_PATHS.contains(String.valueOf(other.getReason())) ->
              other.getReason();
          default -> null;
        };
    if (mistake != null) {
      return new InvalidInputException(
          "Cannot write " + where + ": " + mistake + ". Choose another place.", e);
    }
    String reason = e instanceof FileSystemException other ? other.getReason() : e.getMessage();
    String cause = Objects.requireNonNullElse(reason, e.toString());
    return new UncheckedIOException("Cannot write " + where + ": " + cause + ".", e);
  }

  public static void sync(Path file) throws IOException {
    try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
      channel.force(true);
    }
  }

  static void syncFolder(Path folder) {
    try (FileChannel channel = FileChannel.open(folder, StandardOpenOption.READ)) {
      channel.force(true);
    } catch (IOException _) {
      // Some systems cannot open a folder, and order its changes by themselves.
    }
  }
}
