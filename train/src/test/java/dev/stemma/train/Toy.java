package dev.stemma.train;

import dev.stemma.parser.Sentence;
import dev.stemma.parser.Word;
import dev.stemma.tensor.internal.files.Disk;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.UnaryOperator;
import java.util.random.RandomGenerator;

/** A small language for the tiny encoder, whose pieces are the letters a to w. */
public final class Toy {
  public static final String ENCODER = "../transformer/src/test/resources/encoders/bert";

  private Toy() {}

  /**
   * Writes trees of the form "(a) (c) e k (a) (c) e (w)", with a choice of letter at each place.
   */
  public static Path treebank(Path file, int sentences, long seed, UnaryOperator<String> relabel) {
    RandomGenerator random = new SplittableRandom(seed);
    StringBuilder text = new StringBuilder();
    for (int s = 0; s < sentences; s++) {
      List<Word> words = new ArrayList<>();
      int verb = phrase(words, "efg", 0, random);
      add(words, "klmn", 0, "root", random);
      phrase(words, "hij", verb, random);
      if (random.nextBoolean()) {
        add(words, "w", verb, "punct", random);
      }
      words.replaceAll(word -> word.withArc(word.head(), relabel.apply(word.relation())));
      text.append(new Sentence(List.of(), words, List.of(), List.of()).toConllu());
    }
    try {
      return Files.writeString(file, text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static Path treebank(Path file, int sentences, long seed) {
    return treebank(file, sentences, seed, label -> label);
  }

  public static Path copy(Path from, Path to) throws IOException {
    Files.copy(from, to);
    if (Files.isDirectory(from)) {
      for (Path child : Disk.list(from)) {
        copy(child, to.resolve(child.getFileName()));
      }
    }
    return to;
  }

  /** The object of a verb, or with no verb yet the subject. Returns the next word's id. */
  private static int phrase(List<Word> words, String nouns, int verb, RandomGenerator random) {
    int modifiers = random.nextInt(3);
    int noun = words.size() + modifiers + 1;
    for (int m = 0; m < modifiers; m++) {
      add(words, m == 0 ? "ab" : "cd", noun, m == 0 ? "det" : "amod", random);
    }
    add(words, nouns, verb == 0 ? noun + 1 : verb, verb == 0 ? "nsubj" : "obj", random);
    return noun + 1;
  }

  private static void add(
      List<Word> words, String letters, int head, String label, RandomGenerator random) {
    String form = String.valueOf(letters.charAt(random.nextInt(letters.length())));
    words.add(Word.of(words.size() + 1, form).withArc(head, label));
  }
}
