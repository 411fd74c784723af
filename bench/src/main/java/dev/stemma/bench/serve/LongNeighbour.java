package dev.stemma.bench.serve;

import dev.stemma.bench.report.ChartSeries;
import dev.stemma.bench.report.ReportRow;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** How long a request of two words takes beside one of 3 MB, in each of several shapes. */
final class LongNeighbour {
  private static final int BYTES = 3_000_000;
  private static final int PROBES = 30;
  private static final Duration PAUSE = Duration.ofMillis(20);
  private static final String SENTENCE = "The+cat+sat+on+the+mat.+";

  private LongNeighbour() {}

  /** The server parses on for a while after this returns. */
  static List<ReportRow> measure(URI server) throws IOException {
    probe(server, "warm-up");
    ChartSeries alone = probe(server, "alone");
    String costliest = (".".repeat(20) + "+").repeat(2_000) + "%0A";
    return List.of(
        ReportRow.versus(beside(server, "paragraphs", "tokenizer", SENTENCE + "%0A%0A"), alone),
        ReportRow.versus(beside(server, "one line", "tokenizer", SENTENCE), alone),
        ReportRow.versus(
            beside(server, "sentences of 40,000 pieces", "input=horizontal", costliest), alone));
  }

  private static ChartSeries beside(URI server, String shape, String input, String unit)
      throws IOException {
    String form = input + "&tagger&parser&data=" + unit.repeat(BYTES / unit.length());
    String request =
        "POST /process HTTP/1.0\r\nContent-Length: " + form.length() + "\r\n\r\n" + form;
    try (Socket neighbour = new Socket(server.getHost(), server.getPort())) {
      neighbour.getOutputStream().write(request.getBytes(StandardCharsets.UTF_8));
      return probe(server, "two words beside 3 MB of " + shape);
    }
  }

  private static ChartSeries probe(URI server, String name) {
    List<Double> millis = new ArrayList<>();
    for (int i = 0; i < PROBES; i++) {
      LockSupport.parkNanos(PAUSE.toNanos());
      millis.add(Load.run(server, 1, List.of("Hello there")).millis(1));
    }
    return new ChartSeries(name, "ms", millis);
  }
}
