package dev.stemma.train.internal;

import dev.stemma.parser.internal.store.ModelFolder;
import dev.stemma.parser.internal.store.SegmenterFiles;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.internal.Json;
import dev.stemma.tensor.internal.files.AtomicFolder;
import dev.stemma.tensor.internal.files.Disk;
import dev.stemma.tensor.internal.files.Records;
import dev.stemma.train.internal.report.Curves;
import dev.stemma.train.internal.report.GeneratedFile;
import dev.stemma.transformer.internal.hub.Hub;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The folder of a run under way. It has the best model so far, the log, and {@code checkpoint/},
 * which goes when the run is finished.
 */
final class RunFolder implements AutoCloseable {
  static final String CHECKPOINT = "checkpoint";
  static final String IDENTITY = "run.json";
  static final String LOCK = "lock";
  private static final String COMMIT = "encoder-commit";
  private static final String STATE = "state";
  private static final String STAGE_ONE = "stage-one";
  private static final String SEGMENTER = "segmenter";

  private final Path folder;
  private final long checkpointSteps;

  /** Only rank 0 holds it. */
  private @Nullable FileChannel lock;

  /** All that decides a run's result, by name. */
  private record Identity(Map<String, String> settings) {}

  private RunFolder(Destination destination) {
    this.folder = destination.folder();
    this.checkpointSteps = destination.checkpointSteps();
  }

  /** Tells whether there is work to do, and refuses a folder where it would destroy something. */
  static boolean needsRun(Destination destination) {
    Path folder = destination.folder();
    if (Files.exists(folder) && !Files.isDirectory(folder)) {
      throw new InvalidInputException(folder + ": this is a file. Give `run` a folder.");
    }
    OverwriteGuard.refuse(folder);
    if (destination.mode() == Destination.Mode.CREATE && holdsWork(folder)) {
      throw new InvalidInputException(
          isUnfinished(folder)
              ? folder
                  + ": it holds an unfinished run. Use `resume()`, or `overwrite()` to drop it."
              : folder + ": it holds a model. Give `run` another folder, or use `overwrite()`.");
    }
    if (destination.mode() == Destination.Mode.RESUME && isFinished(folder)) {
      ModelFolder.open(folder);
      return false;
    }
    return true;
  }

  static boolean isFinished(Path folder) {
    return holdsWork(folder) && !isUnfinished(folder);
  }

  /** Whether the run will go on from saved weights. */
  static boolean resumes(Destination destination) {
    return destination.mode() == Destination.Mode.RESUME && holdsState(destination.folder());
  }

  /** Refuses a run that would replace or drop the encoder which a restart must begin from. */
  static void requireSpares(Destination destination, Path encoder) {
    Path folder = destination.folder();
    try {
      if (Files.isDirectory(encoder) && Files.isDirectory(folder)) {
        Path from = encoder.toRealPath();
        Path to = folder.toRealPath();
        if (from.equals(to) || from.startsWith(to.resolve(CHECKPOINT))) {
          throw new InvalidInputException(
              encoder
                  + ": the run would overwrite what it starts from. Give `run` another folder.");
        }
      }
    } catch (IOException e) {
      throw Disk.cannotWrite(folder, e);
    }
  }

  /** Takes a folder for a run with these settings, keeping what an equal run left if asked to. */
  static RunFolder claim(Destination destination, Map<String, String> settings) {
    Ranks.requireSame(settings, "The ranks differ in their settings or data. Give all the same.");
    RunFolder run = new RunFolder(destination);
    try {
      Ranks.onFirst(() -> run.take(destination.mode(), settings));
      Ranks.requireSame(
          List.of(isUnfinished(run.folder), holdsState(run.folder)),
          run.folder
              + ": not every rank sees this folder. Give `run` one that all machines share.");
      return run;
    } catch (RuntimeException e) {
      run.close();
      throw e;
    }
  }

  private void take(Destination.Mode mode, Map<String, String> settings) {
    try {
      lock = lock(folder);
      refuseNewcomer(mode);
      if (mode == Destination.Mode.RESUME && holdsWork(folder)) {
        requireSame(folder, Records.read(inside(IDENTITY), Identity.class).settings(), settings);
      } else {
        startAfresh(settings);
      }
    } catch (IOException e) {
      throw Disk.cannotWrite(folder, e);
    }
  }

  static Path metrics(Path folder) {
    return folder.resolve("metrics.jsonl");
  }

  Path model() {
    return folder;
  }

  long checkpointSteps() {
    return checkpointSteps;
  }

  boolean holdsGoodModel() {
    try {
      AtomicFolder.open(folder);
      return true;
    } catch (InvalidInputException _) {
      return false;
    }
  }

  /** The hub's commit of the encoder, as it was when the run first loaded it. A folder has none. */
  @Nullable String encoderCommit(@Nullable String encoder) {
    Path first = stageOne().resolve(Provenance.FILE);
    if (Files.exists(first)) {
      return Json.read(first).path("encoder_commit").textValue();
    }
    try {
      if (encoder != null && !Files.exists(inside(COMMIT))) {
        Hub.fromEnvironment().commit(encoder).ifPresent(found -> Disk.write(inside(COMMIT), found));
      }
      return Files.exists(inside(COMMIT)) ? Files.readString(inside(COMMIT)) : null;
    } catch (IOException e) {
      throw Disk.cannotWrite(folder, e);
    }
  }

