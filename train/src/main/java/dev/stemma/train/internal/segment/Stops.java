package dev.stemma.train.internal.segment;

import dev.stemma.train.internal.data.Counter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/**
 * Makes sentences whose periods mislead, of which a treebank has few: periods that end nothing, and
 * ends that an abbreviation, a footnote or a missing space hides.
 */
final class Stops {
  private static final double CLIPPED_WORDS = 0.07;
  private static final double ABBREVIATION_BEFORE_NAME = 0.12;
  private static final double END_AT_ABBREVIATION = 0.4;
  private static final double CLOSING_ABBREVIATION = 0.2;
  private static final double CLOSING_DECIMAL = 0.01;
  private static final double SPACED_ELLIPSIS = 0.015;
  private static final double REFERENCE = 0.04;
  private static final double FOOTNOTE = 0.04;
  private static final double NO_SPACE = 0.02;
  private static final String SUPERSCRIPTS = "¹²³⁴⁵⁶⁷⁸⁹";

  private final List<String> abbreviations;
  private final List<String> closers;
  private final Predicate<String> isWord;
  private final RandomGenerator random;

  Stops(
      List<String> abbreviations,
      List<GoldToken> text,
      Predicate<String> isWord,
      RandomGenerator random) {
    this.abbreviations = abbreviations;
    Counter<String> beforeCapital = new Counter<>();
    Counter<String> elsewhere = new Counter<>();
    for (int t = 1; t < text.size(); t++) {
      GoldToken token = text.get(t - 1);
      if (token.form().endsWith(".")) {
        (text.get(t).isCapitalised() && !token.endsSentence() ? beforeCapital : elsewhere)
            .add(token.form());
      }
    }
    this.closers =
        abbreviations.stream()
            .filter(form -> beforeCapital.count(form) <= elsewhere.count(form))
            .toList();
    this.isWord = isWord;
    this.random = random;
  }

  /** Changes a sentence of a script with spaces, or most often leaves it. */
  void vary(List<GoldToken> tokens) {
    GoldToken last = tokens.getLast();
    if (tokens.size() < 5 || !last.spaceAfter() || !last.form().matches("[.?!]")) {
      return;
    }
    if (endAtAbbreviation(tokens)) {
      return;
    }
    int place = random.nextInt(1, tokens.size() - 2);
    if (happens(CLIPPED_WORDS)) {
      clip(tokens);
    } else if (happens(ABBREVIATION_BEFORE_NAME)) {
      abbreviateBeforeName(tokens);
    } else if (happens(SPACED_ELLIPSIS)
        && tokens.get(place - 1).spaceAfter()
        && !tokens.get(place).isCapitalised()) {
      tokens.addAll(place, List.of(GoldToken.word("."), GoldToken.word("."), GoldToken.word(".")));
    }
    for (boolean more = happens(REFERENCE); more; more = happens(0.3)) {
      addReference(tokens);
    }
    if (happens(FOOTNOTE)) {
      addFootnote(tokens);
    } else if (happens(CLOSING_ABBREVIATION)
        && !closers.isEmpty()
        && tokens.get(tokens.size() - 2).form().matches("\\p{Lu}\\p{L}+|\\d+")) {
      tokens.removeLast();
      tokens.add(tokens.removeLast().followedBy(true, false));
      tokens.add(GoldToken.word(pick(closers)).followedBy(true, true));
    } else if (happens(CLOSING_DECIMAL) && tokens.get(tokens.size() - 2).isWord()) {
      tokens.set(tokens.size() - 2, GoldToken.mark(number() + "." + random.nextInt(10)));
    } else if (happens(NO_SPACE)) {
      tokens.add(tokens.removeLast().followedBy(false, true));
    }
  }

  /** Leaves a sentence of a script with spaces to end in its last word. */
  static void dropLast(List<GoldToken> tokens) {
    GoldToken last = tokens.getLast();
    if (tokens.size() > 2
        && last.spaceAfter()
        && last.form().matches("[.?!]")
        && tokens.get(tokens.size() - 2).isWord()) {
      tokens.removeLast();
      tokens.add(tokens.removeLast().followedBy(true, true));
    }
  }

  /** One that a small word or a comma follows closes a phrase, so a sentence could end there. */
  private boolean endAtAbbreviation(List<GoldToken> tokens) {
    for (int t = 3; t + 1 < tokens.size(); t++) {
      GoldToken token = tokens.get(t);
      String before = tokens.get(t - 1).form();
      if (token.form().matches("\\p{L}[\\p{L}.]+\\.")
          && !before.equals("(")
          && tokens.get(t + 1).form().matches("\\p{Ll}{1,4}|[,.]")
          && happens(END_AT_ABBREVIATION)) {
        tokens.subList(t, tokens.size()).clear();
        tokens.add(token.followedBy(true, true));
        return true;
      }
    }
    return false;
  }

