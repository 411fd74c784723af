package dev.stemma.tensor.internal.files;

import com.fasterxml.jackson.databind.JsonNode;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.internal.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * The file that makes a folder ours.
 *
 * @param formatVersion of everything in the folder
 * @param sha256 the checksum of each other file
 */
public record Manifest(int formatVersion, Map<String, String> sha256) {
  public static final String FILE = "stemma.json";
  private static final int CURRENT_VERSION = 3;
  private static final Pattern PLAIN_NAME = Pattern.compile("\\w[\\w.-]*");

  public Manifest {
    if (!sha256.keySet().stream().allMatch(PLAIN_NAME.asMatchPredicate())) {
      throw new IllegalArgumentException("a file lies outside the folder");
    }
  }

  /** Lists the files of a folder, once they are safely on the disk. */
  static void write(Path folder) throws IOException {
    Map<String, String> sums = new TreeMap<>();
    for (Path file : Disk.list(folder)) {
      Disk.sync(file);
      sums.put(file.getFileName().toString(), Sha256.of(file));
    }
    Records.write(folder.resolve(FILE), new Manifest(CURRENT_VERSION, sums));
  }

  public static Manifest read(Path folder) {
    Path file = folder.resolve(FILE);
    // First the version alone, since a newer one may have any other fields.
    JsonNode version = Json.read(file, Json.SMALL).path("format_version");
    if (version.isIntegralNumber() && version.asDouble() > CURRENT_VERSION) {
      throw new InvalidInputException(
          "%s: format version %s is newer than this Stemma's %d. Upgrade Stemma."
              .formatted(file, version, CURRENT_VERSION));
    }
    Manifest manifest = Records.read(file, Manifest.class);
    if (manifest.formatVersion < 1) {
      throw new InvalidInputException(
          file + ": there is no format version " + version + ". Restore the file from a copy.");
    }
    return manifest;
  }

  /** Refuses a file that was read in the place of one of ours. */
  public void requireListed(List<Path> files) {
    for (Path file : files) {
      if (!sha256.containsKey(String.valueOf(file.getFileName()))) {
        throw new InvalidInputException(
            file + ": this is no part of the model, yet would change it. Remove it.");
      }
    }
  }

  void verify(Path folder) {
    sha256.forEach(
        (name, expected) -> {
          Path file = folder.resolve(name);
          if (!Files.isRegularFile(file)) {
            throw new InvalidInputException(file + ": it is missing. Copy the whole folder again.");
          }
          try {
            if (!Sha256.of(file).equals(expected)) {
              throw new InvalidInputException(
                  "%s: damaged, cut short or edited, as its checksum is not the one in %s. Copy it again."
                      .formatted(file, FILE));
            }
          } catch (IOException e) {
            throw new UncheckedIOException("Cannot read " + file + ": " + e, e);
          }
        });
  }
}
