package dev.stemma.parser.internal.store;

import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.internal.files.AtomicFolder;
import dev.stemma.tensor.internal.files.Manifest;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.JarURLConnection;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** A model whose folder is a resource of an artifact, such as {@code stemma-english}. */
public enum BundledModel {
  ENGLISH,
  MULTILINGUAL;

  /** The one that a name stands for, unless a folder of that name holds a model. */
  public static Optional<BundledModel> named(String name) {
    return Stream.of(values())
        .filter(model -> model.toString().equals(name) && !AtomicFolder.exists(Path.of(name)))
        .findFirst();
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** Hands over the folder, which may lie inside a jar and is valid only during the call. */
  public <T> T read(Function<Path, T> reader) {
    URL manifest =
        BundledModel.class.getClassLoader().getResource("dev/stemma/" + this + "/" + Manifest.FILE);
    if (manifest == null) {
      throw new InvalidInputException(
          "The %s model is not on the class path. Add the artifact dev.stemma:stemma-%s, or name a model's folder."
              .formatted(this == ENGLISH ? "English" : this, this));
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
      throw new IllegalStateException("Cannot find the bundled model at " + manifest, e);
    }
  }

  private static Path folderOf(Path file) {
    return Objects.requireNonNull(file.getParent());
  }
}
