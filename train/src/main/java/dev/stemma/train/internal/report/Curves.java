package dev.stemma.train.internal.report;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.Gatherers;

/** A run's log as SVG: for each phase a chart of the loss, and one of the dev scores. */
public final class Curves {
  private static final int MOST_POINTS = 200;
  private static final int LEFT = 60;
  private static final int WIDTH = 480;
  private static final int HEIGHT = 180;
  private static final int ROW = HEIGHT + 84;

  private record Point(double step, double value) {}

  private Curves() {}

  public static String svg(List<JsonNode> log) {
    Map<String, Map<String, List<Point>>> charts = new LinkedHashMap<>();
    for (JsonNode line : log) {
      String stage = line.path("phase").asText().equals("pretrain") ? " in stage one" : "";
      for (Map.Entry<String, JsonNode> field : line.properties()) {
        boolean dev = field.getKey().startsWith("dev_");
        if ((dev || field.getKey().equals("loss")) && field.getValue().isNumber()) {
          charts
              .computeIfAbsent(
                  (dev ? "Dev scores" : "Training loss") + stage, _ -> new LinkedHashMap<>())
              .computeIfAbsent(field.getKey().replaceFirst("^dev_", ""), _ -> new ArrayList<>())
              .add(new Point(line.path("step").asDouble(), field.getValue().asDouble()));
        }
      }
    }
    StringBuilder svg = new StringBuilder();
    int top = 0;
    for (var chart : charts.entrySet()) {
      chart.getValue().replaceAll((_, points) -> averaged(points));
      svg.append(Svg.tag("<g transform='translate(%d %d)'>", LEFT, top + 40));
      draw(chart.getKey(), chart.getValue(), svg);
      svg.append("</g>\n");
      top += ROW;
    }
    return Svg.picture(LEFT + WIDTH + 140, top, svg);
  }

  /** One step's loss is mostly noise, so a long run shows the means of neighbouring steps. */
  private static List<Point> averaged(List<Point> points) {
    return points.stream()
        .gather(Gatherers.windowFixed(Math.ceilDiv(points.size(), MOST_POINTS)))
        .map(
            some ->
                new Point(
                    stats(some, Point::step).getAverage(), stats(some, Point::value).getAverage()))
        .toList();
  }

  private static void draw(String title, Map<String, List<Point>> series, StringBuilder svg) {
    List<Point> all = series.values().stream().flatMap(List::stream).toList();
    Scale x = Scale.fromZero(Math.max(7, stats(all, Point::step).getMax()));
    Scale y = Scale.around(stats(all, Point::value).getMin(), stats(all, Point::value).getMax());
    svg.append(Svg.text(0, -16, "font-size='14' font-weight='bold'", title));
    svg.append(Svg.text(WIDTH / 2.0, HEIGHT + 36, "text-anchor='middle'", "step"));
    for (double tick : x.ticks()) {
      svg.append(
          Svg.text(WIDTH * x.share(tick), HEIGHT + 18, "text-anchor='middle'", x.label(tick)));
    }
    for (double tick : y.ticks()) {
      double at = HEIGHT * (1 - y.share(tick));
      svg.append(Svg.tag("<path d='M0 %.1f h%d' stroke='#ddd'/>", at, WIDTH));
      svg.append(Svg.text(-8, at + 4, "text-anchor='end'", y.label(tick)));
    }
    int number = 0;
    for (var line : series.entrySet()) {
      String colour = Svg.COLOURS.get(number % Svg.COLOURS.size());
      List<String> spots =
          line.getValue().stream()
              .map(
                  p ->
                      String.format(
                          Locale.ROOT,
                          "%.1f %.1f",
                          WIDTH * x.share(p.step),
                          HEIGHT * (1 - y.share(p.value))))
              .toList();
      svg.append(
          Svg.tag( // With round caps, a single point shows too.
              "<path d='M%s h0' fill='none' stroke='%s' stroke-width='%d' stroke-linecap='round'/>",
              String.join(" L", spots), colour, spots.size() == 1 ? 7 : 2));
      svg.append(Svg.text(WIDTH + 24, 10 + 18 * number++, "fill='" + colour + "'", line.getKey()));
    }
  }

  private static DoubleSummaryStatistics stats(List<Point> points, ToDoubleFunction<Point> part) {
    return points.stream().mapToDouble(part).summaryStatistics();
  }
}