  /** Cuts a long word short, and the words with a capital after it. Names come first. */
  private void clip(List<GoldToken> tokens) {
    List<Integer> names = places(tokens, token -> token.isCapitalised() && isLong(token));
    List<Integer> places = names.isEmpty() || happens(0.3) ? places(tokens, Stops::isLong) : names;
    int t = places.isEmpty() ? tokens.size() : pick(places);
    for (boolean first = true;
        t + 2 < tokens.size() && isLong(tokens.get(t)) && (first || tokens.get(t).isCapitalised());
        first = false) {
      String form = tokens.get(t).form();
      String start = form.substring(0, random.nextInt(2, 6));
      if (isWord.test(start) && tokens.get(t + 1).isCapitalised()) {
        return;
      }
      tokens.set(t, tokens.get(t).spelt(_ -> start + "."));
      t++;
      if (first && happens(0.3) && tokens.get(t - 1).spaceAfter()) {
        tokens.add(t++, GoldToken.word(number()));
      }
    }
  }

  private void abbreviateBeforeName(List<GoldToken> tokens) {
    List<Integer> names =
        places(tokens, token -> token.isCapitalised() && token.form().length() > 2);
    if (names.isEmpty()) {
      return;
    }
    int t = pick(names);
    if (!tokens.get(t - 1).spaceAfter()) {
      return;
    }
    GoldToken name = tokens.get(t);
    String other = tokens.get(pick(names)).words().getFirst();
    String initial = tokens.get(random.nextInt(tokens.size())).form().substring(0, 1);
    if (happens(0.35) && Character.isLetter(initial.charAt(0)) && name.isWord()) {
      // An initial, or a letter between two names.
      tokens.add(t, GoldToken.word(initial + "."));
      tokens.add(t, GoldToken.word(other));
      if (happens(0.5)) {
        tokens.set(t + 1, tokens.get(t + 1).spelt(form -> form.toUpperCase(Locale.ROOT)));
      }
    } else if (!abbreviations.isEmpty()) {
      for (boolean more = true; more; more = happens(0.25)) {
        tokens.add(t, GoldToken.word(pick(abbreviations)));
      }
    }
  }

  /** Before the stop, a word and a number in brackets. */
  private void addReference(List<GoldToken> tokens) {
    int end = tokens.size() - 1;
    String word = someWord(tokens);
    List<GoldToken> inside = new ArrayList<>(List.of(GoldToken.mark("(")));
    if (happens(0.8)) {
      boolean capital = happens(0.7);
      inside.add(
          GoldToken.word(
              capital ? Character.toUpperCase(word.charAt(0)) + word.substring(1) : word));
    }
    inside.addAll(List.of(GoldToken.mark(number()), GoldToken.mark(")")));
    tokens.set(end - 1, tokens.get(end - 1).followedBy(true, false));
    tokens.addAll(end, inside);
  }

  private void addFootnote(List<GoldToken> tokens) {
    List<String> note =
        switch (random.nextInt(5)) {
          case 0 ->
              List.of(String.valueOf(SUPERSCRIPTS.charAt(random.nextInt(SUPERSCRIPTS.length()))));
          case 1 ->
              List.of("[", someWord(tokens) + " ", happens(0.5) ? number() : someWord(tokens), "]");
          case 2 -> List.of("[", number(), "]");
          default -> List.of(String.valueOf(random.nextInt(1, 60)));
        };
    tokens.add(tokens.removeLast().followedBy(false, false));
    note.forEach(
        form -> tokens.add(GoldToken.mark(form.strip()).followedBy(form.endsWith(" "), false)));
    tokens.add(tokens.removeLast().followedBy(true, true));
  }

  private String someWord(List<GoldToken> tokens) {
    List<Integer> places = places(tokens, token -> token.isWord() && token.words().size() == 1);
    return places.isEmpty() ? number() : tokens.get(pick(places)).form();
  }

  private String number() {
    return String.valueOf(random.nextInt(1, (int) Math.pow(10, random.nextInt(1, 4))));
  }

  /** Of the tokens between the first and the last. */
  private static List<Integer> places(List<GoldToken> tokens, Predicate<GoldToken> test) {
    return IntStream.range(1, tokens.size() - 1)
        .filter(t -> test.test(tokens.get(t)))
        .boxed()
        .toList();
  }

  private static boolean isLong(GoldToken token) {
    return token.form().length() > 5
        && token.words().size() == 1
        && token.form().matches("\\p{LC}+");
  }

  private <T> T pick(List<T> from) {
    return from.get(random.nextInt(from.size()));
  }

  private boolean happens(double probability) {
    return random.nextDouble() < probability;
  }
}
