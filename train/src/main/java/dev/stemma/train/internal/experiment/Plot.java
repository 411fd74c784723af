package dev.stemma.train.internal.experiment;

import static dev.stemma.train.internal.report.Svg.COLOURS;
import static dev.stemma.train.internal.report.Svg.tag;
import static dev.stemma.train.internal.report.Svg.text;

import dev.stemma.train.internal.report.Scale;
import dev.stemma.train.internal.report.Svg;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Means with their deviations, as SVG. Along a named axis the places run from left to right, and
 * lines join each series' points. Without one each place is a row, which has room for a long name.
 */
final class Plot {
  private static final List<String> DASHES = List.of("none", "6 3", "2 3");
  private static final double TOP = 44;
  private static final double MARGIN = 16;
  private static final double LETTER = 7;
  private static final double LEGEND_ROW = 18;

  private final String title;
  private final String quantity;
  private final @Nullable String axis;
  private final List<Point> points;
  private final List<String> series;
  private final List<String> places;
  private final Scale scale;
  private final double left;
  private final double width;
  private final double height;

  /** The deviation may be NaN. */
  record Point(String series, String place, double mean, double deviation) {
    double reach() {
      return Double.isNaN(deviation) ? 0 : deviation;
    }
  }

  private record Spot(double x, double y) {
    @Override
    public String toString() {
      return String.format(Locale.ROOT, "%.1f %.1f", x, y);
    }
  }

  Plot(String title, String quantity, @Nullable String axis, List<Point> points) {
    this.title = title;
    this.quantity = quantity;
    this.axis = axis;
    this.points = points;
    this.series = points.stream().map(Point::series).distinct().toList();
    this.places = points.stream().map(Point::place).distinct().toList();
    this.scale =
        Scale.around(
            points.stream().mapToDouble(p -> p.mean - p.reach()).min().orElseThrow(),
            points.stream().mapToDouble(p -> p.mean + p.reach()).max().orElseThrow());
    this.left = MARGIN + (axis == null ? longest(places) + 10 : 54);
    this.width = Math.max(420, axis == null ? 0 : (longest(places) + 16) * places.size());
    this.height = axis == null ? (20 + 8.0 * series.size()) * places.size() : 280;
  }

  String svg() {
    double right =
        Math.max(left + width + 48 + longest(series), MARGIN + 1.25 * LETTER * title.length());
    double end = TOP + Math.max(height + 52, LEGEND_ROW * series.size());
    StringBuilder svg = new StringBuilder();
    svg.append(text(MARGIN, 24, "font-size='14' font-weight='bold'", title));
    for (double tick : scale.ticks()) {
      svg.append(stroke(at(0, tick), at(places.size(), tick), tick == 0 ? "#777" : "#ddd"));
      svg.append(
          edgeLabel(at(axis == null ? places.size() : 0, tick), axis == null, scale.label(tick)));
    }
    double lowest = scale.ticks()[0];
    for (int place = 0; place < places.size(); place++) {
      svg.append(edgeLabel(at(place + 0.5, lowest), axis != null, places.get(place)));
      if (axis == null && place > 0) {
        svg.append(tag("<path d='M%s h%.0f' stroke='#eee'/>", at(place, lowest), width));
      }
    }
    svg.append(
        text(
            left + width / 2,
            TOP + height + 40,
            "text-anchor='middle'",
            axis == null ? quantity : axis));
    if (axis != null) {
      svg.append(
          text(
              -TOP - height / 2,
              MARGIN + 8,
              "text-anchor='middle' transform='rotate(-90)'",
              quantity));
    }
    IntStream.range(0, series.size()).mapToObj(this::series).forEach(svg::append);
    return Svg.picture(right + MARGIN, end, svg);
  }

  private String series(int number) {
    String colour = COLOURS.get(number % COLOURS.size());
    String dashes = DASHES.get(number / COLOURS.size() % DASHES.size());
    // The series stand a little apart, so that their bars do not hide one another.
    double apart = axis == null ? 8 / height : Math.min(6, 24.0 / series.size()) / width;
    double shift = (number - (series.size() - 1) / 2.0) * apart * places.size();
    StringBuilder svg = new StringBuilder();
    StringJoiner line = new StringJoiner(" L", " M", "");
    for (Point point : points) {
      if (point.series.equals(series.get(number))) {
        double place = places.indexOf(point.place) + 0.5 + shift;
        Spot mean = at(place, point.mean);
        line.add(mean.toString());
        svg.append(
            stroke(
                at(place, point.mean - point.reach()),
                at(place, point.mean + point.reach()),
                colour));
        svg.append(tag("<circle cx='%.1f' cy='%.1f' r='3.5' fill='%s'/>", mean.x, mean.y, colour));
      }
    }
    Spot legend = new Spot(left + width + 20, TOP + 6 + LEGEND_ROW * number);
    svg.append(
        tag(
            "<path d='M%s h22%s' fill='none' stroke='%s' stroke-width='2' stroke-dasharray='%s'/>",
            legend, axis == null ? "" : line, colour, dashes));
    return svg.append(text(legend.x + 28, legend.y + 4, "", series.get(number))).toString();
  }

  /** The first place reaches from 0 to 1, the second from 1 to 2, and so on. */
  private Spot at(double place, double value) {
    double along = place / places.size();
    return axis == null
        ? new Spot(left + width * scale.share(value), TOP + height * along)
        : new Spot(left + width * along, TOP + height * (1 - scale.share(value)));
  }

  /** A name below the bottom edge, or else beside the left one. */
  private static String edgeLabel(Spot edge, boolean below, String name) {
    return below
        ? text(edge.x, edge.y + 18, "text-anchor='middle'", name)
        : text(edge.x - 10, edge.y + 4, "text-anchor='end'", name);
  }

  private static double longest(List<String> names) {
    return LETTER * names.stream().mapToInt(String::length).max().orElse(0);
  }

  private static String stroke(Spot from, Spot to, String colour) {
    return tag("<path d='M%s L%s' stroke='%s'/>", from, to, colour);
  }
}
