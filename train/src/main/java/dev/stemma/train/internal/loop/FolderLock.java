package dev.stemma.train.internal.loop;

import dev.stemma.tensor.InvalidInputException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.LoggerFactory;

/**
 * Keeps a second run out of a folder. Its file lies beside {@code checkpoint/}, since neither NFS
 * nor Windows removes a folder with an open file in it.
 */
final class FolderLock implements AutoCloseable {
  /** On Unix, a second run of this process would drop the lock merely by closing the file. */
  private static final Set<Path> HELD = ConcurrentHashMap.newKeySet();

  private final Path file;
  private final FileChannel channel;

  FolderLock(Path folder) throws IOException {
    file = Files.createDirectories(folder).toRealPath().resolve(".stemma-lock");
    synchronized (HELD) {
      if (HELD.contains(file)) {
        throw taken(folder);
      }
      channel = FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
      if (!tryLock(folder)) {
        channel.close();
        throw taken(folder);
      }
      HELD.add(file);
    }
  }

  @Override
  public void close() {
    try {
      channel.close();
      Files.deleteIfExists(file);
    } catch (IOException _) {
      // The next run has it open already. A file that nobody locks is in nobody's way.
    } finally {
      HELD.remove(file);
    }
  }

  private boolean tryLock(Path folder) {
    try {
      return channel.tryLock() != null;
    } catch (OverlappingFileLockException _) { // Another class loader's.
      return false;
    } catch (IOException e) { // As on some NFS and Lustre mounts.
      LoggerFactory.getLogger(FolderLock.class)
          .warn(
              "{} cannot be locked ({}), so nothing keeps a second run out of it.",
              folder,
              e.getMessage());
      return true;
    }
  }

  private static InvalidInputException taken(Path folder) {
    return new InvalidInputException(
        folder + ": another run is training here. Wait for it, or give `run` another folder.");
  }
}
