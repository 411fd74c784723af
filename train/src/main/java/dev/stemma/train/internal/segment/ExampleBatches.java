package dev.stemma.train.internal.segment;

import dev.stemma.parser.internal.segment.Conventions;
import dev.stemma.parser.internal.segment.SegmenterSettings;
import dev.stemma.train.internal.data.GoldCorpus;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;

/** An endless supply of batches of text, cut from the paragraphs at other places each time. */
final class ExampleBatches {
  private static final int BATCH_UNITS = 1_000;
  private static final int MOST_SENTENCES = 10;
  private static final int SHORTEST_WINDOW = 16;
  private static final int LONGEST_WINDOW = 48;

  /** Beside easier texts, one in which every token is hard comes so many more times. */
  private static final int HARD_REPEATS = 6;

  private record Cut(List<List<GoldToken>> sentences, String language) {}

  private final List<RunningText> texts = new ArrayList<>();
  private final boolean inWindows;
  private final RandomGenerator random;
  private final Augmenter augmenter;
  private final Deque<Cut> left = new ArrayDeque<>();

  /** A rescorer learns from short windows that start and end anywhere, as those that it reads. */
  ExampleBatches(SegmenterData data, SegmenterSettings settings, boolean inWindows, long seed) {
    double easiest = data.texts.stream().mapToDouble(RunningText::hardShare).min().orElse(0);
    for (RunningText text : data.texts) {
      int repeats = 1 + (int) Math.round(HARD_REPEATS * (text.hardShare() - easiest));
      texts.addAll(Collections.nCopies(repeats, text));
    }
    Conventions conventions = settings.conventions();
    List<String> abbreviations =
        conventions == null ? List.of() : List.copyOf(conventions.words().abbreviations());
    this.inWindows = inWindows;
    this.random = new SplittableRandom(seed);
    this.augmenter =
        new Augmenter(
            data.expansions,
            new Stops(abbreviations, data.tokens, data.expansions::isWord, random),
            random);
  }

  long stepsPerEpoch() {
    long chars =
        texts.stream()
            .flatMap(text -> text.tokens().stream())
            .mapToLong(t -> t.form().length())
            .sum();
    return Math.ceilDiv(chars, BATCH_UNITS);
  }

  /** The paragraphs must have some text that is not white space. */
  List<SegmenterExample> next() {
    List<SegmenterExample> batch = new ArrayList<>();
    for (int units = 0; units < BATCH_UNITS; ) {
      if (left.isEmpty()) {
        left.addAll(GoldCorpus.shuffle(cuts(), random.nextLong()));
      }
      Cut cut = left.pop();
      List<GoldToken> tokens = augmenter.vary(cut.sentences);
      for (int first = 0, end; first < tokens.size(); first = end) {
        end = inWindows ? first + random.nextInt(SHORTEST_WINDOW, LONGEST_WINDOW) : tokens.size();
        SegmenterExample example =
            SegmenterExample.of(tokens.subList(first, Math.min(end, tokens.size())), cut.language);
        if (!example.endings().isEmpty()) {
          batch.add(example);
        }
        units += 1 + example.passage().units();
      }
    }
    return batch;
  }

  /** With several languages the cuts are short, so that a batch has more than one. */
  private List<Cut> cuts() {
    List<Cut> cuts = new ArrayList<>();
    for (RunningText text : texts) {
      int most = text.language().isEmpty() ? MOST_SENTENCES : MOST_SENTENCES / 2;
      for (List<List<GoldToken>> paragraph : text.paragraphs()) {
        for (int start = 0, end; start < paragraph.size(); start = end) {
          end = Math.min(paragraph.size(), start + random.nextInt(Math.max(2, most / 3), most + 1));
          cuts.add(new Cut(paragraph.subList(start, end), text.language()));
        }
      }
    }
    return cuts;
  }
}
