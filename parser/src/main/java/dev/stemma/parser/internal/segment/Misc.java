package dev.stemma.parser.internal.segment;

import dev.stemma.parser.Span;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The keys of MISC that tie a token to its text. */
public final class Misc {
  private static final String NO_SPACE = "SpaceAfter=No";
  private static final String RANGE = "TokenRange=";

  private static final int MOST_DIGITS = 18;

  private Misc() {}

  /** With UDPipe's key for the offsets, if the token has a place. */
  static String of(boolean spaceAfter, @Nullable Span place) {
    if (place == null) {
      return spaceAfter ? "_" : NO_SPACE;
    }
    return (spaceAfter ? RANGE : NO_SPACE + "|" + RANGE) + place.start() + ":" + place.end();
  }

  public static Optional<Span> span(String misc) {
    for (int at = misc.indexOf(RANGE); at >= 0; at = misc.indexOf(RANGE, at + 1)) {
      int start = at + RANGE.length();
      int colon = numberEnd(misc, start);
      int end = colon > 0 && misc.startsWith(":", colon) ? numberEnd(misc, colon + 1) : -1;
      if ((at == 0 || misc.charAt(at - 1) == '|')
          && (end == misc.length() || misc.startsWith("|", end))) {
        return Optional.of(
            new Span(
                Long.parseLong(misc, start, colon, 10), Long.parseLong(misc, colon + 1, end, 10)));
      }
    }
    return Optional.empty();
  }

  /** Where the number that begins here ends, or -1 if none does. */
  private static int numberEnd(String text, int start) {
    int end = start;
    while (end < text.length() && text.charAt(end) >= '0' && text.charAt(end) <= '9') {
      end++;
    }
    return end == start || end - start > MOST_DIGITS ? -1 : end;
  }

  public static boolean hasSpaceAfter(String misc) {
    return !misc.contains(NO_SPACE) || !("|" + misc + "|").contains("|" + NO_SPACE + "|");
  }
}
