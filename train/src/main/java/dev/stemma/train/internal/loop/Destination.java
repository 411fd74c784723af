package dev.stemma.train.internal.loop;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.internal.files.AtomicFolder;
import dev.stemma.tensor.internal.files.Disk;
import dev.stemma.tensor.internal.files.Records;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Where a run goes, and what lies there. Nothing here writes: that is {@link RunFolder}'s job.
 *
 * @param checkpointSteps the steps between checkpoints, or 0 for one every few minutes
 */
public record Destination(Path folder, Mode mode, long checkpointSteps) {
  /** Says how the model beside it was made. */
  public static final String RECORD = "training.json";

  /** A setting that runs of format 2 did not record. */
  public static final String EXAMPLES = "examples-checksum";

  static final String CHECKPOINT = "checkpoint";
  static final String IDENTITY = "run.json";
  static final String STATE = "state";

  private static final Pattern MODEL_FILE =
      Pattern.compile(
          "(config|parser|precision|segmenter|training|vocab|added_tokens|special_tokens_map|tokenizer.*)\\.json"
              + "|(vocab|merges)\\.txt|.*\\.(safetensors|model)");

  /** What becomes of an earlier run in the folder. */
  public enum Mode {
    /** It is kept, and this one refused. */
    CREATE,
    /** It goes on if it is unfinished. */
    RESUME,
    OVERWRITE
  }

  /** All that decides a run's result, by name. */
  @JsonIgnoreProperties(ignoreUnknown = true)
  record Identity(Map<String, String> settings) {}

  /** Whether a folder holds a model whose run has ended. */
  public static boolean isFinished(Path folder) {
    return holdsWork(folder) && !isUnfinished(folder);
  }

  /** Refuses a folder where the run would destroy something. */
  public void requireFree() {
    if (Files.exists(folder) && !Files.isDirectory(folder)) {
      throw new InvalidInputException(folder + ": this is a file. Give `run` a folder.");
    }
    for (Path file : list(folder)) {
      if (isStranger(file)) {
        throw new InvalidInputException(
            file
                + ": this is no part of a Stemma model, and is in the way. Give `run` another folder.");
      }
    }
    if (mode == Mode.CREATE && holdsWork(folder)) {
      throw new InvalidInputException(
          isUnfinished(folder)
              ? folder
                  + ": it holds an unfinished run. Use `resume()`, or `overwrite()` to drop it."
              : folder + ": it holds a model. Give `run` another folder, or use `overwrite()`.");
    }
  }

  /** Refuses a run that would replace or drop the model which a restart must begin from. */
  public void requireSpares(Path start) {
    try {
      if (Files.isDirectory(start) && Files.isDirectory(folder)) {
        Path from = start.toRealPath();
        Path to = folder.toRealPath();
        if (from.equals(to) || from.startsWith(to.resolve(CHECKPOINT))) {
          throw new InvalidInputException(
              start + ": the run would overwrite what it starts from. Give `run` another folder.");
        }
      }
    } catch (IOException e) {
      throw Disk.cannotWrite(folder, e);
    }
  }

  /** Whether the run to resume has ended already. One with other settings is refused. */
  public boolean isDone(Map<String, String> settings) {
    if (mode != Mode.RESUME || !isFinished(folder)) {
      return false;
    }
    Path record = AtomicFolder.open(folder).resolve(RECORD);
    if (Files.exists(record)) {
      requireSame(record, settings);
    }
    return true;
  }

  /** Whether the run needs no first weights, as it has a checkpoint or has ended. */
  public boolean resumes() {
    return mode == Mode.RESUME && (RunState.exists(inside(STATE)) || isFinished(folder));
  }

  Path inside(String name) {
    return folder.resolve(CHECKPOINT).resolve(name);
  }

  void requireSame(Path record, Map<String, String> settings) {
    Map<String, String> saved = Records.read(record, Identity.class).settings();
    List<String> changed =
        Stream.concat(saved.keySet().stream(), settings.keySet().stream())
            .distinct()
            .filter(name -> saved.containsKey(name) || !name.equals(EXAMPLES))
            .filter(name -> !Objects.equals(saved.get(name), settings.get(name)))
            .map(
                name ->
                    "%s was %s and is %s"
                        .formatted(
                            SettingNames.method(name),
                            saved.getOrDefault(name, "not given"),
                            settings.getOrDefault(name, "not given")))
            .toList();
    if (!changed.isEmpty()) {
      throw new InvalidInputException(
          "%s: the run in it differs: %s. Resume it as it began, or use `overwrite()` to drop it."
              .formatted(folder, String.join("; ", changed)));
    }
  }

  static boolean isUnfinished(Path folder) {
    Path inside = folder.resolve(CHECKPOINT);
    return Files.exists(inside.resolve(IDENTITY)) || RunState.exists(inside.resolve(STATE));
  }

  /** A model or a checkpoint, be it that of an earlier stage. */
  static boolean holdsWork(Path folder) {
    return AtomicFolder.exists(folder)
        || RunState.exists(folder.resolve(CHECKPOINT).resolve(STATE))
        || list(folder.resolve(CHECKPOINT)).stream().anyMatch(Destination::holdsWork);
  }

  /** Whether a run would replace or remove this entry, though no run made it. */
  private boolean isStranger(Path file) {
    String name = file.getFileName().toString();
    if (name.equals(CHECKPOINT)) { // A run that is killed as it begins leaves one of these two.
      Set<Path> first = Set.of(inside("lock"), inside(IDENTITY + ".tmp"));
      return !isUnfinished(folder) && !(Files.isDirectory(file) && first.containsAll(list(file)));
    }
    if (AtomicFolder.exists(folder)) {
      return false;
    }
    if (name.equals(MetricsLog.FILE)) {
      return !isUnfinished(folder) && !new MetricsLog(folder).isOurs();
    }
    return AtomicFolder.isReserved(name)
        ? !isUnfinished(folder)
        : MODEL_FILE.matcher(name).matches();
  }

  private static List<Path> list(Path folder) {
    try {
      return Files.isDirectory(folder) ? Disk.list(folder) : List.of();
    } catch (IOException e) {
      throw Disk.cannotWrite(folder, e);
    }
  }
}
