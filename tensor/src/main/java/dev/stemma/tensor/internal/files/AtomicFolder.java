package dev.stemma.tensor.internal.files;

import dev.stemma.tensor.InvalidInputException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A folder whose files change all at once, though they keep their names and other files lie beside
 * them. New files are written to {@code .writing}, which one rename turns into {@code .next}. From
 * then on readers use that, until its files have been linked into the folder itself.
 */
public final class AtomicFolder {
  private static final String WRITING = ".writing";
  private static final String NEXT = ".next";

  private static final int MOST_READINGS = 10;

  /** Differs after any step of a replacement that a reader could notice. */
  private record Stamp(Path current, @Nullable Object manifest, @Nullable FileTime written) {
    static Stamp of(Path folder) {
      Path current = AtomicFolder.current(folder);
      try {
        var manifest =
            Files.readAttributes(current.resolve(Manifest.FILE), BasicFileAttributes.class);
        return new Stamp(current, manifest.fileKey(), manifest.lastModifiedTime());
      } catch (IOException _) {
        return new Stamp(current, null, null);
      }
    }
  }

  private AtomicFolder() {}

  /** Whether {@link #replace} would use, and then remove, an entry of this name. */
  public static boolean isReserved(String name) {
    return name.equals(WRITING) || name.equals(NEXT);
  }

  public static boolean exists(Path folder) {
    return Files.exists(current(folder).resolve(Manifest.FILE));
  }

  /** Lists what a copy needs of a folder that {@link #open} gave, the manifest first. */
  public static List<Path> files(Path opened) {
    return Stream.concat(Stream.of(Manifest.FILE), Manifest.read(opened).sha256().keySet().stream())
        .map(opened::resolve)
        .toList();
  }

  /** Checks the version and every checksum, and returns where the files are. */
  public static Path open(Path folder) {
    Path current = current(folder);
    Manifest.read(current).verify(current);
    return current;
  }

  /**
   * Reads a folder that a run may be writing to. A result or a failure from a time when the files
   * changed is dropped, and the reading starts again.
   */
  public static <T> T whileUnchanged(Path folder, Supplier<T> reading, Consumer<T> drop) {
    for (int i = 0; i < MOST_READINGS; i++) {
      Stamp before = Stamp.of(folder);
      try {
        T result = reading.get();
        if (before.equals(Stamp.of(folder))) {
          return result;
        }
        drop.accept(result);
      } catch (InvalidInputException | UncheckedIOException e) {
        if (before.equals(Stamp.of(folder))) {
          throw e;
        }
      }
    }
    throw new InvalidInputException(
        folder
            + ": a run replaces this model faster than it can be read. Wait for the run to end.");
  }

  /** Replaces the files with those that {@code writer} puts in the empty folder it is given. */
  public static void replace(Path folder, Consumer<Path> writer) {
    Path writing = folder.resolve(WRITING);
    try {
      Files.createDirectories(folder);
      settle(folder);
      try {
        writer.accept(Files.createDirectory(writing));
        Manifest.write(writing);
        Disk.syncFolder(writing);
        Disk.rename(writing, folder.resolve(NEXT));
      } finally {
        Disk.deleteTree(writing);
      }
      settle(folder);
    } catch (IOException e) {
      throw Disk.cannotWrite(folder, e);
    }
  }

  /** Finishes a replacement, whether it has just begun or was cut off. */
  public static void settle(Path folder) throws IOException {
    Path next = folder.resolve(NEXT);
    Path link = folder.resolve(WRITING);
    Disk.deleteTree(link);
    if (!Files.isDirectory(next)) {
      return;
    }
    for (String name : oldFiles(folder)) {
      Disk.delete(folder.resolve(name));
    }
    for (Path file : Disk.list(next)) {
      Path target = folder.resolve(file.getFileName());
      Disk.delete(target);
      try {
        Files.createLink(target, file);
      } catch (UnsupportedOperationException | FileSystemException _) {
        Disk.sync(Files.copy(file, target));
      }
    }
    Disk.syncFolder(folder);
    Disk.discard(next);
  }

  private static Path current(Path folder) {
    return Files.isDirectory(folder.resolve(NEXT)) ? folder.resolve(NEXT) : folder;
  }

  private static Set<String> oldFiles(Path folder) {
    try {
      return Manifest.read(folder).sha256().keySet();
    } catch (InvalidInputException _) {
      return Set.of();
    }
  }
}
