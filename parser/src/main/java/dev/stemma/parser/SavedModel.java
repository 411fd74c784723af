package dev.stemma.parser;

import dev.stemma.parser.internal.Annotator;
import dev.stemma.parser.internal.Annotators;
import dev.stemma.parser.internal.precision.Calibration;
import dev.stemma.parser.internal.store.BundledModel;
import dev.stemma.parser.internal.store.FastFiles;
import dev.stemma.parser.internal.store.ModelFolder;
import dev.stemma.parser.internal.store.ModelName;
import dev.stemma.parser.internal.store.Quantizer;
import dev.stemma.parser.internal.store.SegmenterFiles;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.internal.Background;
import dev.stemma.tensor.internal.files.AtomicFolder;
import dev.stemma.tensor.internal.files.Sha256;
import dev.stemma.transformer.Encoder;
import dev.stemma.transformer.EncoderOptions;
import dev.stemma.transformer.Tokenizer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Where a trained model's files are. Nothing is read until it is used. */
public final class SavedModel {
  /**
   * What a look at the files tells.
   *
   * @param tasks what the model predicts
   * @param checksum the same for two models only if their files are
   * @param files those files; the bundled model's lie in a jar, and cannot be opened
   */
  public record Contents(Set<Task> tasks, String checksum, List<Path> files) {}

  private static final String AUTOMATIC = "auto";

  private final @Nullable Path folder;
  private final BundledModel bundled;
  private final String name;
  private final boolean fast;

  private SavedModel(Path folder, String name) {
    this(folder, BundledModel.ENGLISH, name);
  }

  private SavedModel(@Nullable Path folder, BundledModel bundled, String name) {
    this(folder, bundled, name, false);
  }

  private SavedModel(@Nullable Path folder, BundledModel bundled, String name, boolean fast) {
    this.fast = fast;
    this.folder = folder;
    this.bundled = bundled;
    this.name = name;
  }

  /** The bundled English model, from the artifact {@code stemma-english}. */
  public static SavedModel english() {
    return of(BundledModel.ENGLISH);
  }

  /** The bundled model of 28 languages, from the artifact {@code stemma-multilingual}. */
  public static SavedModel multilingual() {
    return of(BundledModel.MULTILINGUAL);
  }

  /** Both, as {@link Parser#automatic()} uses them. Where one model is needed, the English one. */
  public static SavedModel automatic() {
    return new SavedModel(null, BundledModel.ENGLISH, AUTOMATIC);
  }

  /** A folder that a training or {@link #quantize} wrote. */
  public static SavedModel at(Path folder) {
    return new SavedModel(folder, folder.toString());
  }

  /**
   * A folder, or else {@code OWNER/NAME} or {@code OWNER/NAME@REVISION} on the Hugging Face hub,
   * which this call downloads to the cache. If OWNER is a folder here, only the second form goes to
   * the hub. {@code english}, {@code multilingual} and {@code auto} are the bundled models, unless
   * a folder of that name holds one.
   *
   * @throws InvalidInputException if the hub has no such parser
   */
  public static SavedModel named(String nameOrFolder) {
    if (nameOrFolder.equals(AUTOMATIC) && !AtomicFolder.exists(Path.of(AUTOMATIC))) {
      return automatic();
    }
    return BundledModel.named(nameOrFolder)
        .map(SavedModel::of)
        .orElseGet(() -> new SavedModel(ModelName.resolve(nameOrFolder), nameOrFolder));
  }

  /**
   * Returns this model's fast parser, which is smaller and less accurate. The English model has
   * one, and {@link #quantize(Path, List, Path)} adds one to yours. Any other is refused when it is
   * used. Of {@link #automatic()}, English alone gets faster.
   */
  public SavedModel fast() {
    return new SavedModel(folder, bundled, name, true);
  }

  /** Whether it is the result of {@link #fast()}. */
  public boolean isFast() {
    return fast;
  }

  /**
   * Checks the files, and loads no weights.
   *
   * @throws InvalidInputException if the folder is missing, damaged or from a newer release
   */
  public Contents inspect() {
    Contents own = contents();
    return isAutomatic()
        ? new Contents(own.tasks, own.checksum + multilingual().contents().checksum, own.files)
        : own;
  }

