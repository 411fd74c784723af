package dev.stemma.parser.internal.store;

import dev.stemma.parser.internal.model.ModelSettings;
import dev.stemma.parser.internal.model.ParserModel;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.NamedTensors;
import dev.stemma.tensor.Safetensors;
import dev.stemma.tensor.internal.Background;
import dev.stemma.tensor.internal.files.AtomicFolder;
import dev.stemma.tensor.internal.files.Disk;
import dev.stemma.tensor.internal.files.Manifest;
import dev.stemma.tensor.internal.files.Records;
import dev.stemma.transformer.Checkpoint;
import dev.stemma.transformer.Encoder;
import dev.stemma.transformer.EncoderOptions;
import dev.stemma.transformer.Tokenizer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * A parser's files: its encoder as Hugging Face lays one out, and beside that the heads' weights
 * and the settings.
 */
public final class ModelFolder {
  private static final String SETTINGS = "parser.json";
  private static final String HEADS = "heads.safetensors";

  private ModelFolder() {}

  /** Writes a model's files to an empty folder, which {@link AtomicFolder#replace} gives. */
  public static void write(ParserModel model, Path folder) {
    model.encoder().save(folder);
    Safetensors.write(folder.resolve(HEADS), model.heads().valuesByName());
    Records.write(folder.resolve(SETTINGS), model.settings());
    LexiconFile.write(model.lexicon(), folder);
  }

  /** Copies all of a model but its segmenter. */
  public static void copyParser(Path files, Path folder) {
    Manifest.read(files).sha256().keySet().stream()
        .filter(name -> !SegmenterFiles.isOne(name))
        .forEach(name -> Disk.copy(files.resolve(name), folder.resolve(name)));
  }

  /** Loads a model for parsing alone. */
  public static ParserModel load(Device device, Path folder) {
    return AtomicFolder.whileUnchanged(
        folder,
        () -> {
          Path files = open(folder);
          var arithmetic = PrecisionRecord.arithmetic(device, PrecisionRecord.of(files).parser());
          ParserModel model = read(device, files, EncoderOptions.defaults());
          model.freeze(arithmetic);
          return model;
        },
        ParserModel::close);
  }

  /** Loads a name on the hub or a folder, which is checked if a run of ours wrote it. */
  public static Encoder loadEncoder(Device device, String nameOrFolder, EncoderOptions options) {
    Checkpoint checkpoint = Checkpoint.open(nameOrFolder);
    Path folder = checkpoint.folder();
    return AtomicFolder.whileUnchanged(
        folder,
        () ->
            isOurs(folder)
                ? encoder(device, open(folder), options)
                : Encoder.load(device, checkpoint, options),
        Encoder::close);
  }

  /** As {@link #loadEncoder}, with no need of weights. */
  public static Tokenizer loadTokenizer(String nameOrFolder) {
    Path folder = Checkpoint.open(nameOrFolder).folder();
    return AtomicFolder.whileUnchanged(
        folder, () -> isOurs(folder) ? tokenizer(open(folder)) : Tokenizer.load(folder), _ -> {});
  }

  /** The encoder in files that have been checked, with the pieces that it was trained on. */
  public static Encoder encoder(Device device, Path files, EncoderOptions options) {
    return Encoder.load(device, files, asTrained(files, options));
  }

  static EncoderOptions asTrained(Path files, EncoderOptions options) {
    return options.withTokenizerRules(tokenizerRules(files));
  }

  /** Checks a model's folder, and returns where its files are. */
  public static Path open(Path folder) {
    if (!Files.isDirectory(folder)) {
      throw new InvalidInputException(
          folder + ": there is no such folder. Name the one that a training wrote.");
    }
    if (!AtomicFolder.exists(folder)) {
      if (!Files.isExecutable(folder)) {
        throw new InvalidInputException(folder + ": access is denied. Check its permissions.");
      }
      String remedy =
          Files.isDirectory(folder.resolve("checkpoint"))
              ? "Its training has not saved one yet: wait, or go on training with `resume()`."
              : "Name the folder that a training wrote.";
      throw new InvalidInputException(
          folder + ": this holds no parser, as it has no " + Manifest.FILE + ". " + remedy);
    }
    return AtomicFolder.open(folder);
  }

  /** Reads files that have been checked. */
  public static ParserModel read(Device device, Path files, EncoderOptions options) {
    try (NamedTensors heads = heads(files);
        var settings = new Background<>(() -> settings(files))) {
      return assemble(device, files, () -> encoder(device, files, options), settings, heads);
    }
  }

  /** The lexicon is read beside the encoder, on another thread. */
  static ParserModel assemble(
      Device device,
      Path files,
      Supplier<Encoder> loadEncoder,
      Supplier<ModelSettings> settings,
      NamedTensors heads) {
    try (var lexicon = new Background<>(() -> LexiconFile.read(files))) {
      Encoder encoder = loadEncoder.get();
      try {
        Manifest.read(files).requireListed(encoder.tokenizer().files());
        ParserModel model = new ParserModel(device, encoder, settings.get(), lexicon.get());
        model.heads().load(heads);
        return model;
      } catch (RuntimeException e) {
        encoder.close();
        throw e;
      }
    }
  }

  /** Whether there is more than a segmenter. */
  public static boolean hasParser(Path files) {
    return Manifest.read(files).sha256().containsKey(SETTINGS);
  }

  public static ModelSettings settings(Path files) {
    return Records.read(files.resolve(SETTINGS), ModelSettings.class);
  }

  public static NamedTensors heads(Path files) {
    return Safetensors.open(files.resolve(HEADS));
  }

  /** Equal for two models that cut words into the same pieces. */
  static List<String> tokenizerChecksums(Path files) {
    Map<String, String> sums = Manifest.read(files).sha256();
    return tokenizer(files).files().stream()
        .map(file -> sums.getOrDefault(String.valueOf(file.getFileName()), ""))
        .toList();
  }

  private static Tokenizer tokenizer(Path files) {
    return Tokenizer.load(files, tokenizerRules(files));
  }

  /** Format 1 knew no settings. Since then, a saved parser names the class that it was read by. */
  private static Tokenizer.Rules tokenizerRules(Path files) {
    return Manifest.read(files).formatVersion() == 1
        ? Tokenizer.Rules.JSON_ALONE
        : Tokenizer.Rules.NAMED_CLASS;
  }

  private static boolean isOurs(Path folder) {
    return AtomicFolder.exists(folder) || Files.exists(folder.resolve("checkpoint/run.json"));
  }
}
