package dev.stemma.parser.internal.segment;

import dev.stemma.parser.internal.tags.WordShape;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Locale;
import java.util.stream.IntStream;

/**
 * What the segmenter knows of a passage, as hashes. Each says which slot it is for, so that one
 * vocabulary serves all.
 *
 * @param ofUnits {@link #PER_UNIT} for each unit in turn, as ofRuns has for runs
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record Features(int[] ofUnits, int[] ofRuns) {
  static final int PER_UNIT = 5;
  static final int PER_RUN = 6;

  public static Features of(Passage passage) {
    return new Features(units(passage), runs(passage));
  }

  public IntStream all() {
    return IntStream.concat(IntStream.of(ofUnits), IntStream.of(ofRuns));
  }

  /** The feature of a run, given in lower case. */
  static int word(String lower) {
    return mix(5, lower.hashCode());
  }

  /** The feature of a unit and the next. */
  static int pair(Passage p, int unit) {
    return mix(2, pair(p.hash(unit), p.hasSpaceAfter(unit) ? 1 : 0, p.hash(unit + 1)));
  }

  private static int pair(int own, int space, int next) {
    return mix(mix(own, space), next);
  }

  private static int[] units(Passage p) {
    int language = p.language().hashCode() << 8;
    IntArrayList features = new IntArrayList(p.units() * PER_UNIT);
    int previous = 0;
    int own = p.hash(0);
    int category = p.category(0);
    for (int u = 0; u < p.units(); u++) {
      int space = p.hasSpaceAfter(u) ? 1 : 0;
      int next = p.hash(u + 1);
      int pair = pair(own, space, next);
      int kind = mix(category, space);
      category = p.category(u + 1);
      features.add(mix(0, own));
      features.add(mix(1, kind));
      features.add(mix(2, pair));
      features.add(mix(3, mix(previous, pair)));
      features.add(mix(4 + language, mix(kind, category)));
      previous = own;
      own = next;
    }
    return features.toIntArray();
  }

  private static int[] runs(Passage p) {
    IntArrayList features = new IntArrayList(p.runs() * PER_RUN);
    int language = p.language().hashCode() << 8;
    int previous = 0;
    for (int run = 0; run < p.runs(); run++) {
      int last = p.runStart(run + 1) - 1;
      String word = p.seenRun(run);
      String lower = word.toLowerCase(Locale.ROOT);
      features.add(word(lower));
      features.add(mix(6 + language, word.hashCode()));
      features.add(mix(7 + language, mix(WordShape.of(word), p.hasSpaceAfter(last) ? 1 : 0)));
      features.add(mix(8, ending(lower, 3)));
      features.add(mix(9, ending(lower, 6)));
      features.add(mix(10, mix(previous, lower.hashCode())));
      previous = lower.hashCode();
    }
    return features.toIntArray();
  }

  private static int ending(String word, int length) {
    return word.substring(Math.max(0, word.length() - length)).hashCode();
  }

  /** Saved models hold these hashes, so they can never change. */
  private static int mix(int first, int second) {
    int hash = (Integer.rotateLeft(first * 0x9E3779B1, 15) + second + 1) * 0x85EBCA6B;
    return hash ^ (hash >>> 13);
  }
}