  Checkpoint checkpoint() {
    return new Checkpoint(inside(STATE));
  }

  /** Stage one is a run of its own, kept until stage two is finished. */
  Path stageOne() {
    return inside(STAGE_ONE);
  }

  /** Where the segmenter waits for the parser. */
  Path segmenter() {
    return inside(SEGMENTER);
  }

  /**
   * Replaces the model with the files that {@code writer} gives, and the segmenter if there is one.
   */
  void publish(Consumer<Path> writer) {
    Stream.of(GeneratedFile.values()).forEach(stale -> stale.remove(folder));
    AtomicFolder.replace(
        folder,
        files -> {
          writer.accept(files);
          if (AtomicFolder.exists(segmenter())) {
            SegmenterFiles.copy(AtomicFolder.open(segmenter()), files);
          }
        });
  }

  /** Returns the picture's name. */
  String drawCurves() {
    return GeneratedFile.CURVES.write(folder, Curves.svg(MetricsLog.read(metrics(folder))));
  }

  /** The folder, once a replacement that was cut off has been finished. */
  Path settled() {
    try {
      AtomicFolder.settle(folder);
      return folder;
    } catch (IOException e) {
      throw Disk.cannotWrite(folder, e);
    }
  }

  void finish() {
    try {
      Disk.discard(settled().resolve(CHECKPOINT));
    } catch (IOException e) {
      throw Disk.cannotWrite(folder, e);
    }
  }

  @Override
  public void close() {
    try {
      if (lock != null) {
        lock.close();
      }
    } catch (IOException e) {
      throw Disk.cannotWrite(folder, e);
    }
  }

  private Path inside(String name) {
    return folder.resolve(CHECKPOINT).resolve(name);
  }

  /** Reading the data and fetching the encoder take long, and the lock was not held then. */
  private void refuseNewcomer(Destination.Mode mode) {
    boolean finished = isFinished(folder);
    boolean inTheWay =
        switch (mode) {
          case CREATE -> holdsWork(folder);
          case RESUME -> finished;
          case OVERWRITE -> false;
        };
    if (inTheWay) {
      if (finished) {
        finish();
      }
      throw new InvalidInputException(
          folder
              + ": another run has trained here meanwhile. Give `run` another folder, or use `overwrite()`.");
    }
  }

  private void startAfresh(Map<String, String> settings) throws IOException {
    Files.deleteIfExists(inside(COMMIT));
    Disk.discard(inside(STATE));
    Disk.discard(inside(STAGE_ONE));
    Disk.discard(inside(SEGMENTER));
    Disk.write(inside(IDENTITY), Records.toJson(new Identity(settings)).toPrettyString());
  }

  static void requireSame(Path folder, Map<String, String> saved, Map<String, String> settings) {
    List<String> changed =
        Stream.concat(saved.keySet().stream(), settings.keySet().stream())
            .distinct()
            .filter(name -> !Objects.equals(saved.get(name), settings.get(name)))
            .map(
                name ->
                    "%s was %s and is %s"
                        .formatted(
                            Spelling.method(name),
                            saved.getOrDefault(name, "not given"),
                            settings.getOrDefault(name, "not given")))
            .toList();
    if (!changed.isEmpty()) {
      throw new InvalidInputException(
          "%s: the run in it differs: %s. Resume it as it began, or use `overwrite()` to drop it."
              .formatted(folder, String.join("; ", changed)));
    }
  }

  private static FileChannel lock(Path folder) throws IOException {
    Path file = Files.createDirectories(folder.resolve(CHECKPOINT)).resolve(LOCK);
    FileChannel channel =
        FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
    try {
      if (channel.tryLock() != null) {
        return channel;
      }
    } catch (OverlappingFileLockException _) {
      // The other run is in this process.
    } catch (IOException e) { // As on some NFS and Lustre mounts.
      LoggerFactory.getLogger(RunFolder.class)
          .warn(
              "{} cannot be locked ({}), so nothing keeps a second run out of it.",
              folder,
              e.getMessage());
      return channel;
    }
    channel.close();
    throw new InvalidInputException(
        folder + ": another run is training here. Wait for it, or give `run` another folder.");
  }

  static boolean isUnfinished(Path folder) {
    return Files.exists(folder.resolve(CHECKPOINT).resolve(IDENTITY)) || holdsState(folder);
  }

  private static boolean holdsState(Path folder) {
    return new Checkpoint(folder.resolve(CHECKPOINT).resolve(STATE)).exists();
  }

  private static boolean holdsWork(Path folder) {
    Path stageOne = folder.resolve(CHECKPOINT).resolve(STAGE_ONE);
    return AtomicFolder.exists(folder)
        || holdsState(folder)
        || AtomicFolder.exists(folder.resolve(CHECKPOINT).resolve(SEGMENTER))
        || (Files.isDirectory(stageOne) && holdsWork(stageOne));
  }
}
