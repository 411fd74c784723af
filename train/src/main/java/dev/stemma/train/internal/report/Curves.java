package dev.stemma.train.internal.report;

import com.fasterxml.jackson.databind.JsonNode;
import dev.stemma.train.internal.report.Chart.Point;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.Gatherers;
import java.util.stream.Stream;

/** A run's log as SVG: for each phase a chart of the loss, and one of the dev scores. */
public final class Curves {
  private static final int MOST_POINTS = 200;

  private Curves() {}

  public static String svg(List<JsonNode> log) {
    Map<String, Map<String, List<Point>>> charts = new LinkedHashMap<>();
    for (JsonNode line : log) {
      String stage = line.path("phase").asText().equals("pretrain") ? " in stage one" : "";
      line.forEachEntry(
          (key, value) -> {
            boolean dev = key.startsWith("dev_");
            if ((dev || key.equals("loss")) && value.isNumber()) {
              String series = key.replaceFirst("^dev_", "");
              charts
                  .computeIfAbsent(
                      (dev ? "Dev scores" : "Training loss") + stage, _ -> new LinkedHashMap<>())
                  .computeIfAbsent(series, _ -> new ArrayList<>())
                  .add(point(series, line.path("step").asDouble(), value.asDouble()));
            }
          });
    }
    return Chart.svg(
        charts.entrySet().stream().map(it -> chart(it.getKey(), it.getValue().values())).toList());
  }

  private static Chart chart(String title, Collection<List<Point>> series) {
    List<Point> points = series.stream().flatMap(Curves::averaged).toList();
    Axis steps = Axis.fromZero("step", points.stream().mapToDouble(Point::x).max().orElse(0));
    return new Chart(title, steps, Axis.around("", points.stream().mapToDouble(Point::y)), points);
  }

  /** One step's loss is mostly noise, so a long run shows the means of neighbouring steps. */
  private static Stream<Point> averaged(List<Point> points) {
    return points.stream()
        .gather(Gatherers.windowFixed(Math.ceilDiv(points.size(), MOST_POINTS)))
        .map(some -> point(some.getFirst().series(), mean(some, Point::x), mean(some, Point::y)));
  }

  private static double mean(List<Point> points, ToDoubleFunction<Point> part) {
    return points.stream().mapToDouble(part).average().orElseThrow();
  }

  private static Point point(String series, double step, double value) {
    return new Point(series, step, value, value, value);
  }
}
