package dev.stemma.parser.internal.segment;

import dev.stemma.parser.internal.io.WhiteSpace;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A stretch of text as the segmenter sees it. Its units are graphemes, with white space left out,
 * so no boundary can fall inside one. Units form runs: neighbouring letters and digits are one run,
 * and every other unit, an ideograph included, is its own.
 */
public final class Passage {
  private static final Pattern GRAPHEME = Pattern.compile("\\X");

  /** No character below this joins its neighbour. */
  private static final char FIRST_COMBINING = 0x300;

  private final String text;
  private final IntArrayList starts = new IntArrayList();
  private final IntArrayList ends = new IntArrayList();
  private final IntArrayList runStarts = new IntArrayList();

  public Passage(String text) {
    this.text = text;
    Matcher grapheme = GRAPHEME.matcher(text);
    int at = WhiteSpace.skip(text, 0);
    while (at < text.length()) {
      int space = WhiteSpace.find(text, at);
      while (at < space) {
        boolean plain =
            text.charAt(at) < FIRST_COMBINING
                && (at + 1 == space || text.charAt(at + 1) < FIRST_COMBINING);
        starts.add(at);
        at = !plain && grapheme.region(at, space).lookingAt() ? grapheme.end() : at + 1;
        ends.add(at);
      }
      at = WhiteSpace.skip(text, at);
    }
    for (int unit = 0; unit < units(); unit++) {
      if (unit == 0 || hasSpaceAfter(unit - 1) || !joins(unit - 1) || !joins(unit)) {
        runStarts.add(unit);
      }
    }
    runStarts.add(units());
  }

  public int units() {
    return starts.size();
  }

  /** Where a unit starts in the text. */
  public int start(int unit) {
    return starts.getInt(unit);
  }

  public int end(int unit) {
    return ends.getInt(unit);
  }

  /** The end of the passage counts as a space. */
  public boolean hasSpaceAfter(int unit) {
    return unit + 1 == units() || end(unit) < start(unit + 1);
  }

  /** The units from {@code first} to before {@code end}, with one space for any white space. */
  public String spell(int first, int end) {
    StringBuilder spelt = new StringBuilder();
    for (int unit = first; unit < end; unit++) {
      spelt.append(text, start(unit), end(unit));
      if (unit + 1 < end && hasSpaceAfter(unit)) {
        spelt.append(' ');
      }
    }
    return spelt.toString();
  }

  int runs() {
    return runStarts.size() - 1;
  }

  /** A run's first unit, or for {@link #runs} the number of units. */
  int runStart(int run) {
    return runStarts.getInt(run);
  }

  /** A unit's first character, or 0 outside the passage. */
  int base(int unit) {
    return unit < 0 || unit >= units() ? 0 : text.codePointAt(start(unit));
  }

  /** The same for all its characters. */
  int hash(int unit) {
    int hash = 0;
    if (unit >= 0 && unit < units()) {
      for (int i = start(unit); i < end(unit); i++) {
        hash = hash * 65_599 + Character.toLowerCase(text.charAt(i));
      }
    }
    return hash;
  }

  private boolean joins(int unit) {
    return Character.isLetterOrDigit(base(unit)) && !Character.isIdeographic(base(unit));
  }
}
