package dev.stemma.parser;

import dev.stemma.tensor.InvalidInputException;

/** The rule that every CoNLL-U column obeys, so that whatever can be built can be written. */
final class Columns {
  /** The value of a column that says nothing. */
  static final String ABSENT = "_";

  private Columns() {}

  static void check(String column, String value) {
    if (value.isEmpty()) {
      throw new InvalidInputException(
          "The " + column + " is empty, which CoNLL-U cannot hold. Give \"_\" for no value.");
    }
    for (int i = 0; i < value.length(); i++) {
      char c = value.charAt(i);
      if (c <= '\r' || Character.isSurrogate(c)) {
        checkFrom(i, column, value);
        return;
      }
    }
  }

  private static void checkFrom(int start, String column, String value) {
    int i = start;
    while (i < value.length()) {
      int c = value.codePointAt(i);
      boolean halfCharacter = c >= Character.MIN_SURROGATE && c <= Character.MAX_SURROGATE;
      if (c == '\t' || c == '\n' || c == '\r' || halfCharacter) {
        throw new InvalidInputException(
            "The %s holds U+%04X, which CoNLL-U cannot. Remove tabs, line breaks and unpaired surrogates."
                .formatted(column, c));
      }
      i += Character.charCount(c);
    }
  }
}
