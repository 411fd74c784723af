package dev.stemma.parser.internal.store;

import static dev.stemma.tensor.internal.storage.EightBitWriter.elements;

import dev.stemma.parser.internal.model.ModelSettings;
import dev.stemma.parser.internal.model.ParserModel;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.ElementType;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.NamedTensors;
import dev.stemma.tensor.Safetensors;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.internal.files.Manifest;
import dev.stemma.tensor.internal.files.Records;
import dev.stemma.tensor.internal.storage.EightBitWriter;
import dev.stemma.transformer.Checkpoint;
import dev.stemma.transformer.Encoder;
import dev.stemma.transformer.EncoderOptions;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/**
 * A model's fast parser: heads of its own on a few layers of its own. Its other weights, its
 * tokenizer and its lexicon are the full parser's, and are stored once.
 */
public final class FastFiles {
  private static final String SETTINGS = "fast.json";
  private static final String ENCODER = "fast-encoder.safetensors";
  private static final String HEADS = "fast-heads.safetensors";

  private record Settings(int layers, ModelSettings parser) {}

  private FastFiles() {}

  static List<String> names() {
    return List.of(SETTINGS, ENCODER, HEADS);
  }

  public static boolean areIn(Path files) {
    return Manifest.read(files).sha256().containsKey(SETTINGS);
  }

  /** Refuses files that have no fast parser. The name is what the user calls them. */
  public static void require(Path files, Object name) {
    if (!areIn(files)) {
      throw new InvalidInputException(
          name + ": this model has no fast parser. Use it whole, or give it one when quantizing.");
    }
  }

  public static ModelSettings settings(Path files) {
    return Records.read(files.resolve(SETTINGS), Settings.class).parser;
  }

  /** Reads files that have been checked. */
  public static ParserModel read(Device device, Path files) {
    Settings settings = Records.read(files.resolve(SETTINGS), Settings.class);
    try (NamedTensors own = Safetensors.open(files.resolve(ENCODER));
        NamedTensors heads = Safetensors.open(files.resolve(HEADS))) {
      Supplier<Encoder> encoder =
          () ->
              Encoder.load(
                  device,
                  Checkpoint.open(files).withWeights(full -> new Overlay(own, full)),
                  ModelFolder.asTrained(
                      files, EncoderOptions.defaults().withLayers(settings.layers)));
      return ModelFolder.assemble(device, files, encoder, settings::parser, heads);
    }
  }

  /** Refuses a small model that did not start as the first layers of the full one. */
  static void requireFit(Path full, Path small, Object name) {
    boolean fits = ModelFolder.hasParser(full) && ModelFolder.hasParser(small);
    if (fits) {
      try (NamedTensors all = Checkpoint.open(full).weights();
          NamedTensors some = Checkpoint.open(small).weights()) {
        fits =
            all.names().containsAll(some.names())
                && some.names().stream().allMatch(n -> Arrays.equals(some.shape(n), all.shape(n)))
                && ModelFolder.tokenizerChecksums(full)
                    .equals(ModelFolder.tokenizerChecksums(small));
      }
    }
    if (!fits) {
      throw new InvalidInputException(
          name
              + ": a fast parser needs the full model's tokenizer and its first layers. Train it with that model's folder as the `encoder`.");
    }
  }

  /** Writes the small model in 8 bits, less the tensors that the full one has too. */
  static void write(Device device, Path full, Path small, Path folder) {
    int layers;
    try (Encoder encoder = ModelFolder.encoder(device, small, EncoderOptions.defaults())) {
      layers = encoder.layerCount();
    }
    try (NamedTensors shared = Checkpoint.open(full).weights();
        NamedTensors own = Checkpoint.open(small).weights();
        NamedTensors heads = ModelFolder.heads(small);
        Scope scope = device.scope()) {
      List<String> changed =
          own.names().stream()
              .filter(
                  name -> !Arrays.equals(elements(own, name, scope), elements(shared, name, scope)))
              .toList();
      EightBitWriter.write(own, changed, scope, folder.resolve(ENCODER));
      EightBitWriter.write(heads, heads.names(), scope, folder.resolve(HEADS));
    }
    Records.write(folder.resolve(SETTINGS), new Settings(layers, ModelFolder.settings(small)));
  }

  /** The tensors of {@code under}, but for those that {@code over} has too. */
  private record Overlay(NamedTensors over, NamedTensors under) implements NamedTensors {
    @Override
    public String origin() {
      return over.origin();
    }

    @Override
    public Set<String> names() {
      return under.names();
    }

    @Override
    public int[] shape(String name) {
      return holder(name).shape(name);
    }

    @Override
    public ElementType type(String name) {
      return holder(name).type(name);
    }

    @Override
    public void read(String name, Tensor into) {
      holder(name).read(name, into);
    }

    @Override
    public void close() {
      under.close();
    }

    private NamedTensors holder(String name) {
      return over.names().contains(name) ? over : under;
    }
  }
}
