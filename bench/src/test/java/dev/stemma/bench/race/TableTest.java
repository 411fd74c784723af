package dev.stemma.bench.race;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stemma.bench.race.Table.Subject;
import dev.stemma.bench.report.BenchReport;
import dev.stemma.bench.report.Machine;
import dev.stemma.bench.report.ReportRow;
import dev.stemma.bench.suites.MeasurementOptions;
import dev.stemma.bench.suites.Settings;
import dev.stemma.tensor.DeviceOptions.Precision;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.PrimitiveIterator;
import java.util.regex.Pattern;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;

class TableTest {
  private static final MeasurementOptions THREE =
      new MeasurementOptions(3, Duration.ZERO, Duration.ZERO);

  @Test
  void theRatioIsToTheFastestRivalAndAHopelessOneRunsOnce() {
    ReportRow row =
        Race.run(
                with("Stemma", 10, 20, 30),
                List.of(with("slow", 1), with("early", 6, 4, 4), with("steady", 5, 5, 5)),
                THREE)
            .row("work", 100, "words");

    assertThat(row.summary()).isEqualTo("work: 2,000 words/s, 4.00× steady");
    assertThat(row.others()).map(other -> other.rounds().size()).containsExactly(3, 3, 1);
  }

  @Test
  void eachRowIsSavedAtOnceTheWorstComesFirstAndAFailureStopsNoOther() {
    Settings settings = new Settings("reference", Precision.FP32, 1, "", Path.of(""), 1);
    var rules = new Peers.Rules(Pattern.compile(""), false, Duration.ZERO, Duration.ZERO);
    List<BenchReport> saved = new ArrayList<>();
    try (Peers peers = new Peers(settings, rules)) {
      Table table = new Table(settings, THREE, new Machine("", 1, "", ""), peers, saved::add);
      table.run(racing("alone"));
      table.run(racing("ahead", with("peer", 1, 1, 1)));
      table.run(new Subject("broken", _ -> Integer.parseInt("x")));
      table.run(racing("behind", with("peer", 4, 4, 4)));

      assertThat(saved).map(report -> report.rows().size()).containsExactly(1, 2, 3);
      assertThat(saved.getLast().rows())
          .map(row -> row.figure().name())
          .containsExactly("behind", "ahead", "alone");
      assertThat(saved.getLast().notes()).singleElement().asString().startsWith("broken failed");
      assertThat(peers.anyFailed()).isTrue();
    }
  }

  private static Subject racing(String name, Contender... rivals) {
    return new Subject(name, t -> t.race("", 1, "calls", with("", 2, 2, 2), List.of(rivals)));
  }

  private static Contender with(String name, double... rates) {
    PrimitiveIterator.OfDouble next = DoubleStream.of(rates).iterator();
    return new Contender(name, _ -> new Turn(next.nextDouble(), 0, 0));
  }
}
