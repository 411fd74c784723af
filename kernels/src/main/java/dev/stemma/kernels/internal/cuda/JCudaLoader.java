package dev.stemma.kernels.internal.cuda;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Loads JCuda's native libraries from a new folder that only this user can write. By itself JCuda
 * runs whatever it finds under a fixed name in {@code java.io.tmpdir}, which other users share.
 */
final class JCudaLoader {
  private static final String TEMPORARY = "java.io.tmpdir";

  private JCudaLoader() {}

  /** Initialises a class that loads a library. JCuda has no other setting for the folder. */
  static synchronized void load(Class<?> binding) {
    String shared = System.getProperty(TEMPORARY);
    try {
      Path own = Files.createTempDirectory("stemma-jcuda");
      try {
        System.setProperty(TEMPORARY, own.toString());
        Class.forName(binding.getName(), true, binding.getClassLoader());
      } finally {
        System.setProperty(TEMPORARY, shared);
        remove(own);
      }
    } catch (IOException | ClassNotFoundException e) {
      throw new LinkageError(e.toString(), e);
    }
  }

  /** A loaded library needs its file no longer. */
  private static void remove(Path folder) {
    try (DirectoryStream<Path> libraries = Files.newDirectoryStream(folder, "libJ*.so")) {
      for (Path library : libraries) {
        Files.delete(library);
      }
      Files.delete(folder);
    } catch (IOException _) {
      // Another thread has put a file here meanwhile, or NFS holds the library until the exit.
    }
  }
}