  private Contents contents() {
    return read(
        path -> {
          Path opened = ModelFolder.open(path);
          List<Path> files = AtomicFolder.files(opened);
          Set<Task> tasks = EnumSet.noneOf(Task.class);
          if (fast) {
            FastFiles.require(opened, this);
            tasks.addAll(FastFiles.settings(opened).tasks());
          } else if (ModelFolder.hasParser(opened)) {
            tasks.addAll(ModelFolder.settings(opened).tasks());
          }
          if (SegmenterFiles.areIn(opened)) {
            tasks.add(Task.SEGMENT);
          }
          try {
            return new Contents(tasks, Sha256.of(files.getFirst()) + (fast ? "-fast" : ""), files);
          } catch (IOException e) {
            throw new UncheckedIOException("Cannot read " + files.getFirst() + ": " + e, e);
          }
        });
  }

  /** Copies the model to a new folder with its matrices in 8 bits, at a quarter of the size. */
  public SavedModel quantize(Path out) {
    return quantize(out, List.of());
  }

  /**
   * As {@link #quantize(Path)}, and finds on these gold sentences which layers may compute in int8.
   */
  public SavedModel quantize(Path out, List<Sentence> gold) {
    return copy(out, gold, null);
  }

  /**
   * As {@link #quantize(Path, List)}, and a smaller model becomes the copy's {@link #fast()}
   * parser. Weights that the two have in common are stored once.
   *
   * @param fast the folder of a model that was trained from the first layers of this one's encoder
   */
  public SavedModel quantize(Path out, List<Sentence> gold, Path fast) {
    return copy(out, gold, fast);
  }

  private SavedModel copy(Path out, List<Sentence> gold, @Nullable Path small) {
    try (Device device = Device.open(DeviceOptions.defaults().withName("cpu"))) {
      return read(
          path -> {
            Runnable calibrate =
                gold.isEmpty() ? () -> {} : () -> Calibration.record(device, out, gold);
            Quantizer.copy(device, path, small, out, calibrate);
            return at(out);
          });
    }
  }

  /** As {@link Encoder#load(Device, String, EncoderOptions)}, but a parser's folder is checked. */
  public static Encoder loadEncoder(Device device, String nameOrFolder, EncoderOptions options) {
    return ModelFolder.loadEncoder(device, nameOrFolder, options);
  }

  /** As {@link #loadEncoder}, for the tokenizer alone. It needs no weights. */
  public static Tokenizer loadTokenizer(String nameOrFolder) {
    return ModelFolder.loadTokenizer(nameOrFolder);
  }

  /** Whether it comes from the class path, where {@link #named} finds it by its name. */
  public boolean isBundled() {
    return folder == null;
  }

  /** Returns what messages call it. */
  @Override
  public String toString() {
    return name;
  }

  Annotators load(Device device) {
    if (!isAutomatic()) {
      return new Annotators(loadOne(device));
    }
    try (var identifier = new Background<>(() -> multilingual().read(SegmenterFiles::languages))) {
      Annotator english = loadOne(device);
      try {
        return new Annotators(english, identifier.get(), () -> multilingual().loadOne(device));
      } catch (RuntimeException e) {
        english.close();
        throw e;
      }
    }
  }

  Annotator load(Device device, Task required) {
    Annotator loaded = loadOne(device);
    if (!loaded.tasks().contains(required)) {
      loaded.close();
      throw new InvalidInputException(
          "%s: this model predicts no %s. Name one that was trained with `tasks(%s)`."
              .formatted(this, required.name().toLowerCase(Locale.ROOT), required));
    }
    return loaded;
  }

  private static SavedModel of(BundledModel bundled) {
    return new SavedModel(null, bundled, bundled.toString());
  }

  private boolean isAutomatic() {
    return folder == null && name.equals(AUTOMATIC);
  }

  private Annotator loadOne(Device device) {
    SavedModel ifFast = fast ? this : null;
    // A jar has checksums of its own, which are much quicker.
    return read(
        path ->
            folder == null
                ? Annotator.read(device, path, ifFast)
                : Annotator.load(device, path, ifFast));
  }

  private <T> T read(Function<Path, T> reader) {
    return folder == null ? bundled.read(reader) : reader.apply(folder);
  }
}
