package dev.stemma.parser.score;

import dev.stemma.parser.internal.output.Glyphs;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Stream;

/** Columns for a terminal: names on the left, and figures aligned on the right. */
final class Table {
  private final List<List<String>> rows = new ArrayList<>();

  Table(String... headings) {
    rows.add(List.of(headings));
  }

  /** A double is a percentage. */
  void add(Object... cells) {
    rows.add(
        Stream.of(cells)
            .map(cell -> cell instanceof Double rate ? Scores.rounded(rate) : cell.toString())
            .map(Glyphs::visible)
            .toList());
  }

  static String signed(double difference) {
    String digits = Scores.rounded(difference);
    return digits.startsWith("-") || digits.equals("0.00") ? digits : "+" + digits;
  }

  List<String> lines() {
    int[] widths = new int[rows.getFirst().size()];
    for (List<String> row : rows) {
      for (int column = 0; column < widths.length; column++) {
        widths[column] = Math.max(widths[column], Glyphs.width(row.get(column)));
      }
    }
    return rows.stream().map(row -> line(row, widths)).toList();
  }

  private static String line(List<String> cells, int[] widths) {
    StringJoiner line = new StringJoiner("  ");
    for (int column = 0; column < widths.length; column++) {
      String cell = cells.get(column);
      String padding = " ".repeat(widths[column] - Glyphs.width(cell));
      line.add(column == 0 ? cell + padding : padding + cell);
    }
    return line.toString().stripTrailing();
  }
}
