package dev.stemma.parser.internal.io;

import dev.stemma.parser.Word;
import java.util.stream.Collectors;

/** The ten columns of a CoNLL-U line, none of them empty. */
@SuppressWarnings("EnumOrdinal") // The columns are declared in the order of a line.
final class Row {
  static final String ABSENT = "_";

  private static final Column[] COLUMNS = Column.values();
  private static final int MAX_DIGITS = 9;
  private static final int QUOTED_CHARS = 40;

  private final long line;
  private final String[] cells;

  /** Takes over the cells. */
  Row(long line, String[] cells, boolean mayHaveSpaces) throws MalformedLineException {
    this.line = line;
    this.cells = cells;
    for (Column column : COLUMNS) {
      check(column, get(column), mayHaveSpaces);
    }
  }

  String get(Column column) {
    return cells[column.ordinal()];
  }

  int head() throws MalformedLineException {
    String head = get(Column.HEAD);
    if (head.equals(ABSENT)) {
      return Word.NO_HEAD;
    }
    int number = number(head);
    if (number < 0) {
      throw refusal("HEAD is " + quote(head) + ". Write a word's ID, 0 for the root, or _.");
    }
    return number;
  }

  /** Refuses a value in a column that this kind of line has no use for, rather than lose it. */
  void requireAbsent(String kind, Column... columns) throws MalformedLineException {
    for (Column column : columns) {
      if (!get(column).equals(ABSENT)) {
        throw refusal(
            "%s has no %s. Write _ in place of %s.".formatted(kind, column, quote(get(column))));
      }
    }
  }

  MalformedLineException refusal(String problem) {
    return new MalformedLineException(line, problem);
  }

  /** Returns the value of plain digits with no leading zero, or -1 for anything else. */
  static int number(String text) {
    if (text.isEmpty()
        || text.length() > MAX_DIGITS
        || (text.length() > 1 && text.charAt(0) == '0')) {
      return -1;
    }
    int value = 0;
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c < '0' || c > '9') {
        return -1;
      }
      value = 10 * value + (c - '0');
    }
    return value;
  }

  /** Quotes a value for a message: shortened if it is long, with invisible characters spelt out. */
  static String quote(String value) {
    String shown =
        value.codePoints().limit(QUOTED_CHARS).mapToObj(Row::visible).collect(Collectors.joining());
    boolean isLong = value.codePointCount(0, value.length()) > QUOTED_CHARS;
    return '"' + shown + (isLong ? "..." : "") + '"';
  }

  private static String visible(int c) {
    boolean invisible = Character.isISOControl(c) || Character.getType(c) == Character.FORMAT;
    return invisible ? "<U+%04X>".formatted(c) : Character.toString(c);
  }

  private void check(Column column, String value, boolean mayHaveSpaces)
      throws MalformedLineException {
    if (value.isEmpty()) {
      throw refusal(column + " is empty. Write _ for no value.");
    }
    if (mayHaveSpaces && !column.allowsSpaces() && WhiteSpace.find(value, 0) < value.length()) {
      throw refusal(
          "%s is %s, with a space. Remove it: only FORM, LEMMA and MISC may hold one."
              .formatted(column, quote(value)));
    }
  }
}
