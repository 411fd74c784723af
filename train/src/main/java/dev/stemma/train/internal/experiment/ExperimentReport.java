package dev.stemma.train.internal.experiment;

import dev.stemma.parser.internal.output.CsvTable;
import dev.stemma.parser.score.Metric;
import dev.stemma.tensor.internal.files.Disk;
import dev.stemma.train.internal.report.Axis;
import dev.stemma.train.internal.report.Chart;
import dev.stemma.train.internal.report.Markup;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/** The outcomes as Markdown, as CSV, and as a plot. */
final class ExperimentReport {
  private static final String SYSTEM = "system";
  private static final String TEACHER = "teacher";

  private final Spec spec;
  private final List<Outcome> outcomes;

  /** The settings in which the rows differ. */
  private final List<String> columns = new ArrayList<>();

  ExperimentReport(Spec spec, List<Outcome> outcomes) {
    this.spec = spec;
    this.outcomes = outcomes;
    Stream.concat(
            Stream.of(SYSTEM),
            spec.variants().stream().flatMap(v -> v.settings().keySet().stream()))
        .distinct()
        .filter(key -> spec.variants().stream().map(v -> setting(v, key)).distinct().count() > 1)
        .forEach(columns::add);
  }

  void write(Path folder) {
    Disk.write(folder.resolve("results.csv"), resultsCsv());
    Disk.write(folder.resolve("runs.csv"), runsCsv(folder));
    Disk.write(folder.resolve("plot.svg"), Chart.svg(List.of(plot())));
    Disk.write(folder.resolve("report.md"), markdown());
  }

  private String markdown() {
    StringBuilder text = new StringBuilder("# " + Markup.markdown(spec.title()) + "\n\n");
    text.append(
        """
        %s from %s, %s punctuation and %s label subtypes: the mean ± the standard deviation over %d seed(s).
        In brackets are the gain over the same settings with no stage one (in a grid without such \
        pairs, over the first row), and the p of a two-sided t-test paired by seed.
        """
            .formatted(
                spec.metric().officialName(),
                spec.rawText() ? "raw text" : "gold tokens",
                spec.scoring().noPunctuation() ? "without" : "with",
                spec.scoring().subtypes() ? "with" : "without",
                spec.seeds().size()));
    for (Spec.Treebank treebank : spec.treebanks()) {
      List<String> heading = joined(columns, List.copyOf(treebank.scored().keySet()));
      text.append("\n## ").append(Markup.markdown(treebank.name())).append("\n\n");
      text.append(Markup.markdownRow(heading)).append("|---".repeat(heading.size())).append("|\n");
      for (Variant variant : spec.variants()) {
        List<String> cells =
            outcomes.stream()
                .filter(o -> o.treebank().equals(treebank.name()) && o.variant().equals(variant))
                .map(this::cell)
                .toList();
        text.append(Markup.markdownRow(joined(settings(variant), cells)));
      }
    }
    return text.append("\n![The same figures as a plot](plot.svg)\n").toString();
  }

  private String cell(Outcome outcome) {
    Metric metric = spec.metric();
    String comparison =
        outcome
            .referenceAmong(outcomes)
            .map(
                other ->
                    number(" (%+.2f", outcome.mean(metric) - other.mean(metric))
                        + number(", p = %.2g", outcome.significance(other, metric))
                        + ")")
            .orElse("");
    return number("%.2f", outcome.mean(metric))
        + number(" ± %.2f", outcome.deviation(metric))
        + comparison;
  }

  private String resultsCsv() {
    List<String> heading =
        List.of("treebank", "set", "metric", "seeds", "mean", "deviation", "gain", "p");
    StringBuilder csv = new StringBuilder();
    CsvTable table = new CsvTable(csv::append, joined(columns, heading));
    for (Outcome outcome : outcomes) {
      Optional<Outcome> reference = outcome.referenceAmong(outcomes);
      for (Metric metric : metrics()) {
        List<String> cells =
            List.of(
                outcome.treebank(),
                outcome.set(),
                metric.officialName(),
                Integer.toString(outcome.scores().size()),
                number("%.4f", outcome.mean(metric)),
                number("%.4f", outcome.deviation(metric)),
                reference
                    .map(other -> number("%.4f", outcome.mean(metric) - other.mean(metric)))
                    .orElse(""),
                reference
                    .map(other -> number("%.6f", outcome.significance(other, metric)))
                    .orElse(""));
        table.write(joined(settings(outcome.variant()), cells));
      }
    }
    return csv.substring(1); // Scripts read this, so it has no byte order mark.
  }

