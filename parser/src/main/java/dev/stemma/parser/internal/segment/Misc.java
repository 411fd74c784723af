package dev.stemma.parser.internal.segment;

import dev.stemma.parser.Span;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The keys of MISC that tie a token to its text. */
public final class Misc {
  private static final String NO_SPACE = "SpaceAfter=No";
  private static final String RANGE = "TokenRange=";

  private static final Pattern SPAN =
      Pattern.compile("(?:^|\\|)" + RANGE + "(\\d{1,18}):(\\d{1,18})(?:\\||$)");

  private Misc() {}

  /** With UDPipe's key for the offsets, if the token has a place. */
  static String of(boolean spaceAfter, @Nullable Span place) {
    if (place == null) {
      return spaceAfter ? "_" : NO_SPACE;
    }
    return (spaceAfter ? RANGE : NO_SPACE + "|" + RANGE) + place.start() + ":" + place.end();
  }

  public static Optional<Span> span(String misc) {
    Matcher range = SPAN.matcher(misc);
    return range.find()
        ? Optional.of(new Span(Long.parseLong(range.group(1)), Long.parseLong(range.group(2))))
        : Optional.empty();
  }

  public static boolean hasSpaceAfter(String misc) {
    return !misc.contains(NO_SPACE) || !("|" + misc + "|").contains("|" + NO_SPACE + "|");
  }
}
