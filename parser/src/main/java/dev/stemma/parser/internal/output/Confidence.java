package dev.stemma.parser.internal.output;

import dev.stemma.parser.Word;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The probabilities of a word's head and label, as a parse with scores has them in MISC. */
record Confidence(double head, double label) {
  private static final double DOUBTFUL_BELOW = 0.8;
  private static final Pattern HEAD = probability("HeadProb");
  private static final Pattern LABEL = probability("LabelProb");

  static @Nullable Confidence of(Word word) {
    Matcher head = HEAD.matcher(word.misc());
    Matcher label = LABEL.matcher(word.misc());
    return head.find() && label.find()
        ? new Confidence(Double.parseDouble(head.group(1)), Double.parseDouble(label.group(1)))
        : null;
  }

  boolean isDoubtful() {
    return Math.min(head, label) < DOUBTFUL_BELOW;
  }

  String describe() {
    return String.format(Locale.ROOT, "head %.2f, label %.2f", head, label);
  }

  private static Pattern probability(String key) {
    return Pattern.compile("(?:^|\\|)" + key + "=([01](?:\\.\\d+)?)(?:\\||$)");
  }
}
