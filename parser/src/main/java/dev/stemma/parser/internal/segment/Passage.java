package dev.stemma.parser.internal.segment;

import dev.stemma.parser.internal.io.WhiteSpace;
import dev.stemma.parser.internal.tags.Typography;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.lang.Character.UnicodeScript;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A stretch of text as the segmenter sees it. Its units are graphemes, with white space left out,
 * so no boundary can fall inside one. Units form runs: neighbouring letters and digits are one run,
 * and every other unit, an ideograph included, is its own.
 *
 * <p>With typography folded, an invisible character is part of its neighbour, and an ellipsis is
 * three units, of which the last two take no room in the text.
 */
public final class Passage {
  private static final Pattern GRAPHEME = Pattern.compile("\\X");

  /** No character below this joins its neighbour. */
  private static final char FIRST_COMBINING = 0x300;

  private static final char WORD_JOINER = 0x2060;

  private static final Set<UnicodeScript> WITHOUT_SPACES =
      Stream.of(
              "Han", "Hiragana", "Katakana", "Common", "Thai", "Lao", "Khmer", "Myanmar", "Tibetan")
          .map(UnicodeScript::forName)
          .collect(Collectors.toSet());

  private final String text;
  private final boolean folded;
  private final String language;
  private final BitSet dropped;
  private final IntArrayList starts = new IntArrayList();
  private final IntArrayList ends = new IntArrayList();
  private final IntArrayList runStarts = new IntArrayList();
  private final String seen;
  private final IntArrayList seenStarts = new IntArrayList();
  private final IntArrayList seenEnds = new IntArrayList();
  private final BitSet openingQuotes = new BitSet();

  public Passage(String text, boolean folded) {
    this(text, folded, "", new BitSet());
  }

  /**
   * Reads a text.
   *
   * @param language empty for a model that tells none apart
   * @param dropped the places of characters that are neither seen nor written
   */
  public Passage(String written, boolean folded, String language, BitSet dropped) {
    StringBuilder masked = new StringBuilder(written);
    dropped.stream().forEach(place -> masked.setCharAt(place, WORD_JOINER));
    String text = masked.toString();
    this.dropped = dropped;
    this.language = language;
    this.text = text;
    this.folded = folded;
    StringBuilder view = new StringBuilder(text.length());
    Matcher grapheme = GRAPHEME.matcher(text);
    for (int at = WhiteSpace.skip(text, 0); at < text.length(); ) {
      int space = WhiteSpace.find(text, at);
      addUnits(at, space, grapheme, view);
      at = WhiteSpace.skip(text, space);
      view.append(text.substring(space, at).indexOf('\n') < 0 ? ' ' : '\n');
    }
    this.seen = view.toString();
    boolean inQuotes = false;
    for (int unit = 0; unit < units(); unit++) {
      if (unit == 0 || !isInsideRun(unit - 1)) {
        runStarts.add(unit);
      }
      if (base(unit) == '"') {
        boolean spaceBefore = unit == 0 || hasSpaceAfter(unit - 1);
        inQuotes = spaceBefore == hasSpaceAfter(unit) ? !inQuotes : spaceBefore;
        openingQuotes.set(unit, inQuotes);
      }
    }
    runStarts.add(units());
  }

  String language() {
    return language;
  }

