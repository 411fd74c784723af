package dev.stemma.parser.internal.segment;

import java.util.Collections;
import java.util.Locale;
import java.util.NavigableSet;
import java.util.TreeSet;

/**
 * What the shapes need to know of a language.
 *
 * @param abbreviations each with its final period. One in lower case stands for any case
 * @param starters in lower case: common words that have a capital only at the start of a sentence
 */
public record WordLists(NavigableSet<String> abbreviations, NavigableSet<String> starters) {
  public static final WordLists NONE = new WordLists(new TreeSet<>(), new TreeSet<>());

  public WordLists {
    abbreviations = Collections.unmodifiableNavigableSet(new TreeSet<>(abbreviations));
    starters = Collections.unmodifiableNavigableSet(new TreeSet<>(starters));
  }

  boolean isAbbreviation(String word) {
    String lower = word.toLowerCase(Locale.ROOT);
    return abbreviations.contains(word)
        || abbreviations.contains(lower)
        || abbreviations.contains(word.charAt(0) + lower.substring(1));
  }

  boolean isStarter(String word) {
    return !word.isEmpty()
        && Character.isUpperCase(word.charAt(0))
        && starters.contains(word.toLowerCase(Locale.ROOT));
  }
}
