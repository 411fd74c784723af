package dev.stemma.transformer.task;

import dev.stemma.transformer.internal.task.Chunk;
import dev.stemma.transformer.internal.task.Scoring;
import dev.stemma.transformer.internal.task.WindowedText;
import dev.stemma.transformer.internal.task.WindowedText.Word;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * A passage with what the network made of it.
 *
 * @param logits [pieces, labels] for each window
 */
record TaggedPassage(WindowedText passage, List<String> labels, List<float[]> logits) {
  private static final Comparator<Entity> LONGER_THEN_LIKELIER =
      Comparator.comparingInt((Entity entity) -> entity.end() - entity.start())
          .thenComparingDouble(Entity::probability);

  List<String> tags() {
    return passage.words().stream()
        .map(
            word ->
                word.firstPiece() == WindowedText.NO_PIECE
                    ? Chunk.OUTSIDE
                    : predict(word, passage.bestWindow(word)).label())
        .toList();
  }

  /** Each window finds its own. Of two that overlap, the one that transformers keeps is kept. */
  List<Entity> entities() {
    List<List<Word>> windows =
        Stream.<List<Word>>generate(ArrayList::new).limit(logits.size()).toList();
    for (Word word : passage.words()) {
      for (int w = passage.firstWindow(word); w <= passage.lastWindow(word); w++) {
        windows.get(w).add(word);
      }
    }
    List<Entity> found = new ArrayList<>();
    for (int w = 0; w < windows.size(); w++) {
      found.addAll(entitiesIn(w, windows.get(w)));
    }
    found.sort(Comparator.comparingInt(Entity::start));
    List<Entity> kept = new ArrayList<>();
    for (Entity entity : found) {
      if (kept.isEmpty() || entity.start() >= kept.getLast().end()) {
        kept.add(entity);
      } else if (LONGER_THEN_LIKELIER.compare(entity, kept.getLast()) > 0) {
        kept.set(kept.size() - 1, entity);
      }
    }
    return List.copyOf(kept);
  }

  private List<Entity> entitiesIn(int window, List<Word> words) {
    List<Prediction> tags = words.stream().map(word -> predict(word, window)).toList();
    List<Entity> entities = new ArrayList<>();
    for (Chunk chunk : Chunk.of(tags.stream().map(Prediction::label).toList())) {
      int start = words.get(chunk.from()).start();
      int end = words.get(chunk.to() - 1).end();
      double probability =
          tags.subList(chunk.from(), chunk.to()).stream()
              .mapToDouble(Prediction::probability)
              .average()
              .orElseThrow();
      String text = passage.text().substring(start, end);
      entities.add(new Entity(chunk.label(), text, start, end, probability));
    }
    return entities;
  }

  private Prediction predict(Word word, int window) {
    int from = passage.row(word, window) * labels.size();
    float[] own = Arrays.copyOfRange(logits.get(window), from, from + labels.size());
    int best = Scoring.best(own);
    return new Prediction(labels.get(best), Scoring.SOFTMAX.apply(own)[best]);
  }
}
