package dev.stemma.parser.internal.segment;

import dev.stemma.parser.internal.tags.Memo;
import dev.stemma.parser.internal.tags.Typography;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.function.IntPredicate;

/** Lists the expansions that can apply to a token. Their outer letters rule most of them out. */
final class FittingExpansions {
  private static final int LONGEST_REMEMBERED = 32;

  /** Stands for the letter of an expansion that leaves that end alone. */
  private static final int ANY = -1;

  private final SegmenterSettings settings;
  private final int[] firstLetters;
  private final int[] lastLetters;
  private final Memo<int[]> remembered = new Memo<>(LONGEST_REMEMBERED);

  FittingExpansions(SegmenterSettings settings) {
    this.settings = settings;
    firstLetters = settings.expansions().stream().mapToInt(e -> first(e.oldStart())).toArray();
    lastLetters = settings.expansions().stream().mapToInt(e -> last(e.oldEnd())).toArray();
  }

  /** In rising order, but for the first, which always can. The array must not be changed. */
  int[] of(String token) {
    return remembered.get(token, this::find);
  }

  private int[] find(String token) {
    String seen = settings.conventions() == null ? token : Typography.fold(token);
    int first = first(seen);
    int last = last(seen);
    IntPredicate fits = settings.fitting(token);
    IntArrayList found = new IntArrayList(0);
    for (int e = 1; e < lastLetters.length; e++) {
      if ((lastLetters[e] == last || lastLetters[e] == ANY)
          && (firstLetters[e] == first || firstLetters[e] == ANY)
          && fits.test(e)) {
        found.add(e);
      }
    }
    return found.toIntArray();
  }

  private static int first(String text) {
    return text.isEmpty() ? ANY : Character.toLowerCase(text.charAt(0));
  }

  private static int last(String text) {
    return text.isEmpty() ? ANY : Character.toLowerCase(text.charAt(text.length() - 1));
  }
}
