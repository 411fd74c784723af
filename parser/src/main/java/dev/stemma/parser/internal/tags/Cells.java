package dev.stemma.parser.internal.tags;

import java.util.regex.Pattern;

/** The rule for whatever a model's files give that ends up in a column of CoNLL-U. */
public final class Cells {
  private static final Pattern CELL = Pattern.compile("[^\\t\\n\\r\\p{Cs}]+");

  private Cells() {}

  public static void check(String value) {
    if (!CELL.matcher(value).matches()) {
      throw new IllegalArgumentException("a label is empty, or would break a line of CoNLL-U");
    }
  }
}