  /** The units from {@code first} to before {@code end}. */
  Passage slice(int first, int end) {
    return new Passage(text.substring(start(first), end(end - 1)), folded, language, new BitSet());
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
  String written(int first, int end) {
    StringBuilder spelt = new StringBuilder();
    for (int unit = first; unit < end; unit++) {
      for (int place = start(unit); place < end(unit); place++) {
        if (!dropped.get(place)) {
          spelt.append(text.charAt(place));
        }
      }
      if (unit + 1 < end && hasSpaceAfter(unit)) {
        spelt.append(' ');
      }
    }
    return spelt.toString();
  }

  /** All as the model sees it. One space or line feed stands for any white space, and ends it. */
  String seen() {
    return seen;
  }

  /** What the model sees of one run. */
  String seenRun(int run) {
    return seen.substring(seenStarts.getInt(runStart(run)), seenEnd(runStart(run + 1) - 1));
  }

  /** Where a unit ends in {@link #seen}. */
  int seenEnd(int unit) {
    return seenEnds.getInt(unit);
  }

  /** Whether the next unit is more of the same character. */
  boolean continuesAfter(int unit) {
    return unit + 1 < units() && start(unit + 1) == end(unit + 1);
  }

  /** Whether the next unit is in the same run. */
  boolean isInsideRun(int unit) {
    return !hasSpaceAfter(unit) && joins(unit) && joins(unit + 1);
  }

  /**
   * Whether this unit and the next are touching letters of scripts that part words by spaces, and
   * not both ASCII, which every model has seen.
   */
  boolean isInsideSpacedWord(int unit) {
    return Math.max(base(unit), base(unit + 1)) > 0x7F
        && !hasSpaceAfter(unit)
        && isSpacedLetter(base(unit))
        && isSpacedLetter(base(unit + 1));
  }

  int runOf(int unit) {
    int found = Arrays.binarySearch(runStarts.elements(), 0, runStarts.size(), unit);
    return found < 0 ? -found - 2 : found;
  }

  int runs() {
    return runStarts.size() - 1;
  }

  /** A run's first unit, or for {@link #runs} the number of units. */
  int runStart(int run) {
    return runStarts.getInt(run);
  }

  /** A unit's Unicode category. A folded quote gets back its direction, from its context. */
  int category(int unit) {
    if (folded && base(unit) == '"') {
      return openingQuotes.get(unit)
          ? Character.INITIAL_QUOTE_PUNCTUATION
          : Character.FINAL_QUOTE_PUNCTUATION;
    }
    return Character.getType(base(unit));
  }

  /** Of a unit's characters, or 0 outside the passage. */
  int hash(int unit) {
    int hash = 0;
    if (unit >= 0 && unit < units()) {
      for (int i = seenStarts.getInt(unit); i < seenEnd(unit); i++) {
        hash = hash * 65_599 + Character.toLowerCase(seen.charAt(i));
      }
    }
    return hash;
  }

  /** Adds the units of some text that has no white space. */
  private void addUnits(int from, int to, Matcher grapheme, StringBuilder view) {
    for (int at = from; at < to; ) {
      int start = at;
      at = Math.min(skipInvisible(at, to), to - 1);
      boolean plain =
          text.charAt(at) < FIRST_COMBINING
              && (at + 1 == to || text.charAt(at + 1) < FIRST_COMBINING);
      at = !plain && grapheme.region(at, to).lookingAt() ? grapheme.end() : at + 1;
      at = skipInvisible(at, to);
      if (!folded || (at == start + 1 && text.charAt(start) < 0x80)) {
        add(start, at, view.length(), view.append(text, start, at).length());
        continue;
      }
      String unit = Typography.fold(text.substring(start, at));
      int parts = unit.equals("--") || unit.equals("...") ? unit.length() : 1;
      for (int part = 0; part < parts; part++) {
        int seenStart = view.length();
        view.append(parts == 1 ? unit : unit.substring(part, part + 1));
        add(part == 0 ? start : at, at, seenStart, view.length());
      }
    }
  }

  private int skipInvisible(int from, int to) {
    int at = from;
    while (folded && at < to && Typography.foldedLength(text.charAt(at)) == 0) {
      at++;
    }
    return at;
  }

  private void add(int start, int end, int seenStart, int seenEnd) {
    starts.add(start);
    ends.add(end);
    seenStarts.add(seenStart);
    seenEnds.add(seenEnd);
  }

  /** A unit's first character, or 0 outside the passage. */
  private int base(int unit) {
    return unit < 0 || unit >= units() ? 0 : seen.codePointAt(seenStarts.getInt(unit));
  }

  private static boolean isSpacedLetter(int c) {
    return Character.isLetter(c) && (c < 0xE00 || !WITHOUT_SPACES.contains(UnicodeScript.of(c)));
  }

  private boolean joins(int unit) {
    return Character.isLetterOrDigit(base(unit)) && !Character.isIdeographic(base(unit));
  }
}
