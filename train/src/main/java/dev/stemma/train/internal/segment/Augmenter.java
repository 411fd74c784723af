package dev.stemma.train.internal.segment;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.random.RandomGenerator;

/** Rewrites some of the training text as other people would have written it. */
final class Augmenter {
  private static final double CAPITALS = 0.02;
  private static final double NO_CAPITALS = 0.08;
  private static final double FEW_STOPS = 0.08;
  private static final double NO_APOSTROPHES = 0.1;
  private static final double ENCLOSED_PHRASE = 0.05;
  private static final double ENCLOSED_SENTENCE = 0.04;
  private static final double DASH = 0.02;
  private static final double SLASHES = 0.015;
  private static final double CODE = 0.03;
  private static final double SHORT_YEAR = 0.5;
  private static final double ELISION = 0.015;
  private static final String CODE_CHARACTERS = "ABCDEFGHJKLMNPQRSTUVWXYZ0123456789";

  private static final List<String> ROUND_PHRASES =
      List.of("_ _", "* *", "** **", "` `", "' '", "\" \"", "( )", "[ ]");
  private static final List<String> ROUND_SENTENCES = List.of("\" \"", "\" \"", "' '", "( )");

  private final Expansions expansions;
  private final Stops stops;
  private final RandomGenerator random;

  Augmenter(Expansions expansions, Stops stops, RandomGenerator random) {
    this.stops = stops;
    this.expansions = expansions;
    this.random = random;
  }

  List<GoldToken> vary(List<List<GoldToken>> sentences) {
    List<GoldToken> text = new ArrayList<>();
    boolean fewStops = happens(FEW_STOPS);
    boolean noCapitals = happens(fewStops ? 0.5 : NO_CAPITALS);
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
      } else if (tokens.get(word).form().matches("\\d{4}s?")
          && startsChunk(tokens, word)
          && happens(SHORT_YEAR)) {
        tokens.set(word, tokens.get(word).spelt(year -> "'" + year.substring(2)));
      } else if (word + 1 < tokens.size() && isPlainWord(tokens, word)) {
        respell(tokens, word);
      }
      if (fewStops && random.nextBoolean()) {
        Stops.dropLast(tokens);
      } else if (!noCapitals) { // Only a capital shows the end after a footnote or an abbreviation.
        stops.vary(tokens);
      }
      text.addAll(tokens);
    }
    if (happens(NO_APOSTROPHES)) {
      text.replaceAll(expansions::withoutApostrophe);
    }
    if (happens(CAPITALS)) {
      text.replaceAll(token -> token.spelt(form -> form.toUpperCase(Locale.ROOT)));
    } else if (noCapitals) {
      text.replaceAll(token -> token.spelt(form -> form.toLowerCase(Locale.ROOT)));
    }
    return text;
  }

  /** Now and then, makes a word into alternatives, a code, or one that has lost a letter. */
  private void respell(List<GoldToken> tokens, int word) {
    GoldToken token = tokens.get(word);
    String form = token.form();
    if (happens(SLASHES)) {
      for (int more = random.nextInt(1, 4); more > 0; more--) {
        GoldToken other = tokens.get(random.nextInt(tokens.size()));
        String before = other.isWord() && other.words().size() == 1 ? other.form() : form;
        String version = happens(0.2) ? String.valueOf(random.nextInt(10)) : "";
        tokens.addAll(word, List.of(GoldToken.mark(before + version), GoldToken.mark("/")));
      }
    } else if (token.isCapitalised() && happens(4 * CODE)) {
      StringBuilder code = new StringBuilder().append(random.nextInt(1, 10));
      if (happens(0.25) && form.length() > 3) {
        code.append(form.toLowerCase(Locale.ROOT));
      } else {
        for (int length = random.nextInt(1, 4), i = 0; i < length; i++) {
          code.append(
              CODE_CHARACTERS.charAt(random.nextInt(CODE_CHARACTERS.length() - (i == 0 ? 10 : 0))));
        }
      }
      tokens.set(word, token.spelt(_ -> code.toString()));
    } else if (form.matches("\\p{IsLatin}{3,}[a-z&&[^s]][a-z]") && happens(4 * ELISION)) {
      String cut =
          happens(0.7) ? form.substring(0, form.length() - 1) + "'" : "'" + form.substring(2);
      tokens.set(word, token.spelt(_ -> cut));
    }
  }

  private static boolean isPlainWord(List<GoldToken> tokens, int word) {
    GoldToken token = tokens.get(word);
    return token.isWord()
        && token.words().size() == 1
        && token.spaceAfter()
        && startsChunk(tokens, word);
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
