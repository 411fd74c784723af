package dev.stemma.parser.score;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The report's tables. Their bars are HTML, so they fit any width and can be read as figures. */
final class ReportTables {
  private ReportTables() {}

  static Html scores(Scores scores) {
    return Html.table(
        List.of("Metric", "F1", "Precision", "Recall"),
        Stream.of(Metric.values())
            .map(
                metric -> {
                  Counts row = scores.of(metric);
                  return Html.row(
                      name(metric, scores.isCopied(metric)),
                      List.of(bar(0, row.f1(), row.f1()), row.precision(), row.recall()));
                }));
  }

  static Html comparison(Comparison comparison) {
    return Html.table(
        List.of("Metric", "F1 of A and B", "B − A", "95% interval", "p"),
        Stream.of(Metric.values())
            .map(
                metric -> {
                  Comparison.Row row = comparison.of(metric);
                  return Html.row(
                      name(metric, comparison.isCopied(metric)),
                      List.of(
                          bars(List.of(row.a().value(), row.b().value())),
                          Table.signed(row.difference().value()),
                          Comparison.interval(row.difference(), Table::signed),
                          Comparison.rounded(row.p())));
                }));
  }

  static Html breakdown(Grouping grouping, List<Breakdown> systems) {
    return Html.table(
        headings(List.of(grouping.heading()), systems),
        Breakdown.groups(systems).stream().map(group -> Html.row(group, cells(group, systems))));
  }

  /** The label with the most errors comes first, and each leads to some of them. */
  static Html labels(List<Breakdown> systems, ErrorExamples examples) {
    Map<String, Long> errors = new LinkedHashMap<>();
    Breakdown.groups(systems).forEach(label -> errors.put(label, examples.count(label)));
    List<String> labels = new ArrayList<>(errors.keySet());
    labels.sort(Comparator.comparing(errors::get, Comparator.<Long>reverseOrder()));
    return Html.table(
        headings(List.of("Label", "Errors"), systems),
        labels.stream()
            .map(
                label -> {
                  List<Object> cells = cells(label, systems);
                  cells.addFirst(errors.get(label));
                  return Html.row(examples.ofLabel(label), cells);
                }));
  }

  static Html confusions(Evaluation system, ErrorExamples examples) {
    List<Confusions.Row> rows = system.confusions().rows();
    if (rows.isEmpty()) {
      return Html.of("<p>No word has a wrong label.</p>");
    }
    double most = rows.getFirst().count();
    return Html.table(
        List.of("Gold → system", "Words", "With the right head"),
        rows.stream()
            .limit(Confusions.SHOWN)
            .map(
                row ->
                    Html.row(
                        examples.ofConfusion(system, row),
                        List.of(
                            bar(1, 100 * row.count() / most, row.count()), row.withRightHead()))));
  }

  private static List<String> headings(List<String> first, List<Breakdown> systems) {
    List<String> rest =
        systems.size() == 1
            ? List.of("F1", "Gold", "Precision", "Recall")
            : List.of("F1 of A and B", "Gold", "B − A");
    return Stream.concat(first.stream(), rest.stream()).toList();
  }

  private static List<Object> cells(String group, List<Breakdown> systems) {
    List<Counts> counts = systems.stream().map(system -> system.of(group)).toList();
    Counts first = counts.getFirst();
    List<Object> cells = new ArrayList<>();
    cells.add(bars(counts.stream().map(Counts::f1).toList()));
    cells.add(first.gold());
    if (counts.size() == 1) {
      cells.addAll(List.of(first.precision(), first.recall()));
    } else {
      cells.add(Table.signed(counts.getLast().f1() - first.f1()));
    }
    return cells;
  }

  private static Html bars(List<Double> percents) {
    return Html.join(
        IntStream.range(0, percents.size())
            .mapToObj(i -> bar(i, percents.get(i), percents.get(i))));
  }

  private static Html bar(int series, double percent, Object figure) {
    return Html.of(
        "<div class=\"bar series-%s\"><span><i style=\"width:%s%%\"></i></span><b>%s</b></div>",
        series, percent, figure);
  }

  private static String name(Metric metric, boolean isCopied) {
    return metric.officialName() + (isCopied ? " (copied)" : "");
  }
}
