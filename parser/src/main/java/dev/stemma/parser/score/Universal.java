package dev.stemma.parser.score;

import java.util.Arrays;
import java.util.List;
import java.util.Set;

/** The labels and features that the CoNLL 2018 shared task counts as universal. */
final class Universal {
  private static final Set<String> CONTENT_LABELS =
      names(
          "acl advcl advmod amod appos ccomp compound conj csubj dep discourse dislocated expl"
              + " fixed flat goeswith iobj list nmod nsubj nummod obj obl orphan parataxis"
              + " reparandum root vocative xcomp");
  private static final Set<String> FUNCTION_LABELS = names("aux case cc clf cop det mark");
  private static final Set<String> FEATURES =
      names(
          "Abbr Animacy Aspect Case Definite Degree Evident Foreign Gender Mood NumType Number"
              + " Person Polarity Polite Poss PronType Reflex Tense VerbForm Voice");

  private Universal() {}

  static boolean isContent(String label) {
    return CONTENT_LABELS.contains(label(label));
  }

  static boolean isFunction(String label) {
    return FUNCTION_LABELS.contains(label(label));
  }

  /** Drops the subtype: {@code nsubj:pass} is {@code nsubj}. */
  static String label(String label) {
    return before(':', label);
  }

  /** Drops the subtype of each step of a path through collapsed empty nodes. */
  static List<String> path(String label) {
    return Arrays.stream(label.split(">", -1)).map(Universal::label).toList();
  }

  /** Returns the universal ones among the features, sorted. */
  static List<String> features(String features) {
    return Arrays.stream(features.split("\\|", -1))
        .filter(feature -> FEATURES.contains(before('=', feature)))
        .sorted()
        .toList();
  }

  private static String before(char separator, String text) {
    int end = text.indexOf(separator);
    return end < 0 ? text : text.substring(0, end);
  }

  private static Set<String> names(String list) {
    return Set.of(list.split(" ", -1));
  }
}
