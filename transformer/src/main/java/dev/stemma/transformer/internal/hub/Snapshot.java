package dev.stemma.transformer.internal.hub;

import java.io.IOException;
import java.net.HttpURLConnection;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** The cached folder of one commit, filled file by file. */
final class Snapshot {
  // A file lock excludes other processes, but throws at other threads of this one.
  private static final Object ONE_THREAD = new Object();

  private final RemoteModel remote;
  private final ModelCache cache;
  private final String commit;

  Snapshot(RemoteModel remote, ModelCache cache, String commit) {
    this.remote = remote;
    this.cache = cache;
    this.commit = commit;
  }

  Path folder() {
    return cache.snapshot(commit);
  }

  /** Adds a file unless the commit has none of this name, and says whether it is there now. */
  boolean addIfPublished(String name) throws IOException {
    if (Files.exists(folder().resolve(name))) {
      return true;
    }
    if (cache.isKnownAbsent(commit, name)) {
      return false;
    }
    RemoteFile file;
    try {
      file = remote.describe(commit, name);
    } catch (StatusException e) {
      if (e.status() != HttpURLConnection.HTTP_NOT_FOUND) {
        throw e;
      }
      if (e.isFinal()) {
        cache.noteAbsent(commit, name);
      }
      return false;
    }
    add(file);
    return true;
  }

  void add(RemoteFile file) throws IOException {
    if (Files.exists(folder().resolve(file.name()))) {
      return;
    }
    synchronized (ONE_THREAD) {
      try (FileChannel lockFile =
          FileChannel.open(cache.lock(file), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
        try {
          lockFile.lock();
        } catch (IOException _) {
          // Some NFS and Lustre mounts have no locks. Each process then downloads for itself.
        }
        if (!Files.exists(folder().resolve(file.name()))) { // The lock's last holder may have.
          fetch(file);
        }
      }
    }
  }

  /** Safe without any lock. */
  void fetch(RemoteFile file) throws IOException {
    Path blob = cache.blob(file);
    try {
      if (Files.exists(blob) && !file.matches(blob)) {
        Files.delete(blob);
      }
      boolean isNew = !Files.exists(blob);
      if (isNew) {
        new Download(remote, file, blob).run();
      }
      cache.link(file, commit, isNew);
    } catch (IOException e) {
      if (!Files.exists(folder().resolve(file.name()))) { // Else another process has moved it here.
        throw e;
      }
    }
  }
}
