package dev.stemma.parser.internal.store;

import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.internal.files.Manifest;
import dev.stemma.transformer.internal.hub.Hub;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;

/** Finds the parser that a user names: in a folder, or on the hub. */
public final class ModelName {
  private ModelName() {}

  /** Returns its folder, which is not checked yet. A parser on the hub is downloaded first. */
  public static Path resolve(String nameOrFolder) {
    if (isOnHub(nameOrFolder)) {
      return Hub.fromEnvironment()
          .resolveListed(
              nameOrFolder, Manifest.FILE, folder -> Manifest.read(folder).sha256().keySet());
    }
    if (nameOrFolder.isEmpty()) {
      throw new InvalidInputException(
          "The model's name is empty. Give a folder, or OWNER/NAME on the hub.");
    }
    try {
      return Path.of(nameOrFolder);
    } catch (InvalidPathException e) {
      throw new InvalidInputException("The model's name is no path: " + e.getReason() + ".", e);
    }
  }

  /**
   * A slip such as {@code runs/bset} must neither leave the machine nor fetch a stranger's model,
   * so a name that starts in a folder here is a path, unless it names a revision.
   */
  private static boolean isOnHub(String name) {
    int slash = name.split("@", 2)[0].indexOf('/');
    return slash > 0
        && Hub.isName(name)
        && !Files.exists(Path.of(name))
        && (name.contains("@") || !Files.isDirectory(Path.of(name.substring(0, slash))));
  }
}
