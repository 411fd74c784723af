package dev.stemma.train.internal.segment;

import dev.stemma.train.internal.data.GoldCorpus;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;

/** An endless supply of batches of text, cut from the paragraphs at other places each time. */
final class ExampleBatches {
  private static final int BATCH_UNITS = 1_000;
  private static final int MOST_SENTENCES = 10;

  private final List<List<List<GoldToken>>> paragraphs;
  private final RandomGenerator random;
  private final Augmenter augmenter;
  private final Deque<List<List<GoldToken>>> left = new ArrayDeque<>();

  ExampleBatches(List<RunningText> treebanks, Expansions expansions, long seed) {
    this.paragraphs = treebanks.stream().flatMap(text -> text.paragraphs().stream()).toList();
    this.random = new SplittableRandom(seed);
    this.augmenter = new Augmenter(expansions, random);
  }

  long stepsPerEpoch() {
    long chars =
        new RunningText(paragraphs).tokens().stream().mapToLong(t -> t.form().length()).sum();
    return Math.ceilDiv(chars, BATCH_UNITS);
  }

  /** The paragraphs must have some text that is not white space. */
  List<SegmenterExample> next() {
    List<SegmenterExample> batch = new ArrayList<>();
    for (int units = 0; units < BATCH_UNITS; ) {
      if (left.isEmpty()) {
        left.addAll(GoldCorpus.shuffle(cuts(), random.nextLong()));
      }
      SegmenterExample example = SegmenterExample.of(augmenter.vary(left.pop()));
      if (!example.endings().isEmpty()) {
        batch.add(example);
      }
      units += 1 + example.passage().units();
    }
    return batch;
  }

  private List<List<List<GoldToken>>> cuts() {
    List<List<List<GoldToken>>> cuts = new ArrayList<>();
    for (List<List<GoldToken>> paragraph : paragraphs) {
      for (int start = 0; start < paragraph.size(); start += cuts.getLast().size()) {
        int length = random.nextInt(MOST_SENTENCES / 3, MOST_SENTENCES + 1);
        cuts.add(paragraph.subList(start, Math.min(paragraph.size(), start + length)));
      }
    }
    return cuts;
  }
}
