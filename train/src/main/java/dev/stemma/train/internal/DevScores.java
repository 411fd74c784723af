package dev.stemma.train.internal;

import dev.stemma.parser.Sentence;
import dev.stemma.parser.Task;
import dev.stemma.parser.internal.ParsingPipeline;
import dev.stemma.parser.internal.model.Decoding;
import dev.stemma.parser.internal.model.ParserModel;
import dev.stemma.parser.internal.segment.Segmenter;
import dev.stemma.parser.score.Metric;
import dev.stemma.parser.score.Scorer;
import dev.stemma.parser.score.Scores;
import dev.stemma.train.internal.data.CorpusStats;
import dev.stemma.train.internal.data.RawText;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.stream.IntStream;

/** Scores a model on dev data. Each result goes from metric to F1, and the first metric decides. */
final class DevScores {
  private DevScores() {}

  static SequencedMap<String, Double> of(ParserModel model, List<Sentence> dev) {
    List<Sentence> parsed =
        dev.isEmpty() ? dev : ParsingPipeline.parseAll(model, Decoding.DEFAULT, dev);
    SequencedMap<String, Double> scores = new LinkedHashMap<>();
    for (Task task : List.of(Task.GRAPH, Task.TREE, Task.TAGS)) {
      // Of several treebanks, only those with a layer are scored on it.
      int[] annotated =
          IntStream.range(0, dev.size())
              .filter(i -> CorpusStats.teaches(dev.get(i), task))
              .toArray();
      if (model.settings().tasks().contains(task) && annotated.length > 0) {
        add(
            task,
            IntStream.of(annotated).mapToObj(dev::get).toList(),
            IntStream.of(annotated).mapToObj(parsed::get).toList(),
            scores);
      }
    }
    return scores;
  }

  static SequencedMap<String, Double> of(Segmenter segmenter, List<Sentence> dev) {
    SequencedMap<String, Double> scores = new LinkedHashMap<>();
    if (!dev.isEmpty()) {
      add(Task.SEGMENT, dev, RawText.segment(segmenter, dev), scores);
    }
    return scores;
  }

  private static void add(
      Task task, List<Sentence> gold, List<Sentence> system, Map<String, Double> to) {
    Scores scores = Scorer.score(gold, system, new Scorer.Options(false, false, true));
    Metric.of(task).forEach(metric -> to.put(metric.officialName(), scores.f1(metric)));
  }
}
