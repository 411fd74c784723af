package dev.stemma.train.internal;

import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.internal.files.AtomicFolder;
import dev.stemma.tensor.internal.files.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** Keeps a run from replacing another program's files, such as a published encoder's. */
final class OverwriteGuard {
  private static final Pattern MODEL_FILE =
      Pattern.compile(
          "(config|parser|precision|segmenter|training|vocab|added_tokens|special_tokens_map|tokenizer.*)\\.json"
              + "|(vocab|merges)\\.txt|.*\\.(safetensors|model)");

  private OverwriteGuard() {}

  static void refuse(Path folder) {
    try {
      for (Path file : Files.isDirectory(folder) ? Disk.list(folder) : List.<Path>of()) {
        if (isStranger(folder, file)) {
          throw new InvalidInputException(
              file
                  + ": this is no part of a Stemma model, and is in the way. Give `run` another folder.");
        }
      }
    } catch (IOException e) {
      throw Disk.cannotWrite(folder, e);
    }
  }

  /** Whether a run would replace or remove this entry, though no run made it. */
  private static boolean isStranger(Path folder, Path file) throws IOException {
    String name = file.getFileName().toString();
    if (name.equals(RunFolder.CHECKPOINT)) {
      return !isOurCheckpoint(file);
    }
    if (AtomicFolder.exists(folder)) {
      return false;
    }
    if (file.equals(RunFolder.metrics(folder))) {
      return !RunFolder.isUnfinished(folder) && !MetricsLog.isOurs(file);
    }
    return AtomicFolder.isReserved(name)
        ? !RunFolder.isUnfinished(folder)
        : MODEL_FILE.matcher(name).matches();
  }

  private static boolean isOurCheckpoint(Path file) throws IOException {
    return Files.isDirectory(file)
        && (Files.exists(file.resolve(RunFolder.LOCK))
            || Files.exists(file.resolve(RunFolder.IDENTITY))
            || Disk.list(file).isEmpty());
  }
}
