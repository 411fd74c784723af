package dev.stemma.parser.internal.language;

import it.unimi.dsi.fastutil.ints.IntArrayList;

/** The words of a text as hashed character n-grams. Saved models hold these hashes. */
final class Ngrams {
  static final int BUCKETS = 1 << 16;

  private static final int LONGEST = 4;
  private static final int MOST_LETTERS = 24;

  interface WordTaker {
    /** The letters are in lower case, and the whole word's bucket is the last. */
    void take(IntArrayList letters, IntArrayList buckets, boolean capitalised);
  }

  private Ngrams() {}

  /** Numbers, addresses and names from code belong to no language, and are passed over. */
  static void forEachWord(String text, WordTaker taker) {
    IntArrayList letters = new IntArrayList();
    IntArrayList buckets = new IntArrayList();
    for (int start = 0, end; start < text.length(); start = end + 1) {
      boolean code = false;
      for (end = start; end < text.length() && !parts(text.charAt(end)); end++) {
        char c = text.charAt(end);
        code |= (c >= '/' && c <= '9') || c == '@' || c == '_' || c == '\\' || c == '=';
      }
      for (int at = start; at < end; ) {
        int c = text.codePointAt(at);
        at += Character.charCount(c);
        boolean letter = Character.isAlphabetic(c) && !(code && isLatin(c));
        if (letter) {
          letters.add(c);
        }
        // Where there are no spaces, two characters say about as much as a word.
        if (!letters.isEmpty()
            && (!letter || at == end || letters.size() >= (isCjk(c) ? 2 : MOST_LETTERS))) {
          boolean capitalised = Character.isUpperCase(letters.getInt(0));
          hash(letters, buckets);
          taker.take(letters, buckets, capitalised);
          letters.clear();
        }
      }
    }
  }

  private static void hash(IntArrayList word, IntArrayList buckets) {
    int[] letters = word.elements();
    int size = word.size();
    for (int i = 0; i < size; i++) {
      letters[i] = Character.toLowerCase(letters[i]);
    }
    buckets.size(LONGEST * (size + 2));
    int[] found = buckets.elements();
    int count = 0;
    // A space stands before the first letter, at -1, and after the last.
    for (int first = size - 1; first >= -1; first--) {
      int hash = 0;
      for (int last = first; last <= size && (first < 0 || last < first + LONGEST); last++) {
        hash = extend(hash, last < 0 || last == size ? ' ' : letters[last]);
        if (last >= 0 && (last - first < LONGEST || last == size)) {
          found[count++] = hash >>> 16;
        }
      }
    }
    buckets.size(count);
  }

  static int bucketOf(int letter) {
    return extend(0, letter) >>> 16;
  }

  private static int extend(int hash, int letter) {
    return (Integer.rotateLeft(hash, 11) + letter) * 0x9E3779B1;
  }

  private static boolean parts(char c) {
    return (c <= ' ' || c > '~') && (Character.isWhitespace(c) || Character.isSpaceChar(c));
  }

  static boolean isLatin(int letter) {
    return letter < 0x250 || (letter >= 0x1E00 && letter < 0x1F00);
  }

  private static boolean isCjk(int c) {
    return c >= 0x3000 && (Character.isIdeographic(c) || (c >= '\u3040' && c <= '\u30FF'));
  }
}
