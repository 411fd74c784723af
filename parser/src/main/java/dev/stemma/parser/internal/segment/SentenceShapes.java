package dev.stemma.parser.internal.segment;

import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** The shapes that say whether a mark ends its sentence. */
final class SentenceShapes {
  private static final String CLOSERS = "[\"')\\]*_]";
  private static final String OPENERS = "[\"'(\\[*_`]{0,3}";

  private static final Pattern CITATION = Pattern.compile("(?:\\[\\d{1,3}\\]){1,20}");
  private static final Pattern WORD_WITH_PERIOD =
      Pattern.compile("(?<![\\p{L}\\d.'])\\p{L}++\\.(?:\\p{L}{1,3}+\\.){0,5}(?!\\.)");
  private static final Pattern INITIALS = Pattern.compile("\\p{Lu}\\.|(?:\\p{L}\\.){2,6}");
  private static final Pattern MARK_AND_CLOSERS =
      Pattern.compile("(?<=[.?!,-])" + CLOSERS + "{1,4}+(?![\\p{L}\\d])");
  private static final Pattern OPENER = Pattern.compile("(?<!\\S)[\"(\\[]{1,3}+(?=[\\p{L}\\d])");

  /** A quotation, and then a word in lower case or a short clause: "Who?" Ann asked. */
  private static final Pattern SPEECH_TAG =
      Pattern.compile(
          "([?!,-])[\"']{1,2}+(?=\\s(?:\\p{Ll}|(\\p{Lu}\\p{L}{0,20}+)(?:\\.?\\s\\p{Lu}\\p{L}{1,20}+)?(?:\\s\\p{Ll}{2,20}+){1,2}[.,;]))");

  private static final Pattern FULL_STOP =
      Pattern.compile(
          "(?:(?<![\\p{L}\\d.])(\\p{L}++|\\d[\\d.,]{1,20}\\d)|[\"')\\]%`])([.?!])"
              + CLOSERS
              + "{0,4}+(?=\\s"
              + OPENERS
              + "(\\p{Lu}))");
  private static final Pattern COMMA = Pattern.compile("[,;](?=\\s\\p{Ll})");

  /** A word of so many letters is seldom cut short. */
  private static final int WHOLE_WORD = 5;

  private SentenceShapes() {}

  /** Footnotes belong to the sentence whose period they follow. */
  static void citations(Scan text, Constraints out) {
    for (MatchResult notes : text.find("[", CITATION)) {
      for (int place = notes.start(); place < notes.end(); place++) {
        if (!Character.isDigit(text.at(place))) {
          out.token(place, place + 1);
        }
      }
      boolean afterStop = ".?!\"".indexOf(text.at(notes.start() - 1)) >= 0;
      out.goOn(afterStop ? notes.start() : notes.start() + 1, notes.end() - 1);
      if (afterStop && startsWithCapital(text, notes.end())) {
        out.endSentence(notes.end());
      }
    }
  }

  /** An abbreviation keeps its period, and ends a sentence only before a word that starts one. */
  static void abbreviations(Scan text, WordLists words, Constraints out) {
    for (MatchResult word : text.find(".", WORD_WITH_PERIOD)) {
      boolean listed = words.isAbbreviation(word.group());
      int end = word.end();
      if (out.isJoined(end) || !(listed || INITIALS.matcher(word.group()).matches())) {
        continue;
      }
      String bare = word.group().substring(0, word.group().length() - 1);
      boolean spaced = Character.isWhitespace(text.at(end));
      char next = text.at(spaced ? end + 1 : end);
      String nextWord = spaced ? text.wordAt(end + 1) : "";
      boolean alsoAWord = words.isStarter(bare);
      boolean initialFollows = nextWord.length() == 1 && text.at(end + 2) == '.';
      boolean goesOn =
          Character.isDigit(next)
              || ",;:".indexOf(next) >= 0
              || (spaced
                  && !alsoAWord
                  && (Character.isLowerCase(next) || "([&§".indexOf(next) >= 0))
              || initialFollows
              || (!alsoAWord
                  && nextWord.length() > 1
                  && !words.isStarter(nextWord)
                  && Character.isUpperCase(bare.charAt(0)));
      if (goesOn && (spaced || listed || !Character.isDigit(next))) {
        out.token(word.start(), end);
        out.goOn(end, end);
      } else if (nextWord.length() > 1
          && words.isStarter(nextWord)
          && bare.length() > 1
          && !isLeading(bare)) {
        out.endSentence(end);
      }
    }
  }

