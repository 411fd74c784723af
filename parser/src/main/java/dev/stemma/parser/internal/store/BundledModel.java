package dev.stemma.parser.internal.store;

import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.internal.files.Manifest;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.JarURLConnection;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.util.Objects;
import java.util.function.Function;

/** The English model, whose folder is a resource of the artifact {@code stemma-english}. */
public final class BundledModel {
  private static final String MANIFEST = "dev/stemma/english/" + Manifest.FILE;

  private BundledModel() {}

  /** Hands over the folder, which may lie inside a jar and is valid only during the call. */
  public static <T> T read(Function<Path, T> reader) {
    URL manifest = BundledModel.class.getClassLoader().getResource(MANIFEST);
    if (manifest == null) {
      throw new InvalidInputException(
          "The English model is not on the class path. Add the artifact dev.stemma:stemma-english, or name a model's folder.");
    }
    try {
      if (manifest.openConnection() instanceof JarURLConnection inJar) {
        try (FileSystem jar = FileSystems.newFileSystem(Path.of(inJar.getJarFileURL().toURI()))) {
          return reader.apply(folderOf(jar.getPath("/", inJar.getEntryName())));
        }
      }
      return reader.apply(folderOf(Path.of(manifest.toURI())));
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot read " + manifest + ": " + e, e);
    } catch (URISyntaxException e) {
      throw new IllegalStateException("Cannot find the English model at " + manifest, e);
    }
  }

  private static Path folderOf(Path file) {
    return Objects.requireNonNull(file.getParent());
  }
}
