package dev.stemma.parser.internal.store;

import dev.stemma.tensor.Device;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.NamedTensors;
import dev.stemma.tensor.Safetensors;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.internal.Json;
import dev.stemma.tensor.internal.files.AtomicFolder;
import dev.stemma.tensor.internal.files.Disk;
import dev.stemma.tensor.internal.files.Manifest;
import dev.stemma.tensor.internal.files.Records;
import dev.stemma.tensor.internal.storage.EightBitWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Copies a model with its weights in 8 bits. */
public final class Quantizer {
  private static final String UNFINISHED = ".quantizing";

  private Quantizer() {}

  public static void copy(Device device, Path model, Path target) {
    copy(device, model, null, target, () -> {});
  }

  /**
   * Until {@code lastStep} has run, the copy counts as unfinished and may be made again.
   *
   * @param fast a smaller model, to be the copy's fast parser
   */
  public static void copy(
      Device device, Path model, @Nullable Path fast, Path target, Runnable lastStep) {
    Path files = ModelFolder.open(model);
    Path small = fast == null ? null : ModelFolder.open(fast);
    if (small != null) {
      FastFiles.requireFit(files, small, Objects.requireNonNull(fast));
    }
    try {
      if (Files.exists(target) && (Files.isSameFile(model, target) || !isFree(target, files))) {
        throw new InvalidInputException(
            target + ": this is not an empty folder. Choose another `out`.");
      }
      Path marker = Files.writeString(Files.createDirectories(target).resolve(UNFINISHED), "");
      write(device, files, small, target);
      lastStep.run();
      Files.delete(marker);
    } catch (IOException e) {
      throw Disk.cannotWrite(target, e);
    }
  }

  /** Whether a folder is empty, or holds only what a killed copy of these files left. */
  private static boolean isFree(Path target, Path files) throws IOException {
    if (!Files.isDirectory(target)) {
      return false;
    }
    List<String> names =
        Disk.list(target).stream().map(file -> file.getFileName().toString()).toList();
    Predicate<String> isTrace = name -> name.equals(UNFINISHED) || AtomicFolder.isReserved(name);
    Set<String> written = new HashSet<>(Manifest.read(files).sha256().keySet());
    written.addAll(FastFiles.names());
    written.addAll(List.of(Manifest.FILE, PrecisionRecord.FILE, ".stemma-trash"));
    return names.isEmpty()
        || (names.stream().anyMatch(isTrace)
            && names.stream().allMatch(isTrace.or(written::contains)));
  }

  private static void write(Device device, Path files, @Nullable Path small, Path target) {
    AtomicFolder.replace(
        target,
        folder -> {
          for (String name : Manifest.read(files).sha256().keySet()) {
            if (name.endsWith(".safetensors")) {
              try (NamedTensors weights = Safetensors.open(files.resolve(name));
                  Scope scope = device.scope()) {
                EightBitWriter.write(weights, weights.names(), scope, folder.resolve(name));
              }
            } else if (name.equals("parser.json") || name.equals("segmenter.json")) {
              // Without their indentation, which is a fifth of them.
              Disk.write(
                  folder.resolve(name), Json.read(files.resolve(name), Records.LARGEST).toString());
            } else if (!name.equals(PrecisionRecord.FILE)) {
              Disk.copy(files.resolve(name), folder.resolve(name));
            }
          }
          if (small != null) {
            FastFiles.write(device, files, small, folder);
          }
          PrecisionRecord own = PrecisionRecord.of(files);
          PrecisionRecord record =
              own.inEightBits(small == null ? own.fast() : PrecisionRecord.of(small).parser());
          if (!record.equals(PrecisionRecord.NONE)) {
            Records.write(folder.resolve(PrecisionRecord.FILE), record);
          }
        });
  }
}
