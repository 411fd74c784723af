package dev.stemma.train.internal.segment;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.random.RandomGenerator;

/** Rewrites some of the training text as other people would have written it. */
final class Augmenter {
  private static final double CAPITALS = 0.02;
  private static final double NO_APOSTROPHES = 0.1;
  private static final double ENCLOSED_PHRASE = 0.05;
  private static final double ENCLOSED_SENTENCE = 0.04;
  private static final double DASH = 0.02;

  private static final List<String> ROUND_PHRASES =
      List.of("_ _", "* *", "** **", "` `", "' '", "\" \"", "( )", "[ ]");
  private static final List<String> ROUND_SENTENCES = List.of("\" \"", "\" \"", "' '", "( )");

  private final Expansions expansions;
  private final RandomGenerator random;

  Augmenter(Expansions expansions, RandomGenerator random) {
    this.expansions = expansions;
    this.random = random;
  }

  List<GoldToken> vary(List<List<GoldToken>> sentences) {
    List<GoldToken> text = new ArrayList<>();
    for (List<GoldToken> sentence : sentences) {
      List<GoldToken> tokens = new ArrayList<>(sentence);
      int word = random.nextInt(tokens.size());
      if (happens(ENCLOSED_PHRASE) && tokens.get(word).isWord() && startsChunk(tokens, word)) {
        enclose(tokens, word, lastOfPhrase(tokens, word), ROUND_PHRASES);
      } else if (happens(ENCLOSED_SENTENCE) && tokens.getFirst().isWord()) {
        enclose(tokens, 0, tokens.size() - 1, ROUND_SENTENCES);
      } else if (happens(DASH)) {
        tokens.replaceAll(
            t -> t.form().equals(",") && !t.endsSentence() ? GoldToken.mark("--") : t);
      }
      text.addAll(tokens);
    }
    if (happens(NO_APOSTROPHES)) {
      text.replaceAll(expansions::withoutApostrophe);
    }
    if (happens(CAPITALS)) {
      text.replaceAll(token -> token.spelt(form -> form.toUpperCase(Locale.ROOT)));
    }
    return text;
  }

  private void enclose(List<GoldToken> tokens, int first, int last, List<String> pairs) {
    String[] marks = pairs.get(random.nextInt(pairs.size())).split(" ", -1);
    GoldToken end = tokens.get(last);
    tokens.set(last, end.followedBy(false, false));
    tokens.add(last + 1, GoldToken.mark(marks[1]).followedBy(end.spaceAfter(), end.endsSentence()));
    tokens.add(first, GoldToken.mark(marks[0]));
  }

  private int lastOfPhrase(List<GoldToken> tokens, int first) {
    int last = first;
    while (last + 1 < tokens.size() && tokens.get(last + 1).isWord() && random.nextBoolean()) {
      last++;
    }
    return last;
  }

  private static boolean startsChunk(List<GoldToken> tokens, int word) {
    return word == 0 || tokens.get(word - 1).spaceAfter();
  }

  private boolean happens(double probability) {
    return random.nextDouble() < probability;
  }
}
