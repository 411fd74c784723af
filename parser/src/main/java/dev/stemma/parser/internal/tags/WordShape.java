package dev.stemma.parser.internal.tags;

/** A word's Unicode categories with repeats left out: "Paris" and "Rome" have one shape. */
public final class WordShape {
  private static final int MOST_CHANGES = 5;

  private WordShape() {}

  public static int of(String word) {
    int shape = word.length() == 1 ? 1 : 2;
    int previous = -1;
    for (int i = 0, changes = 0; i < word.length() && changes < MOST_CHANGES; i++) {
      int category = Character.getType(word.charAt(i));
      if (category != previous) {
        shape = shape * 31 + category;
        changes++;
      }
      previous = category;
    }
    return shape;
  }
}
