package dev.stemma.bench.report;

import dev.stemma.tensor.internal.files.Xml;
import java.util.List;
import java.util.stream.Stream;

/** A report as horizontal bars. A share fills its track; other bars scale within their unit. */
record Chart(Report report) {
  private static final int MARGIN = 16;
  private static final int HEADER = 78;
  private static final int ROW = 22;
  private static final int TRACK = 360;
  private static final int LETTER = 7;

  String svg() {
    List<Row> rows = report.rows();
    int left = 2 * MARGIN + LETTER * longest(rows.stream().map(row -> row.figure().name()));
    int width =
        Math.max(
            left + TRACK + 2 * MARGIN + LETTER * longest(rows.stream().map(Chart::label)),
            2 * MARGIN + LETTER * report.machine().device().length());
    int height = HEADER + ROW * rows.size() + MARGIN;
    StringBuilder svg = new StringBuilder();
    svg.append("<svg xmlns='http://www.w3.org/2000/svg' width='" + width + "' height='" + height)
        .append("' font-family='Helvetica, Arial, sans-serif' font-size='12'>\n")
        .append(box(0, 0, width, height, "#fff"))
        .append(text(MARGIN, 26, "font-size='16' font-weight='bold'", report.title()))
        .append(text(MARGIN, 46, "fill='#555'", report.machine().summary()))
        .append(text(MARGIN, 62, "fill='#555'", report.machine().device()));
    for (int i = 0; i < rows.size(); i++) {
      Row row = rows.get(i);
      int top = HEADER + i * ROW;
      int length = (int) Math.round(TRACK * Math.min(1, fraction(row)));
      svg.append(text(left - MARGIN / 2, top + 12, "text-anchor='end'", row.figure().name()))
          .append(row.share() ? box(left, top, TRACK, ROW - 6, "#e8ebef") : "")
          .append(box(left, top, Math.max(1, length), ROW - 6, "#2f6db3"))
          .append(text(left + TRACK + MARGIN / 2, top + 12, "fill='#222'", label(row)));
    }
    return svg.append("</svg>\n").toString();
  }

  private double fraction(Row row) {
    if (row.share()) {
      return row.ratio();
    }
    return row.figure().median()
        / report.rows().stream()
            .map(Row::figure)
            .filter(other -> other.unit().equals(row.figure().unit()))
            .mapToDouble(Series::median)
            .reduce(Double.MIN_NORMAL, Math::max);
  }

  private static String label(Row row) {
    Series against = row.against();
    return against == null
        ? row.figureText()
        : row.figureText() + ", " + row.ratioText() + (row.share() ? " of " : " ") + against.name();
  }

  private static int longest(Stream<String> texts) {
    return texts.mapToInt(String::length).max().orElse(0);
  }

  private static String box(int x, int y, int width, int height, String colour) {
    return "<rect x='%s' y='%s' width='%s' height='%s' fill='%s'/>\n"
        .formatted(x, y, width, height, colour);
  }

  private static String text(int x, int y, String style, String content) {

    return "<text x='%s' y='%s' %s>%s</text>\n".formatted(x, y, style, Xml.escaped(content));
  }
}
