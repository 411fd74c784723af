package dev.stemma.transformer.internal.hub;

import dev.stemma.tensor.internal.files.Disk;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;

/**
 * One model's part of the cache, laid out as {@code huggingface_hub} lays it out.
 *
 * <pre>
 * models--owner--name/blobs/HASH                 a file's contents
 *                     snapshots/COMMIT/FILE      a link to its blob
 *                     .no_exist/COMMIT/FILE      a note that the commit has no such file
 *                     refs/REVISION              the commit to use offline
 * </pre>
 */
final class ModelCache {
  private final Path root;
  private final Path locks;
  private final String revision;

  ModelCache(Path cache, String name, String revision) {
    this.revision = revision;
    String folder = "models--" + name.replace("/", "--");
    this.root = cache.resolve(folder);
    this.locks = cache.resolve(".locks").resolve(folder);
  }

  /** The commit that the revision stood for when it was last fetched. */
  Optional<String> commit() {
    if (RemoteFile.isCommit(revision)) {
      return Optional.of(revision);
    }
    try {
      return Optional.of(Files.readString(reference()).strip()).filter(RemoteFile::isCommit);
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  void setCommit(String commit) throws IOException {
    if (!commit().equals(Optional.of(commit))) {
      Path draft = Files.writeString(draft(), commit);
      Disk.rename(draft, withParents(reference()));
    }
  }

  Path snapshot(String commit) {
    return root.resolve("snapshots").resolve(commit);
  }

  Path blob(RemoteFile file) throws IOException {
    return withParents(root.resolve("blobs").resolve(file.hash()));
  }

  Path lock(RemoteFile file) throws IOException {
    return withParents(locks.resolve(file.hash() + ".lock"));
  }

  /**
   * Shows a blob in a snapshot, as a link. Where there are no links, as on Windows, a new blob
   * moves there and one that others may use is copied.
   */
  void link(RemoteFile file, String commit, boolean isNew) throws IOException {
    Path entry = withParents(snapshot(commit).resolve(file.name()));
    Path draft = draft();
    try {
      Files.createSymbolicLink(
          draft, Objects.requireNonNull(entry.getParent()).relativize(blob(file)));
      Files.readSymbolicLink(draft); // Wine reports success without making one.
    } catch (FileSystemException | UnsupportedOperationException _) {
      draft = isNew ? blob(file) : Files.copy(blob(file), draft);
    }
    moveUnlessPresent(draft, entry);
  }

  /** Another process may have been first, and may have that file open or mapped by now. */
  static void moveUnlessPresent(Path from, Path to) throws IOException {
    try {
      if (!Files.exists(to)) {
        Disk.rename(from, to);
      }
      Files.deleteIfExists(from);
    } catch (IOException e) {
      if (!Files.exists(to)) {
        throw e;
      }
    }
  }

  boolean isKnownAbsent(String commit, String file) {
    return Files.exists(absenceNote(commit, file));
  }

  void noteAbsent(String commit, String file) throws IOException {
    if (Files.isWritable(root)) { // A read-only cache works too, at the price of asking again.
      Files.write(withParents(absenceNote(commit, file)), new byte[0]);
    }
  }

  private Path absenceNote(String commit, String file) {
    return root.resolve(".no_exist").resolve(commit).resolve(file);
  }

  private Path reference() {
    return root.resolve("refs").resolve(revision);
  }

  private Path draft() throws IOException {
    return withParents(root.resolve("blobs").resolve(UUID.randomUUID() + ".incomplete"));
  }

  private static Path withParents(Path file) throws IOException {
    Files.createDirectories(Objects.requireNonNull(file.getParent()));
    return file;
  }
}
