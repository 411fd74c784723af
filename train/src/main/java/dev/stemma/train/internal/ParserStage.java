package dev.stemma.train.internal;

import dev.stemma.parser.Sentence;
import dev.stemma.parser.Task;
import dev.stemma.parser.internal.io.Treebanks;
import dev.stemma.parser.internal.model.ParserModel;
import dev.stemma.tensor.internal.files.Sha256;
import dev.stemma.train.Phase;
import dev.stemma.train.internal.data.Corpus;
import dev.stemma.train.internal.data.CorpusStats;
import dev.stemma.train.internal.data.GoldCorpus;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * One run of the loop.
 *
 * @param dev empty to keep the last weights instead of the best
 * @param settings all that decides the result, by name
 */
record ParserStage(
    Phase phase,
    InitialWeights initial,
    TrainingJob job,
    Corpus corpus,
    List<Sentence> dev,
    Map<String, String> settings) {
  /** Describes a job on this corpus. */
  static ParserStage of(Phase phase, TrainingJob job, Corpus corpus) {
    Map<String, String> settings = job.config().describe();
    settings.put("encoder", job.encoder());
    settings.put("train", corpus.stats().summary());
    if (corpus instanceof GoldCorpus gold && !gold.dictionary().isEmpty()) {
      Sha256 content = new Sha256();
      gold.dictionary()
          .forEach(e -> content.add(String.join("\t", e.form(), e.lemma(), e.upos(), "")));
      settings.put(
          "lexicon",
          "%d entries with checksum %.16s".formatted(gold.dictionary().size(), content.finish()));
    }
    List<Sentence> dev = List.of();
    if (!job.dev().isEmpty()) {
      dev =
          job.dev().stream()
              .flatMap(
                  file ->
                      Treebanks.read(List.of(file), job.encoding(), corpus.stats().tasks())
                          .stream())
              .toList();
      CorpusStats found = CorpusStats.of(dev, corpus.stats().tasks());
      List<Task> needed =
          corpus.stats().tasks().stream().filter(task -> task != Task.SEGMENT).toList();
      if (!needed.isEmpty() && Collections.disjoint(needed, found.tasks())) {
        found.require(needed.getFirst(), job.dev());
      }
      settings.put("dev", found.summary());
    }
    return new ParserStage(
        phase, new InitialWeights.Published(job.encoder()), job, corpus, dev, settings);
  }

  TrainingConfig config() {
    return job.config();
  }

  /** Whether there is more to learn than segmenting. */
  boolean hasParser() {
    return corpus.stats().tasks().stream().anyMatch(task -> task != Task.SEGMENT);
  }

  /** A model that is ready for its first step. */
  ParserModel firstModel(EncoderCache encoders) {
    return initial.model(encoders, config(), corpus.stats(), corpus.lexicon());
  }

  ParserStage from(InitialWeights other, Map<String, String> moreSettings) {
    Map<String, String> all = new TreeMap<>(settings);
    all.putAll(moreSettings);
    return new ParserStage(phase, other, job, corpus, dev, all);
  }

  ParserStage on(Corpus other) {
    return new ParserStage(phase, initial, job, other, dev, settings);
  }
}
