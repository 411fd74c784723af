package dev.stemma.train.internal.loop;

import static dev.stemma.train.internal.loop.Destination.CHECKPOINT;
import static dev.stemma.train.internal.loop.Destination.IDENTITY;
import static dev.stemma.train.internal.loop.Destination.STATE;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.stemma.nn.Optimizer;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions.Precision;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.internal.Json;
import dev.stemma.tensor.internal.files.AtomicFolder;
import dev.stemma.tensor.internal.files.Disk;
import dev.stemma.tensor.internal.files.Records;
import dev.stemma.tensor.spi.Backend;
import dev.stemma.train.internal.loop.Destination.Identity;
import dev.stemma.train.internal.loop.Destination.Mode;
import dev.stemma.train.internal.report.Curves;
import dev.stemma.train.internal.report.GeneratedFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The folder of a run under way. It has the best model so far, the log, and {@code checkpoint/},
 * which goes when the run is finished. All ranks read it, and rank 0 alone may write.
 */
public final class RunFolder implements AutoCloseable {
  private record Arithmetic(Precision precision) {}

  private final Destination to;
  private final Identity identity;
  private final ObjectNode notes = Json.object();
  private @Nullable FolderLock lock;
  private @Nullable RunState checkpoint;

  private RunFolder(Destination to, Map<String, String> settings) {
    this.to = to;
    this.identity = new Identity(settings);
  }

  /** Takes a folder for a run with these settings, keeping what an equal run left if asked to. */
  public static RunFolder claim(Destination to, Map<String, String> settings) {
    Ranks.requireSame(settings, "The ranks differ in their settings or data. Give all the same.");
    RunFolder run = new RunFolder(to, settings);
    try {
      Ranks.onFirst(run::take);
      boolean resumes = RunState.exists(to.inside(STATE));
      Ranks.requireSame(
          List.of(Destination.isUnfinished(to.folder()), resumes),
          to.folder()
              + ": not every rank sees this folder. Give `run` one that all machines share.");
      run.checkpoint = resumes ? RunState.open(to.inside(STATE)) : null;
      long logged = run.checkpoint == null ? 0 : run.checkpoint.logBytes();
      Ranks.onFirst(() -> run.log().truncate(logged));
      return run;
    } catch (RuntimeException e) {
      run.close();
      throw e;
    }
  }

  private void take() {
    try {
      lock = new FolderLock(path());
      // Reading the data and fetching the model take long, and the lock was not held then.
      if (to.mode() == Mode.CREATE
          ? Destination.holdsWork(path())
          : to.mode() == Mode.RESUME && Destination.isFinished(path())) {
        throw new InvalidInputException(
            path()
                + ": another run has trained here meanwhile. Give `run` another folder, or use `overwrite()`.");
      }
      AtomicFolder.settle(path());
      if (to.mode() == Mode.RESUME && Destination.holdsWork(path())) {
        to.requireSame(inside(IDENTITY), identity.settings());
        return;
      }
      // The old identity goes last, so that a half-trained model never looks finished.
      for (Path old : Disk.list(Files.createDirectories(path().resolve(CHECKPOINT)))) {
        if (!old.equals(inside(IDENTITY))) {
          Disk.discard(old);
        }
      }
      Disk.write(inside(IDENTITY), Records.toJson(identity).toPrettyString());
    } catch (IOException e) {
      throw Disk.cannotWrite(path(), e);
    }
  }

  public Path path() {
    return to.folder();
  }

  /** A place for what the run needs until it is finished. */
  public Path inside(String name) {
    return to.inside(name);
  }

  /** The one that the run goes on from. Its files are there until the next is saved. */
  public @Nullable RunState checkpoint() {
    return checkpoint;
  }

  /** Whatever is put here is saved with each model, in its record, and with each checkpoint. */
  public ObjectNode notes() {
    return notes;
  }

  public MetricsLog log() {
    return new MetricsLog(path());
  }

  /** Replaces the model with the files that {@code model} writes to an empty folder. */
  public void saveModel(Consumer<Path> model, long step) {
    Stream.of(GeneratedFile.values()).forEach(stale -> stale.remove(path()));
    JsonNode record = Records.toJson(identity).<ObjectNode>setAll(notes).put("step", step);
    AtomicFolder.replace(
        path(), model.andThen(files -> Json.write(files.resolve(Destination.RECORD), record)));
  }

  /** Returns the picture's name. */
  public String drawCurves() {
    return GeneratedFile.CURVES.write(path(), Curves.svg(log().read()));
  }

  /** Ends the run, in one step. */
  public void finish() {
    try {
      Disk.discard(path().resolve(CHECKPOINT));
    } catch (IOException e) {
      throw Disk.cannotWrite(path(), e);
    }
  }

  @Override
  public void close() {
    if (lock != null) {
      lock.close();
    }
  }

  void saveCheckpoint(Consumer<Path> model, Optimizer optimizer, long steps, double bestScore) {
    var position = new RunState.Position(steps, bestScore, log().syncedBytes());
    RunState.write(inside(STATE), model, optimizer, position, notes);
  }

  long checkpointSteps() {
    return to.checkpointSteps();
  }

  boolean holdsGoodModel() {
    try {
      AtomicFolder.open(path());
      return true;
    } catch (InvalidInputException _) {
      return false;
    }
  }

  /**
   * A run goes on as it last computed, unless the device was opened with a precision by name or
   * lacks that one.
   */
  Precision precision(Device device) {
    Path file = inside("arithmetic.json"); // A run of format 1 has none, and computed in fp32.
    Backend backend = Backend.of(device);
    Precision precision = backend.withArithmetic(backend.precision()).arithmetic();
    if (backend.precision() == Precision.AUTO && checkpoint != null) {
      Precision last =
          Files.exists(file) ? Records.read(file, Arithmetic.class).precision() : Precision.FP32;
      precision = backend.withArithmetic(last).arithmetic() == last ? last : precision;
    }
    String text = Records.toJson(new Arithmetic(precision)).toPrettyString();
    Ranks.onFirst(() -> Disk.write(file, text));
    return precision;
  }
}
