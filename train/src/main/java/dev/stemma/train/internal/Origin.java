package dev.stemma.train.internal;

import dev.stemma.parser.internal.model.ModelSettings;
import dev.stemma.parser.internal.model.ParserModel;
import dev.stemma.parser.internal.store.LexiconFile;
import dev.stemma.parser.internal.store.ModelFolder;
import dev.stemma.parser.internal.tags.Lexicon;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.NamedTensors;
import dev.stemma.train.internal.data.Survey;
import dev.stemma.transformer.Encoder;
import java.nio.file.Path;

/** Where a stage's first weights come from. */
sealed interface Origin {
  /** A model that is ready for its first step. */
  ParserModel model(Device device, Method method, Survey data, Lexicon words);

  /** Where it reads, if that is a folder, which a run must then not overwrite. */
  Path folder();

  /** Whether the model knows this kind of data already: see {@link Adaptation}. */
  default boolean isAdapted() {
    return false;
  }

  /** An encoder's name on the hub, or its folder. */
  record Published(String encoder) implements Origin {
    @Override
    public ParserModel model(Device device, Method method, Survey data, Lexicon words) {
      return withFreshHeads(
          device,
          ModelFolder.loadEncoder(device, encoder, method.encoderOptions()),
          method.model(data),
          words,
          method.seed());
    }

    @Override
    public Path folder() {
      return Path.of(encoder);
    }
  }

  /** The model that stage one left. */
  record StageOne(Path folder, Transfer transfer) implements Origin {
    @Override
    public ParserModel model(Device device, Method method, Survey data, Lexicon words) {
      return transfer == Transfer.ALL
          ? new Trained(folder, Keeps.SHARED).model(device, method, data, words)
          : new Published(ModelFolder.open(folder).toString()).model(device, method, data, words);
    }
  }

  /** Which of an older model's outputs a new one has. */
  enum Keeps {
    /** Those that the new data has too. */
    SHARED,
    /** All those of the heads that are trained. */
    CLASSES,
    /** The same, for a model that is adapted. */
    ADAPTED_CLASSES,
    /** Also the heads and columns that the new data lacks, for a model that is adapted. */
    ADAPTED_HEADS
  }

  /** A finished model, whose shape stays whatever the recipe's is. */
  record Trained(Path folder, Keeps keeps) implements Origin {
    @Override
    public boolean isAdapted() {
      return keeps == Keeps.ADAPTED_CLASSES || keeps == Keeps.ADAPTED_HEADS;
    }

    @Override
    public ParserModel model(Device device, Method method, Survey data, Lexicon words) {
      Path files = ModelFolder.open(folder);
      if (!ModelFolder.hasParser(files)) {
        throw new InvalidInputException(
            folder
                + ": this is a segmenter alone. Pass --tasks segment, or start from an --encoder.");
      }
      ModelSettings old = ModelFolder.settings(files);
      ModelSettings settings =
          old.withOutputsOf(method.model(data), (float) method.get(Knob.DROPOUT, old.dropout()));
      Lexicon lexicon = words;
      if (keeps != Keeps.SHARED) {
        settings = settings.union(old, keeps == Keeps.ADAPTED_HEADS);
        lexicon = lexicon.union(LexiconFile.read(files));
      }
      ParserModel model =
          withFreshHeads(
              device,
              Encoder.load(device, files, method.encoderOptions()),
              settings,
              lexicon,
              method.seed());
      try (NamedTensors weights = ModelFolder.heads(files)) {
        HeadTransfer.copy(old, weights, model);
        return model;
      } catch (RuntimeException e) {
        model.close();
        throw e;
      }
    }
  }

  private static ParserModel withFreshHeads(
      Device device, Encoder encoder, ModelSettings settings, Lexicon lexicon, long seed) {
    try {
      ParserModel model = new ParserModel(device, encoder, settings, lexicon);
      model.heads().initialize(seed);
      return model;
    } catch (RuntimeException e) {
      encoder.close();
      throw e;
    }
  }
}