  /** Before a number, a comma or a word in lower case, an abbreviation keeps its period. */
  static void abbreviationsBeforeSmallWords(Scan text, WordLists words, Constraints out) {
    for (MatchResult word : text.find(".", WORD_WITH_PERIOD)) {
      int end = word.end();
      String form = word.group();
      boolean spaced = Character.isWhitespace(text.at(end));
      char next = text.at(spaced ? end + 1 : end);
      boolean alsoAWord = words.isStarter(form.substring(0, form.length() - 1));
      if (!out.isJoined(end)
          && (words.isAbbreviation(form) || (spaced && INITIALS.matcher(form).matches()))
          && (Character.isDigit(next)
              || ",;:".indexOf(next) >= 0
              || (spaced && !alsoAWord && Character.isLowerCase(next)))) {
        out.token(word.start(), end);
        out.goOn(end, end);
      }
    }
  }

  /** A closing quote or bracket starts no sentence, and an opening one ends none. */
  static void closingMarks(Scan text, Constraints out) {
    for (MatchResult closers : text.find("\"')]*_", MARK_AND_CLOSERS)) {
      out.goOn(closers.start(), closers.end() - 1);
    }
    text.find("\"([", OPENER).forEach(opener -> out.goOn(opener.start() + 1, opener.end()));
  }

  static void speechTags(Scan text, WordLists words, Constraints out) {
    for (MatchResult tag : text.find("\"'", SPEECH_TAG)) {
      String name = tag.group(2);
      if (name == null || name.length() == 1 || !words.isStarter(name)) {
        out.goOn(tag.end(1), tag.end());
      }
    }
  }

  static void fullStops(Scan text, WordLists words, Constraints out) {
    for (MatchResult stop : text.find(".?!", FULL_STOP)) {
      String word = stop.group(1) == null ? "" : stop.group(1);
      boolean period = stop.group(2).equals(".");
      if (period && !word.isEmpty() && words.isAbbreviation(word + ".")) {
        continue;
      }
      boolean whole =
          word.length() >= WHOLE_WORD
              ? Character.isLowerCase(word.charAt(0))
              : word.isEmpty() || Character.isDigit(word.charAt(0));
      boolean starter = word.length() > 1 && words.isStarter(text.wordAt(stop.start(3)));
      if ((period && whole) || starter) {
        out.token(stop.start(2), stop.end(2));
        out.endSentence(stop.end());
      }
    }
  }

  /** A period that ends a sentence is a token, unless it is also a known abbreviation's. */
  static void finalPeriods(Scan text, WordLists words, Constraints out) {
    for (MatchResult word : text.find(".", WORD_WITH_PERIOD)) {
      if (!words.isAbbreviation(word.group()) && !INITIALS.matcher(word.group()).matches()) {
        out.partIfFinal(word.end() - 1);
      }
    }
  }

  static void commas(Scan text, Constraints out) {
    text.find(",;", COMMA).forEach(comma -> out.goOn(comma.start(), comma.end()));
  }

  /** Such as "e.g.", which is followed by anything and ends nothing. */
  private static boolean isLeading(String bare) {
    return bare.length() == 3 && bare.charAt(1) == '.' && Character.isLowerCase(bare.charAt(0));
  }

  private static boolean startsWithCapital(Scan text, int place) {
    return Character.isWhitespace(text.at(place)) && Character.isUpperCase(text.at(place + 1));
  }
}
