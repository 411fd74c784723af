package dev.stemma.bench.report;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.stemma.tensor.internal.Json;
import dev.stemma.train.internal.report.Axis;
import dev.stemma.train.internal.report.Chart;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/**
 * The results of one benchmark.
 *
 * @param notes sentences on what was run
 */
public record BenchReport(String title, Machine machine, List<ReportRow> rows, List<String> notes) {

  public BenchReport withNote(String note) {
    return new BenchReport(
        title, machine, rows, Stream.concat(notes.stream(), Stream.of(note)).toList());
  }

  /** Writes NAME.json, NAME.md and NAME.svg. */
  public void write(Path folder, String name) throws IOException {
    Files.createDirectories(folder);
    Json.write(folder.resolve(name + ".json"), json());
    Files.writeString(folder.resolve(name + ".md"), markdown());
    Files.writeString(folder.resolve(name + ".svg"), Chart.svg(List.of(chart())));
  }

  public String markdown() {
    StringBuilder text = new StringBuilder();
    text.append(
        "## %s\n\n%s. Device %s.\n\n".formatted(title, machine.summary(), machine.device()));
    text.append("| | Median | Range | Against | Ratio |\n|---|--:|--:|---|--:|\n");
    for (ReportRow row : rows) {
      text.append(
          "| %s | %s | %s | %s | %s |\n"
              .formatted(
                  row.figure().name(),
                  row.figureText(),
                  range(row.figure().rounds()),
                  row.othersText(),
                  row.ratioText()));
    }
    notes.forEach(note -> text.append('\n').append(note).append('\n'));
    return text.toString();
  }

  private static String range(List<Double> rounds) {
    return rounds.size() == 1
        ? ""
        : ReportRow.number(Collections.min(rounds))
            + "–"
            + ReportRow.number(Collections.max(rounds));
  }

  private JsonNode json() {
    ObjectMapper mapper = new ObjectMapper();
    ObjectNode json = Json.object().put("title", title);
    json.set("machine", mapper.valueToTree(machine));
    ArrayNode array = json.putArray("rows");
    for (ReportRow row : rows) {
      ObjectNode node = mapper.valueToTree(row.figure());
      array.add(node.put("median", row.figure().median()));
      if (!row.others().isEmpty()) {
        node.put("ratio", row.ratio()).set("against", mapper.valueToTree(row.others()));
      }
    }
    return json.set("notes", mapper.valueToTree(notes));
  }

  /** A share is drawn as it is, and any other figure beside the largest of its unit. */
  private Chart chart() {
    List<String> names = new ArrayList<>();
    List<Chart.Point> bars = new ArrayList<>();
    for (ReportRow row : rows) {
      double largest =
          rows.stream()
              .map(ReportRow::figure)
              .filter(other -> other.unit().equals(row.figure().unit()))
              .mapToDouble(ChartSeries::median)
              .reduce(Double.MIN_NORMAL, Math::max);
      double percent =
          100 * Math.min(1, row.share() ? row.ratio() : row.figure().median() / largest);
      bars.add(new Chart.Point("", percent, names.size(), 0, percent));
      names.add(row.summary());
    }
    String heading = String.join("\n", title, machine.summary(), machine.device());
    return new Chart(
        heading,
        Axis.fromZero("% of its limit, or else of the largest", 100),
        Axis.rows(names),
        bars);
  }
}
