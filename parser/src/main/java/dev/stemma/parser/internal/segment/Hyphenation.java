package dev.stemma.parser.internal.segment;

import java.util.BitSet;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the words that a typesetter broke at a line's end, as in text from a PDF. */
final class Hyphenation {
  private static final Pattern HYPHEN =
      Pattern.compile("[-‐\\x{AD}]\\h{0,8}[\\r\\n]{1,2}\\h{0,40}");
  private static final Pattern BREAK =
      Pattern.compile("(?<!\\p{L})(\\p{L}{1,40}\\p{Ll})(" + HYPHEN + ")(\\p{Ll}{2,40})");

  private Hyphenation() {}

  /**
   * The places of the hyphens and line breaks that lie inside a word. A hyphen between two known
   * words is their own, unless the two are also known as one.
   */
  static BitSet breaks(String text, Predicate<String> isWord) {
    BitSet inside = new BitSet();
    if (text.indexOf('\n') < 0 || !HYPHEN.matcher(text).find()) {
      return inside;
    }
    Matcher broken = BREAK.matcher(text);
    for (int from = 0; broken.find(from); from = broken.start(3)) {
      String first = broken.group(1).toLowerCase(Locale.ROOT);
      String second = broken.group(3);
      boolean soft = broken.group(2).charAt(0) == 0xAD;
      if (soft || isWord.test(first + second) || !isWord.test(first) || !isWord.test(second)) {
        inside.set(broken.start(2), broken.end(2));
      }
    }
    return inside;
  }
}
