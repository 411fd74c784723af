package dev.stemma.bench.report;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.stemma.tensor.internal.Json;
import java.nio.file.Path;
import java.util.List;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReportTest {
  private static final ChartSeries OURS =
      new ChartSeries("a <b> & c", "GB/s", List.of(10.0, 30.0, 8.0));
  private static final ChartSeries LIMIT =
      new ChartSeries("bandwidth", "GB/s", List.of(20.0, 40.0, 10.0));
  private static final BenchReport REPORT =
      new BenchReport(
          "Copying",
          new Machine("Some Chip", 2, "cpu: 2 threads", "25"),
          List.of(
              ReportRow.shareOf(OURS, LIMIT),
              ReportRow.versus(LIMIT, OURS),
              ReportRow.alone(LIMIT)),
          List.of("A note."));

  @Test
  void aRatioIsTheMedianOfEachRoundsOwn() {
    assertThat(REPORT.markdown())
        .contains("| a <b> & c | 10 GB/s | 8–30 | bandwidth, 20 | 75% |")
        .contains("| 1.33× |");
  }

  @Test
  void theMedianOfAnEvenCountLiesBetweenTheMiddleTwo() {
    assertThat(new ChartSeries("", "", List.of(9.0, 1.0, 2.0, 4.0)).median()).isEqualTo(3);
  }

  @Test
  void everyFormNamesTheProcessor(@TempDir Path folder) throws Exception {
    REPORT.write(folder, "copy");

    JsonNode json = Json.read(folder.resolve("copy.json"));
    assertThat(json.at("/machine/processor").asText()).isEqualTo("Some Chip");
    assertThat(json.at("/rows/0/ratio").asDouble()).isEqualTo(0.75);
    assertThat(folder.resolve("copy.md")).content().contains("Some Chip");
    var chart =
        DocumentBuilderFactory.newInstance()
            .newDocumentBuilder()
            .parse(folder.resolve("copy.svg").toFile());
    assertThat(chart.getDocumentElement().getTextContent()).contains("Some Chip", "a <b> & c");
  }

  @Test
  void aVagueProcessorNameGetsItsNumbers() {
    List<String> cpuinfo =
        List.of("cpu family\t: 25", "model\t\t: 17", "model name\t: AMD EPYC", "");

    assertThat(Machine.processorName(cpuinfo)).isEqualTo("AMD EPYC (family 25, model 17)");
  }
}
