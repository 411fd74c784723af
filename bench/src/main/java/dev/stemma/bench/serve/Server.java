package dev.stemma.bench.serve;

import dev.stemma.bench.studies.CommandRun;
import dev.stemma.bench.suites.Settings;
import dev.stemma.tensor.InvalidInputException;
import java.io.BufferedReader;
import java.lang.ProcessBuilder.Redirect;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.Stream;

/** A {@code stemma serve} that is asked to parse raw text. */
public final class Server implements AutoCloseable {
  final Running running;
  final URI address;

  /** Waits until it says where it listens. */
  public Server(Settings settings, Object... flags) {
    Object[] arguments = Stream.concat(Stream.of("serve", "--port", 0), Stream.of(flags)).toArray();
    running =
        new Running(CommandRun.command(CommandRun.SCRIPT, settings, arguments), Redirect.PIPE);
    BufferedReader errors = running.process.errorReader(StandardCharsets.UTF_8);
    String line =
        errors
            .lines()
            .peek(System.err::println)
            .filter(each -> each.startsWith("Serving "))
            .findFirst()
            .orElseThrow(
                () ->
                    new InvalidInputException("The server did not start. See its message above."));
    Thread.ofVirtual().start(() -> errors.lines().forEach(System.err::println));
    address = URI.create(line.substring(line.lastIndexOf(' ') + 1));
  }

  /** Each text is one request. */
  public void ask(int clients, List<String> texts) {
    for (Load.Answer answer : Load.run(address, clients, "tokenizer", texts).answers()) {
      if (answer.status() != HttpURLConnection.HTTP_OK) {
        throw new InvalidInputException("The server answered: " + answer.body());
      }
    }
  }

  @Override
  public void close() {
    running.close();
  }
}
