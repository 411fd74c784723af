package dev.stemma.train.internal.experiment;

import dev.stemma.parser.Sentence;
import dev.stemma.parser.Task;
import dev.stemma.parser.internal.store.ModelFolder;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.train.TrainingListener;
import dev.stemma.train.internal.EncoderChoice;
import dev.stemma.train.internal.Hyperparameter;
import dev.stemma.train.internal.Pretraining;
import dev.stemma.train.internal.TrainingConfig;
import dev.stemma.train.internal.data.CorpusStats;
import dev.stemma.train.internal.data.GoldCorpus;
import dev.stemma.train.internal.data.StreamedCorpus;
import dev.stemma.transformer.Encoder;
import dev.stemma.transformer.Tokenizer;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The data and the encoders that a spec names. Each is read once, however many runs use it. */
final class SpecInputs {
  private static final long SAMPLE_SEED = 0;

  private final Device device;
  private final Map<List<?>, GoldCorpus> gold = new HashMap<>();
  private final Map<List<?>, CorpusStats> autoParsed = new HashMap<>();
  private final Map<List<?>, EncoderFacts> encoders = new HashMap<>();
  private final Map<List<?>, Sample> samples = new HashMap<>();
  private final Set<List<?>> readable = new HashSet<>();

  record EncoderFacts(int layers, int hidden, Tokenizer tokenizer) {}

  record Sample(List<Sentence> trees, CorpusStats stats) {}

  SpecInputs(Device device) {
    this.device = device;
  }

  GoldCorpus gold(List<Path> files, TrainingConfig config) {
    return gold.computeIfAbsent(
        List.of(files, config.tasks()), _ -> new GoldCorpus(files, null, config.tasks()));
  }

  Sample sample(Spec.Treebank treebank, TrainingConfig config) {
    return samples.computeIfAbsent(
        List.of(treebank, config.tasks()), _ -> draw(treebank, gold(treebank.train(), config)));
  }

  CorpusStats stats(Pretraining data, Set<Task> tasks) {
    return autoParsed.computeIfAbsent(
        List.of(data.files(), data.sentences(), tasks),
        _ -> new StreamedCorpus(data.files(), null, data.sentences(), tasks).stats());
  }

  EncoderFacts size(String encoder, TrainingConfig config) {
    return encoders.computeIfAbsent(
        List.of(encoder, config.overrides().getOrDefault(Hyperparameter.LAYERS, 0.0)),
        _ -> {
          try (Encoder loaded = ModelFolder.loadEncoder(device, encoder, config.encoderOptions())) {
            return new EncoderFacts(loaded.layerCount(), loaded.hiddenSize(), loaded.tokenizer());
          }
        });
  }

  void requireReadable(String encoder, Spec.Treebank treebank, TrainingConfig config) {
    if (!treebank.allowUnknownWords() && readable.add(List.of(encoder, treebank))) {
      Tokenizer tokenizer = size(encoder, config).tokenizer();
      try {
        EncoderChoice.requireReadable(
            tokenizer, gold(treebank.train(), config), false, new TrainingListener() {});
      } catch (InvalidInputException e) {
        throw new InvalidInputException(
            "treebanks.%s: %s"
                .formatted(
                    treebank.name(),
                    String.valueOf(e.getMessage())
                        .replace("`fromEncoder`", "\"encoder\"")
                        .replace("`allowUnknownWords()`", "\"allow-unknown-words\": true")),
            e);
      }
    }
  }

  private static Sample draw(Spec.Treebank treebank, GoldCorpus all) {
    if (treebank.sample() > all.trees().size()) {
      throw new InvalidInputException(
          "%s: there are %d trees, too few for a sample of %d. Lower it."
              .formatted(treebank.train().getFirst(), all.trees().size(), treebank.sample()));
    }
    List<Sentence> trees =
        treebank.sample() == 0
            ? all.trees()
            : GoldCorpus.shuffle(all.trees(), SAMPLE_SEED).subList(0, (int) treebank.sample());
    return new Sample(trees, CorpusStats.of(trees, all.stats().tasks()));
  }
}
