package dev.stemma.bench.whole;

import dev.stemma.parser.Sentence;
import dev.stemma.parser.Word;
import dev.stemma.parser.internal.io.Treebanks;
import dev.stemma.parser.internal.model.Labels;
import dev.stemma.train.internal.data.Paragraphs;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Ways to choose sentences from a treebank. */
public record Sample(List<Sentence> sentences) {
  public static Sample of(Path treebank) {
    return new Sample(Treebanks.read(List.of(treebank), null));
  }

  public static int words(List<Sentence> sentences) {
    return sentences.stream().mapToInt(sentence -> sentence.words().size()).sum();
  }

  public int words() {
    return words(sentences);
  }

  /** The first sentences, as many as make so many words. */
  public Sample first(int words) {
    return new Sample(cut(sentences, words).getFirst());
  }

  /** So many sentences, at even intervals. */
  public List<Sentence> spread(int count) {
    return IntStream.range(0, count)
        .mapToObj(i -> sentences.get((int) ((long) i * sentences.size() / count)))
        .toList();
  }

  /** The raw text, with a blank line between paragraphs. */
  public String text() {
    return Paragraphs.of(sentences).stream()
        .map(Paragraphs::text)
        .collect(Collectors.joining("\n\n"));
  }

  public static List<Sentence> joined(List<List<Sentence>> batches) {
    return batches.stream().flatMap(List::stream).toList();
  }

  public Labels labels() {
    return new Labels(relations(word -> true), relations(word -> word.head() == 0));
  }

  /** Batches drawn at random, as training draws them. A small treebank is used several times. */
  public List<List<Sentence>> randomBatches(int count, int words) {
    Random random = new Random(1);
    List<Sentence> drawn = new ArrayList<>();
    for (long left = 2L * count * words; left > 0; left -= words(sentences)) {
      drawn.addAll(sentences);
    }
    Collections.shuffle(drawn, random);
    List<List<Sentence>> batches = cut(drawn, words);
    return IntStream.range(0, count).mapToObj(i -> batches.get(i % batches.size())).toList();
  }

  /**
   * Sorts the whole treebank, cuts it into batches, and takes some at even intervals. So a few
   * batches have the lengths of an epoch's, and need as little padding.
   */
  public List<List<Sentence>> sortedBatches(int count, int words, ToIntFunction<Sentence> length) {
    IdentityHashMap<Sentence, Integer> lengths = new IdentityHashMap<>();
    sentences.forEach(sentence -> lengths.put(sentence, length.applyAsInt(sentence)));
    List<List<Sentence>> all =
        cut(sentences.stream().sorted(Comparator.comparing(lengths::get)).toList(), words);
    int taken = Math.min(count, all.size());
    return IntStream.range(0, taken)
        .mapToObj(i -> all.get((int) ((i + 0.5) * all.size() / taken)))
        .toList();
  }

  /** The longest sentences, as many as make so many words. */
  public List<Sentence> longest(int words) {
    Comparator<Sentence> byLength = Comparator.comparingInt(sentence -> sentence.words().size());
    return cut(sentences.stream().sorted(byLength.reversed()).toList(), words).getFirst();
  }

  /** Those chosen, back in the treebank's order. */
  public List<Sentence> inOrder(List<Sentence> chosen) {
    Set<Sentence> wanted = Collections.newSetFromMap(new IdentityHashMap<>());
    wanted.addAll(chosen);
    return sentences.stream().filter(wanted::contains).toList();
  }

  private List<String> relations(Predicate<Word> filter) {
    return sentences.stream()
        .flatMap(sentence -> sentence.words().stream())
        .filter(filter)
        .map(Word::relation)
        .distinct()
        .sorted()
        .toList();
  }

  /** A batch ends with the sentence that brings it to so many words. */
  private static List<List<Sentence>> cut(List<Sentence> sentences, int words) {
    List<List<Sentence>> batches = new ArrayList<>();
    int room = 0;
    for (Sentence sentence : sentences) {
      if (room <= 0) {
        batches.add(new ArrayList<>());
        room = words;
      }
      batches.getLast().add(sentence);
      room -= sentence.words().size();
    }
    return batches;
  }
}
