package dev.stemma.parser.internal.tags;

import java.util.Arrays;

/** Turns one string into another by replacing its two ends, and so carries over to other stems. */
public record Edit(String oldStart, String newStart, String oldEnd, String newEnd) {
  public static final Edit NONE = new Edit("", "", "", "");

  /** The search for a stem takes the product of the two lengths. */
  private static final int LONGEST_SEARCHED = 200;

  /** The edit that keeps the longest stem, and of several the earliest. */
  public static Edit between(String from, String to) {
    if (from.equals(to)) {
      return NONE;
    }
    int[] source = from.codePoints().limit(LONGEST_SEARCHED).toArray();
    int[] target = to.codePoints().limit(LONGEST_SEARCHED).toArray();
    int stem = 0;
    int inSource = 0;
    int inTarget = 0;
    for (int s = 0; s < source.length; s++) {
      for (int t = 0; t < target.length; t++) {
        int mismatch = Arrays.mismatch(source, s, source.length, target, t, target.length);
        int shared = mismatch < 0 ? source.length - s : mismatch;
        if (shared > stem) {
          stem = shared;
          inSource = s;
          inTarget = t;
        }
      }
    }
    return new Edit(
        from.substring(0, from.offsetByCodePoints(0, inSource)),
        to.substring(0, to.offsetByCodePoints(0, inTarget)),
        from.substring(from.offsetByCodePoints(0, inSource + stem)),
        to.substring(to.offsetByCodePoints(0, inTarget + stem)));
  }

  /** Whether the text has the old ends, and something would be left. */
  public boolean fits(String text) {
    int stem = text.length() - oldStart.length() - oldEnd.length();
    return text.endsWith(oldEnd)
        && text.startsWith(oldStart)
        && stem >= 0
        && stem + newStart.length() + newEnd.length() > 0;
  }

  public String apply(String text) {
    return newStart + text.substring(oldStart.length(), text.length() - oldEnd.length()) + newEnd;
  }

  int cost() {
    return oldStart.length() + newStart.length() + oldEnd.length() + newEnd.length();
  }
}
