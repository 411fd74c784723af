package dev.stemma.train.internal;

import dev.stemma.nn.Parameters;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.internal.model.ParserModel;
import dev.stemma.parser.internal.store.LexiconFile;
import dev.stemma.parser.internal.store.ModelFolder;
import dev.stemma.tensor.NamedTensors;
import dev.stemma.train.internal.data.Corpus;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Tells two ways of going on from a model apart. One that already parses the new data fairly well
 * is being adapted to a domain, and must not forget. Any other is learning a language or a
 * standard.
 */
final class Adaptation {
  private static final int SENTENCES_TRIED = 200;
  private static final double FAIR_SCORE = 65;

  private Adaptation() {}

  static boolean suits(EncoderCache encoders, Path files, Corpus data) {
    if (!ModelFolder.hasParser(files)) {
      return false;
    }
    List<Sentence> sample = new ArrayList<>();
    data.shuffled(0, sentence -> sample.add(sentence) && sample.size() < SENTENCES_TRIED);
    ParserModel model =
        new ParserModel(
            encoders.device(),
            encoders.of(files),
            ModelFolder.settings(files),
            LexiconFile.read(files));
    try (Parameters heads = model.heads();
        NamedTensors weights = ModelFolder.heads(files)) {
      heads.load(weights);
      var scores = DevScores.of(model, sample);
      return scores.getOrDefault("LAS", scores.getOrDefault("UPOS", 0.0)) >= FAIR_SCORE;
    }
  }
}
