package dev.stemma.parser.internal.output;

import java.util.Arrays;
import java.util.regex.Pattern;

/** Users' text as it is shown. */
public final class Glyphs {
  private static final Pattern GRAPHEME = Pattern.compile("\\X");
  private static final int NON_JOINER = 0x200C;
  private static final int JOINER = 0x200D;
  private static final int AS_EMOJI = 0xFE0F;

  /** First and last code points of the blocks that Unicode's annex 11 calls wide or full-width. */
  private static final int[][] WIDE = {
    {0x1100, 0x115F}, {0x2E80, 0x303E}, {0x3041, 0xA4CF}, {0xA960, 0xA97F}, {0xAC00, 0xD7A3},
    {0xF900, 0xFAFF}, {0xFE10, 0xFE19}, {0xFE30, 0xFE6F}, {0xFF01, 0xFF60}, {0xFFE0, 0xFFE6},
    {0x16FE0, 0x1B2FF}, {0x1F200, 0x1F265}, {0x20000, 0x3FFFD}
  };

  private Glyphs() {}

  /**
   * Spells out, as {@code <U+001B>}, whatever would steer a terminal, turn the line around, hide,
   * or be illegal in XML.
   */
  public static String visible(String text) {
    StringBuilder shown = new StringBuilder();
    text.codePoints()
        .forEach(c -> shown.append(isHidden(c) ? "<U+%04X>".formatted(c) : Character.toString(c)));
    return shown.toString();
  }

  /** The cells that visible text takes in a terminal. */
  public static int width(String text) {
    return GRAPHEME.matcher(text).results().mapToInt(match -> graphemeWidth(match.group())).sum();
  }

  private static boolean isHidden(int c) {
    return switch (Character.getType(c)) {
      case Character.CONTROL,
          Character.SURROGATE,
          Character.LINE_SEPARATOR,
          Character.PARAGRAPH_SEPARATOR ->
          true;
      // Persian and Indic words and emoji are spelt with joiners, and some flags with tags.
      case Character.FORMAT -> c != NON_JOINER && c != JOINER && !Character.isEmojiComponent(c);
      default -> c == 0xFFFE || c == 0xFFFF;
    };
  }

  private static int graphemeWidth(String grapheme) {
    int base = grapheme.codePointAt(0);
    boolean emoji =
        Character.isEmojiPresentation(base)
            || (Character.isEmoji(base) && grapheme.indexOf(AS_EMOJI) > 0);
    if (emoji || Arrays.stream(WIDE).anyMatch(block -> block[0] <= base && base <= block[1])) {
      return 2;
    }
    return (int) grapheme.codePoints().filter(Glyphs::advances).count();
  }

  private static boolean advances(int c) {
    int type = Character.getType(c);
    return type != Character.NON_SPACING_MARK
        && type != Character.ENCLOSING_MARK
        && type != Character.FORMAT;
  }
}
