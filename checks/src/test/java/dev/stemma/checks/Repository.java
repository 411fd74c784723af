package dev.stemma.checks;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The checkout, as this module's tests see it from their working folder. */
final class Repository {
  static final Path ROOT = Path.of("..").toAbsolutePath().normalize();

  /** Every file but those of builds and tools. */
  static final List<Path> FILES = filesIn(ROOT).toList();

  /** Their classes are no promise, and they are not installed. */
  private static final Set<String> UNPUBLISHED = Set.of("bench", "examples");

  private static final Pattern MAIN_SOURCE =
      Pattern.compile("(\\w+)/src/main/java/(.*)/[^/]+\\.java");

  private Repository() {}

  /** The source files of each package that users may rely on. */
  static SortedMap<String, List<Path>> publicPackages() {
    SortedMap<String, List<Path>> packages = new TreeMap<>();
    for (Path file : FILES) {
      Matcher source = MAIN_SOURCE.matcher(name(file));
      if (source.matches()
          && !UNPUBLISHED.contains(source.group(1))
          && !source.group(2).contains("/internal")
          && !file.endsWith("package-info.java")) {
        packages
            .computeIfAbsent(source.group(2).replace('/', '.'), _ -> new ArrayList<>())
            .add(file);
      }
    }
    return packages;
  }

  /** The files whose paths end so. */
  static List<Path> find(String ending) {
    return FILES.stream().filter(file -> file.endsWith(ending)).toList();
  }

  static String name(Path file) {
    return ROOT.relativize(file).toString();
  }

  static String read(Path file) {
    try {
      return Files.readString(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Stream<Path> filesIn(Path folder) {
    try (Stream<Path> entries = Files.list(folder)) {
      return entries
          .filter(entry -> !entry.getFileName().toString().matches("target|\\.(?!ci$).*"))
          .sorted()
          .toList()
          .stream()
          .flatMap(
              entry ->
                  Files.isDirectory(entry, LinkOption.NOFOLLOW_LINKS)
                      ? filesIn(entry)
                      : Stream.of(entry));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
