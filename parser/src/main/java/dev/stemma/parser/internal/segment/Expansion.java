package dev.stemma.parser.internal.segment;

import dev.stemma.parser.internal.tags.Edit;
import dev.stemma.parser.internal.tags.Typography;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Turns a multiword token into its words, by an edit that puts tabs between them. An edit that only
 * cuts the token works in any case and typography, and its words are as they were written.
 */
public final class Expansion {
  public static final String BETWEEN_WORDS = "\t";

  private Expansion() {}

  public static boolean onlyCuts(Edit edit) {
    return edit.newStart().replace(BETWEEN_WORDS, "").equals(edit.oldStart())
        && edit.newEnd().replace(BETWEEN_WORDS, "").equals(edit.oldEnd());
  }

  /** Folded and in lower case, with as many characters as it has when folded. */
  public static String key(String token) {
    char[] chars = Typography.fold(token).toCharArray();
    for (int i = 0; i < chars.length; i++) {
      chars[i] = Character.toLowerCase(chars[i]);
    }
    return new String(chars);
  }

  /** The words of a token that the edit fits. */
  static List<String> rewrite(Edit edit, String token) {
    boolean composed = Normalizer.isNormalized(token, Normalizer.Form.NFC);
    return Stream.of(edit.apply(token).split(BETWEEN_WORDS, -1))
        .map(word -> composed ? Normalizer.normalize(word, Normalizer.Form.NFC) : word)
        .toList();
  }

  /** The token, cut where an edit that fits its key cuts that. */
  static List<String> cut(Edit edit, String token) {
    List<String> words = new ArrayList<>();
    int at = 0;
    int owed = 0;
    for (String word : edit.apply(key(token)).split(BETWEEN_WORDS, -1)) {
      int start = at;
      owed += word.length();
      while (at < token.length() && (owed > 0 || Typography.foldedLength(token.charAt(at)) == 0)) {
        owed -= Typography.foldedLength(token.charAt(at++));
      }
      words.add(token.substring(start, at));
    }
    return words;
  }
}
