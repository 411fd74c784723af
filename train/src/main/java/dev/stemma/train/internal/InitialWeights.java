package dev.stemma.train.internal;

import dev.stemma.parser.internal.model.ModelSettings;
import dev.stemma.parser.internal.model.ParserModel;
import dev.stemma.parser.internal.store.LexiconFile;
import dev.stemma.parser.internal.store.ModelFolder;
import dev.stemma.parser.internal.tags.Lexicon;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.NamedTensors;
import dev.stemma.train.internal.data.CorpusStats;
import dev.stemma.transformer.Encoder;
import java.nio.file.Path;

/** Where a stage's first weights come from. */
sealed interface InitialWeights {
  /** A model that is ready for its first step. The cache owns its encoder. */
  ParserModel model(EncoderCache encoders, TrainingConfig config, CorpusStats data, Lexicon words);

  /** Where it reads, if that is a folder, which a run must then not overwrite. */
  Path folder();

  /** Whether the model knows this kind of data already: see {@link Adaptation}. */
  default boolean isAdapted() {
    return false;
  }

  /** An encoder's name on the hub, or its folder. */
  record Published(String encoder) implements InitialWeights {
    @Override
    public ParserModel model(
        EncoderCache encoders, TrainingConfig config, CorpusStats data, Lexicon words) {
      return withFreshHeads(
          encoders.device(), encoders.published(encoder), config.model(data), words, config.seed());
    }

    @Override
    public Path folder() {
      return Path.of(encoder);
    }
  }

  /** The model that stage one left. */
  record StageOne(Path folder, Transfer transfer) implements InitialWeights {
    @Override
    public ParserModel model(
        EncoderCache encoders, TrainingConfig config, CorpusStats data, Lexicon words) {
      return transfer == Transfer.ALL
          ? new Trained(folder, Keeps.SHARED).model(encoders, config, data, words)
          : new Published(ModelFolder.open(folder).toString()).model(encoders, config, data, words);
    }
  }

  /** Which of an older model's outputs a new one has. */
  enum Keeps {
    /** Those that the new data has too. */
    SHARED,
    /** All those of the heads that are trained. */
    CLASSES,
    /** As {@link #CLASSES}, for a model that is adapted. */
    ADAPTED_CLASSES,
    /** Also the heads and columns that the new data lacks, for a model that is adapted. */
    ADAPTED_HEADS
  }

  /** A finished model, whose shape stays whatever the recipe's is. */
  record Trained(Path folder, Keeps keeps) implements InitialWeights {
    @Override
    public boolean isAdapted() {
      return keeps == Keeps.ADAPTED_CLASSES || keeps == Keeps.ADAPTED_HEADS;
    }

    @Override
    public ParserModel model(
        EncoderCache encoders, TrainingConfig config, CorpusStats data, Lexicon words) {
      Path files = ModelFolder.open(folder);
      if (!ModelFolder.hasParser(files)) {
        throw new InvalidInputException(
            folder
                + ": this is a segmenter alone. Set `tasks(SEGMENT)`, or start anew with `fromEncoder`.");
      }
      ModelSettings old = ModelFolder.settings(files);
      ModelSettings settings =
          old.withOutputsOf(
              config.model(data), (float) config.get(Hyperparameter.DROPOUT, old.dropout()));
      Lexicon lexicon = words;
      if (keeps != Keeps.SHARED) {
        settings = settings.union(old, keeps == Keeps.ADAPTED_HEADS);
        lexicon = lexicon.union(LexiconFile.read(files));
      }
      ParserModel model =
          withFreshHeads(encoders.device(), encoders.of(files), settings, lexicon, config.seed());
      try (NamedTensors weights = ModelFolder.heads(files)) {
        HeadTransfer.copy(old, weights, model);
        return model;
      } catch (RuntimeException e) {
        model.heads().close();
        throw e;
      }
    }
  }

  private static ParserModel withFreshHeads(
      Device device, Encoder encoder, ModelSettings settings, Lexicon lexicon, long seed) {
    ParserModel model = new ParserModel(device, encoder, settings, lexicon);
    model.heads().initialize(seed);
    return model;
  }
}
