package dev.stemma.kernels.internal.cuda;

import dev.stemma.tensor.spi.DeviceProvider.Unavailable;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.SymbolLookup;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Finds cuBLAS, which is no part of the driver: in a toolkit, or where pip put it for PyTorch. */
record CublasLibraries(Map<String, String> environment) {
  static final String FOLDER_VARIABLE = "STEMMA_CUBLAS";

  /** Loads a major version for good. Later requests for it by name, as JCublas2's, get this one. */
  SymbolLookup load(int version) throws Unavailable {
    String name = "libcublas.so." + version;
    String reason = "no " + name + " was found";
    for (String candidate : candidates(name)) {
      try {
        return SymbolLookup.libraryLookup(candidate, Arena.global());
      } catch (IllegalArgumentException e) {
        if (!candidate.equals(name)) {
          reason = candidate + " does not load";
        }
      }
    }
    throw new Unavailable(reason);
  }

  /** The files to try, in order. The bare name stands for the system's library path. */
  List<String> candidates(String name) {
    if (environment.containsKey(FOLDER_VARIABLE)) {
      return existing(folderIn(FOLDER_VARIABLE), name).toList();
    }
    Stream<Path> toolkits =
        Stream.concat(folderIn("CUDA_HOME"), Stream.of(Path.of("/usr/local/cuda")))
            .map(toolkit -> toolkit.resolve("lib64"));
    // Any Python that can be run by name, in an environment or not, lies in PREFIX/bin.
    Stream<Path> prefixes =
        Stream.of(environment.getOrDefault("PATH", "").split(":", -1))
            .map(Path::of)
            .filter(bin -> bin.isAbsolute() && bin.endsWith("bin"))
            .map(bin -> bin.resolveSibling(""));
    Stream<Path> pythons =
        Stream.concat(prefixes, folderIn("HOME").map(home -> home.resolve(".local")))
            .distinct()
            .flatMap(CublasLibraries::wheelFolders);
    return Stream.concat(Stream.of(name), existing(Stream.concat(toolkits, pythons), name))
        .toList();
  }

  private Stream<Path> folderIn(String variable) {
    return Stream.ofNullable(environment.get(variable)).filter(v -> !v.isEmpty()).map(Path::of);
  }

  private static Stream<String> existing(Stream<Path> folders, String name) {
    return folders
        .map(folder -> folder.resolve(name).toAbsolutePath())
        .filter(Files::isRegularFile)
        .map(Path::toString);
  }

  private static Stream<Path> wheelFolders(Path prefix) {
    List<Path> folders = new ArrayList<>();
    try (DirectoryStream<Path> pythons =
        Files.newDirectoryStream(prefix.resolve("lib"), "python3*")) {
      for (Path python : pythons) {
        for (String packages : List.of("site-packages", "dist-packages")) {
          folders.add(python.resolve(packages, "nvidia", "cu13", "lib"));
          folders.add(python.resolve(packages, "nvidia", "cublas", "lib"));
        }
      }
    } catch (IOException noPythonHere) {
      return Stream.empty();
    }
    return folders.stream().sorted();
  }
}
