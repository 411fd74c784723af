package dev.stemma.cli.internal;

import dev.stemma.cli.internal.serve.ServedModel;
import dev.stemma.cli.internal.serve.Server;
import dev.stemma.cli.internal.serve.StopSignal;
import dev.stemma.tensor.InvalidInputException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code stemma serve}. */
@Command(
    name = "serve",
    description = "Answers UDPipe's REST API, and serves a page that draws parses.",
    sortOptions = false,
    abbreviateSynopsis = true)
final class ServeCommand implements Runnable {
  private static final int LAST_PORT = 65_535;
  private static final Duration PATIENCE = Duration.ofSeconds(10);

  private final Streams streams;

  @Mixin private ModelFlags model;

  @Parameters(
      paramLabel = "DIR|NAME",
      description =
          "Further models. Each is served under its last part, and the first is the default.")
  private List<String> more = new ArrayList<>();

  @Option(
      names = "--host",
      paramLabel = "ADDRESS",
      description = "Default: 127.0.0.1, this machine only.")
  private String host = "127.0.0.1";

  @Option(
      names = "--allow-host",
      paramLabel = "NAME",
      description = "A further name to answer to, such as a proxy's. May be repeated.")
  private List<String> allowedHosts = new ArrayList<>();

  @Option(names = "--port", paramLabel = "N", description = "Default: 8001. 0 takes a free one.")
  private int port = 8001;

  @Option(
      names = "--queue",
      paramLabel = "N",
      description = "Requests held at once (default: 256).")
  private int queue = 256;

  @Mixin private DeviceFlags device;

  ServeCommand(Streams streams) {
    this.streams = streams;
  }

  @Override
  public void run() {
    checkFlags();
    try (StopSignal stop = new StopSignal()) {
      device.use(
          streams,
          opened -> {
            List<ServedModel> models = new ArrayList<>();
            try {
              model.loadEach(more, opened, models::add);
              serve(models, stop);
            } finally {
              models.forEach(served -> served.parser().close());
            }
          });
      stop.succeeded();
    }
  }

  private void checkFlags() {
    if (host.isBlank()) { // An unset shell variable would open the server to every network.
      throw new InvalidInputException("--host is empty. Give an address, such as 127.0.0.1.");
    }
    if (port < 0 || port > LAST_PORT) {
      throw new InvalidInputException("--port is " + port + ". Give a number from 0 to 65535.");
    }
    if (queue < 1) {
      throw new InvalidInputException("--queue is " + queue + ". Give 1 or more.");
    }
  }

  private void serve(List<ServedModel> models, StopSignal stop) {
    var settings = new Server.Settings(host, port, allowedHosts, queue, PATIENCE);
    try (Server server = new Server(models, settings, streams.err())) {
      String names = models.stream().map(ServedModel::name).collect(Collectors.joining(", "));
      String address = host.contains(":") && !host.startsWith("[") ? "[" + host + "]" : host;
      streams.err().println("Serving %s at http://%s:%d/".formatted(names, address, server.port()));
      stop.await();
      streams.err().println("Stopping, once the requests under way are answered.");
    }
  }
}
