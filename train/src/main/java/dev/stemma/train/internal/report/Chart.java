package dev.stemma.train.internal.report;

import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.stream.IntStream;

/**
 * Series of points, as SVG. Lines join each series, unless the points stand in named rows.
 *
 * @param heading its first line is the title
 */
public record Chart(String heading, Axis x, Axis y, List<Point> points) {
  /** Okabe and Ito's, which colour-blind readers can tell apart. */
  private static final List<String> COLOURS =
      List.of("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000");

  private static final List<String> DASHES = List.of("none", "6 3", "2 3");
  private static final int MOST_DOTS = 50;
  private static final double LETTER = 7;
  private static final double LINE = 18;

  /**
   * A value.
   *
   * @param low and {@code high} are the ends of its bar, which lies along the values' axis
   */
  public record Point(String series, double x, double y, double low, double high) {}

  /** One picture, with each chart below the one before. */
  public static String svg(List<Chart> charts) {
    StringBuilder svg = new StringBuilder();
    double width = 0;
    double top = 0;
    for (Chart chart : charts) {
      double left = 44 + longest(chart.y.ticks().values());
      top += LINE * (1.5 + chart.heading.lines().count());
      svg.append(tag("<g transform='translate(%.0f %.0f)'>\n%s</g>", left, top, chart.draw(left)));
      double right = left + chart.width() + 64 + longest(chart.series());
      width = Math.max(width, Math.max(right, 1.25 * longest(chart.heading.lines().toList())));
      top += Math.max(chart.height() + 3 * LINE, LINE * chart.series().size());
    }
    return tag(
        "<svg xmlns='http://www.w3.org/2000/svg' width='%.0f' height='%.0f' font-family='sans-serif' font-size='12'>\n"
            + "<rect width='100%%' height='100%%' fill='white'/>\n%s</svg>",
        width, top, svg);
  }

  /** The origin is the top left corner of the plotted area. */
  private StringBuilder draw(double left) {
    StringBuilder svg = new StringBuilder();
    List<String> lines = heading.lines().toList();
    for (int i = 0; i < lines.size(); i++) {
      String style = i == 0 ? "font-size='14' font-weight='bold'" : "fill='#555'";
      svg.append(text(16 - left, LINE * (i - lines.size()), style, lines.get(i)));
    }
    x.ticks()
        .forEach(
            (value, label) -> {
              svg.append(text(across(value), height() + LINE, "text-anchor='middle'", label));
              svg.append(
                  x.isNamed()
                      ? ""
                      : stroke(across(value), 0, across(value), height(), grid(value)));
            });
    y.ticks()
        .forEach(
            (value, label) -> {
              svg.append(text(-10, down(value) + 4, "text-anchor='end'", label));
              svg.append(
                  stroke(0, down(value), width(), down(value), y.isNamed() ? "#eee" : grid(value)));
            });
    svg.append(text(width() / 2, height() + 40, "text-anchor='middle'", x.title()));
    svg.append(
        text(-height() / 2, 22 - left, "text-anchor='middle' transform='rotate(-90)'", y.title()));
    IntStream.range(0, series().size()).forEach(number -> drawSeries(number, svg));
    return svg;
  }

  private void drawSeries(int number, StringBuilder svg) {
    List<String> all = series();
    List<Point> own = points.stream().filter(p -> p.series.equals(all.get(number))).toList();
    String colour = COLOURS.get(number % COLOURS.size());
    // At a name the series stand a little apart, so that their bars do not hide one another.
    double apart = number - (all.size() - 1) / 2.0;
    double dx = x.isNamed() ? apart * Math.min(6, 24.0 / all.size()) : 0;
    double dy = y.isNamed() ? apart * 8 : 0;
    StringJoiner line = new StringJoiner(" L", " M", "");
    for (Point point : own) {
      double px = across(point.x) + dx;
      double py = down(point.y) + dy;
      line.add(String.format(Locale.ROOT, "%.1f %.1f", px, py));
      if (own.size() <= MOST_DOTS || y.isNamed()) {
        svg.append(
            y.isNamed()
                ? stroke(across(point.low), py, across(point.high), py, colour)
                : stroke(px, down(point.low), px, down(point.high), colour));
        svg.append(tag("<circle cx='%.1f' cy='%.1f' r='3.5' fill='%s'/>", px, py, colour));
      }
    }
    String name = all.get(number);
    svg.append(
        tag(
            "<path d='M%.0f %.0f h%d%s' fill='none' stroke='%s' stroke-width='2' stroke-dasharray='%s'/>",
            width() + 20,
            6 + LINE * number,
            name.isEmpty() ? 0 : 22,
            y.isNamed() ? "" : line,
            colour,
            DASHES.get(number / COLOURS.size() % DASHES.size())));
    svg.append(text(width() + 48, 10 + LINE * number, "", name));
  }

  private List<String> series() {
    return points.stream().map(Point::series).distinct().toList();
  }

  private double width() {
    return Math.max(440, (longest(x.ticks().values()) + 16) * x.ticks().size());
  }

  private double height() {
    return y.isNamed() ? (16 + 8.0 * series().size()) * y.ticks().size() : 240;
  }

  private double across(double value) {
    return width() * x.share(value);
  }

  private double down(double value) {
    return height() * (1 - y.share(value));
  }

  private static String grid(double value) {
    return value == 0 ? "#777" : "#ddd";
  }

  private static double longest(Collection<String> names) {
    return LETTER * names.stream().mapToInt(String::length).max().orElse(0);
  }

  private static String stroke(double x1, double y1, double x2, double y2, String colour) {
    return tag("<path d='M%.1f %.1f L%.1f %.1f' stroke='%s'/>", x1, y1, x2, y2, colour);
  }

  private static String text(double x, double y, String style, String content) {
    return tag("<text x='%.1f' y='%.1f' %s>%s</text>", x, y, style, Markup.xml(content));
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation would be a dependency.
  private static String tag(String format, Object... values) {
    return String.format(Locale.ROOT, format, values) + "\n";
  }
}