  private String runsCsv(Path folder) {
    List<String> heading = new ArrayList<>(List.of("treebank", "set", "seed"));
    metrics().forEach(metric -> heading.add(metric.officialName()));
    heading.add("model");
    StringBuilder csv = new StringBuilder();
    CsvTable table = new CsvTable(csv::append, joined(columns, heading));
    for (Outcome outcome : outcomes) {
      for (int i = 0; i < spec.seeds().size(); i++) {
        List<String> cells =
            new ArrayList<>(
                List.of(outcome.treebank(), outcome.set(), spec.seeds().get(i).toString()));
        for (Metric metric : metrics()) {
          cells.add(number("%.4f", outcome.scores().get(i).of(metric)));
        }
        cells.add(
            outcome.models().get(i).stream()
                .map(model -> folder.relativize(model).toString())
                .collect(Collectors.joining(" ")));
        table.write(joined(settings(outcome.variant()), cells));
      }
    }
    return csv.substring(1); // Scripts read this, so it has no byte order mark.
  }

  /** The report's own, and those of every task that some variant has. */
  private Set<Metric> metrics() {
    Set<Metric> metrics = EnumSet.of(spec.metric());
    spec.variants().stream()
        .flatMap(variant -> variant.config().tasks().stream())
        .forEach(task -> metrics.addAll(Metric.of(task)));
    return metrics;
  }

  /** Along one setting, as gains if every point has a baseline; or else each row's score. */
  private Chart plot() {
    String axis = spec.plotted();
    Metric metric = spec.metric();
    List<Outcome> shown =
        outcomes.stream()
            .filter(o -> axis == null || o.variant().settings().containsKey(axis))
            .toList();
    boolean gains = shown.stream().allMatch(o -> o.baselineAmong(outcomes).isPresent());
    List<Chart.Point> points = new ArrayList<>();
    List<String> places = new ArrayList<>();
    for (Outcome outcome : shown) {
      String others =
          columns.stream()
              .filter(key -> !key.equals(axis))
              .filter(
                  key -> shown.stream().map(o -> setting(o.variant(), key)).distinct().count() > 1)
              .map(key -> label(outcome.variant(), key))
              .filter(label -> !label.isEmpty())
              .collect(Collectors.joining(", "));
      String set = (spec.treebanks().size() > 1 ? outcome.treebank() + " " : "") + outcome.set();
      Outcome drawn =
          gains ? outcome.minus(outcome.baselineAmong(outcomes).orElseThrow()) : outcome;
      String name = axis == null ? others : setting(outcome.variant(), axis);
      if (!places.contains(name)) {
        places.add(name);
      }
      double mean = drawn.mean(metric);
      double reach = Double.isNaN(drawn.deviation(metric)) ? 0 : drawn.deviation(metric);
      int place = places.indexOf(name);
      points.add(
          axis == null
              ? new Chart.Point(set, mean, place, mean - reach, mean + reach)
              : new Chart.Point(
                  others.isEmpty() ? set : set + ": " + others,
                  place,
                  mean,
                  mean - reach,
                  mean + reach));
    }
    String quantity = metric.officialName() + (gains ? " gained by stage one" : "");
    Axis values =
        Axis.around(
            quantity, points.stream().flatMapToDouble(p -> DoubleStream.of(p.low(), p.high())));
    return axis == null
        ? new Chart(spec.title(), values, Axis.rows(places), points)
        : new Chart(spec.title(), Axis.columns(axis, places), values, points);
  }

  /** A number or a truth value means little without its setting's name. */
  private static String label(Variant variant, String key) {
    String value = setting(variant, key);
    if (key.equals(TEACHER) && value.equals(SettingsGrid.NO_TEACHER)) {
      return "no stage one";
    }
    return value.matches("[\\d.E-]+|true|false") && !key.equals(SYSTEM) ? key + " " + value : value;
  }

  private List<String> settings(Variant variant) {
    return columns.stream().map(key -> setting(variant, key)).toList();
  }

  private static String setting(Variant variant, String key) {
    return switch (key) {
      case SYSTEM -> variant.system();
      case TEACHER -> variant.settings().getOrDefault(key, SettingsGrid.NO_TEACHER);
      default -> variant.settings().getOrDefault(key, "");
    };
  }

  private static List<String> joined(List<String> first, List<String> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }

  private static String number(String format, double value) {
    return Double.isNaN(value) ? "" : String.format(Locale.ROOT, format, value);
  }
}
