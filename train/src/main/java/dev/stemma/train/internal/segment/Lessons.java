package dev.stemma.train.internal.segment;

import dev.stemma.parser.Sentence;
import dev.stemma.train.internal.data.GoldCorpus;
import dev.stemma.train.internal.data.Paragraphs;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;

/**
 * An endless supply of batches of text, cut from a treebank's paragraphs at other places each time.
 */
final class Lessons {
  private static final int BATCH_UNITS = 1_000;
  private static final int MOST_SENTENCES = 10;

  private final List<List<Sentence>> paragraphs;
  private final RandomGenerator random;
  private final Deque<List<Sentence>> left = new ArrayDeque<>();

  Lessons(List<List<Sentence>> treebanks, long seed) {
    this.paragraphs =
        treebanks.stream().flatMap(treebank -> Paragraphs.of(treebank).stream()).toList();
    this.random = new SplittableRandom(seed);
  }

  long stepsPerEpoch() {
    long units =
        paragraphs.stream()
            .flatMap(List::stream)
            .mapToLong(s -> Lesson.of(List.of(s)).passage().units())
            .sum();
    return Math.ceilDiv(units, BATCH_UNITS);
  }

  /** The paragraphs must have some text that is not white space. */
  List<Lesson> next() {
    List<Lesson> batch = new ArrayList<>();
    for (int units = 0; units < BATCH_UNITS; ) {
      if (left.isEmpty()) {
        left.addAll(GoldCorpus.shuffle(cuts(), random.nextLong()));
      }
      Lesson lesson = Lesson.of(left.pop());
      if (!lesson.endings().isEmpty()) {
        batch.add(lesson);
      }
      units += 1 + lesson.passage().units();
    }
    return batch;
  }

  private List<List<Sentence>> cuts() {
    List<List<Sentence>> cuts = new ArrayList<>();
    for (List<Sentence> paragraph : paragraphs) {
      for (int start = 0; start < paragraph.size(); start += cuts.getLast().size()) {
        int length = random.nextInt(MOST_SENTENCES / 3, MOST_SENTENCES + 1);
        cuts.add(paragraph.subList(start, Math.min(paragraph.size(), start + length)));
      }
    }
    return cuts;
  }
}
