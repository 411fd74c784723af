package dev.stemma.parser.internal.io;

import java.nio.charset.StandardCharsets;

/** Unicode's White_Space, which unlike {@link Character#isWhitespace} has the no-break spaces. */
public final class WhiteSpace {
  private WhiteSpace() {}

  public static boolean is(char c) {
    return c <= ' '
        ? c == ' ' || (c >= '\t' && c <= '\r')
        : c >= 0x85 && (c == 0x85 || Character.isSpaceChar(c));
  }

  /** Whether tabs are its only white space. Each step is one of the JDK's vector loops. */
  static boolean isAsciiWithOnlyTabs(String line) {
    return line.indexOf(' ') < 0
        && line.indexOf('\013') < 0
        && line.indexOf('\f') < 0
        && line.getBytes(StandardCharsets.UTF_8).length == line.length();
  }

  static String strip(String text) {
    int start = skip(text, 0);
    int end = text.length();
    while (end > start && is(text.charAt(end - 1))) {
      end--;
    }
    return text.substring(start, end);
  }

  /** Returns the first index from {@code from} on that is not white space, or the length. */
  public static int skip(String text, int from) {
    int i = from;
    while (i < text.length() && is(text.charAt(i))) {
      i++;
    }
    return i;
  }

  /** Returns the first index from {@code from} on that is white space, or the length. */
  public static int find(String text, int from) {
    int i = from;
    while (i < text.length() && !is(text.charAt(i))) {
      i++;
    }
    return i;
  }
}
