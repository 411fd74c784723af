package dev.stemma.cli.internal.serve;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.stemma.cli.internal.FlagNames;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.OutOfDeviceMemoryException;
import io.javalin.Javalin;
import io.javalin.compression.CompressionStrategy;
import io.javalin.config.JavalinConfig;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import io.javalin.http.HttpStatus;
import io.javalin.util.JavalinException;
import jakarta.servlet.http.HttpServletRequest;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.ServerConnector;

/** HTTP: the routes, their limits and their errors. */
public final class Server implements AutoCloseable {
  private static final String JSON = "application/json;charset=utf-8";
  private static final String POLICY =
      "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
          + " base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

  /** A GET has its data in the address. */
  private static final int HEADER_BYTES = 64 << 10;

  /** With the usual 50, a burst of clients would stall in the kernel and not hear of the 503. */
  private static final int BACKLOG = 1_024;

  private static final Duration IDLE = Duration.ofSeconds(30);

  /**
   * Where to listen, and how much to take.
   *
   * @param places the length of the queue
   * @param patience how long a client may keep a shutdown waiting
   */
  public record Settings(
      String host, int port, List<String> allowedHosts, int places, Duration patience) {}

  private interface FormHandler {
    void answer(Form form, OutputStream out) throws IOException;
  }

  private final Jobs jobs = new Jobs();
  private final Admission admission;
  private final PrintStream err;
  private final Javalin javalin;

  /**
   * Starts to listen.
   *
   * @param models the default first; the caller closes them, after the server
   * @param err hears of failures that are no client's fault
   */
  public Server(List<ServedModel> models, Settings settings, PrintStream err) {
    this.admission = new Admission(settings.places, settings.patience);
    this.err = err;
    this.javalin =
        Javalin.create(
            config -> {
              listen(config, settings.host, settings.port);
              configure(config, models, new OriginGuard(settings.host, settings.allowedHosts));
            });
    try {
      javalin.start();
    } catch (JavalinException e) {
      throw new InvalidInputException(
          "Cannot listen on %s, port %d: %s. Choose another --host or --port."
              .formatted(settings.host, settings.port, firstCause(e)),
          e);
    }
  }

  public int port() {
    return javalin.port();
  }

  /** Refuses new requests, answers those that it has taken, and then stops. */
  @Override
  public void close() {
    try {
      admission.drain();
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    } finally {
      javalin.stop();
    }
  }

  private static void listen(JavalinConfig config, String host, int port) {
    config.jetty.addConnector(
        (jetty, http) -> {
          http.setRequestHeaderSize(HEADER_BYTES);
          ServerConnector connector = new ServerConnector(jetty, new HttpConnectionFactory(http));
          connector.setHost(host);
          connector.setPort(port);
          connector.setAcceptQueueSize(BACKLOG);
          connector.setIdleTimeout(IDLE.toMillis());
          return connector;
        });
  }

  private void configure(JavalinConfig config, List<ServedModel> models, OriginGuard guard) {
    config.startup.showJavalinBanner = false;
    config.startup.showOldJavalinVersionWarning = false;
    config.startup.startupWatcherEnabled = false;
    config.concurrency.useVirtualThreads = true;
    config.http.prefer405over404 = true;
    config.http.compressionStrategy = CompressionStrategy.NONE;

    config.routes.before(
        context ->
            context
                .header("Content-Security-Policy", POLICY)
                .header("X-Content-Type-Options", "nosniff"));
    config.routes.before(guard::check);
    config.routes.exception(Refusal.class, Server::refuse);

    Udpipe udpipe = new Udpipe(models, jobs);
    String listing = udpipe.listModels().toPrettyString() + "\n";
    Handler list = context -> context.contentType(JSON).result(listing);
    Handler process = queued(udpipe::process);
    config.routes.get("/models", list);
    config.routes.post("/models", list);
    config.routes.get("/process", process);
    config.routes.post("/process", process);
    config.routes.get("/health", this::health);

    Page page = new Page(models, jobs);
    config.routes.post(
        "/draw",
        queued(
            (form, out) -> out.write(page.draw(form).toString().getBytes(StandardCharsets.UTF_8))));
    config.routes.post(
        "/search",
        queued(
            (form, out) ->
                out.write(Page.search(form).toString().getBytes(StandardCharsets.UTF_8))));
    for (Page.Asset asset : Page.ASSETS) {
      byte[] content = asset.read();
      config.routes.get(asset.path(), context -> context.contentType(asset.type()).result(content));
    }
  }

  private void health(Context context) {
    admission.requireOpen();
    ObjectNode json =
        JsonNodeFactory.instance
            .objectNode()
            .put("status", "ok")
            .put("queued", admission.taken())
            .put("batches", jobs.started());
    context.contentType(JSON).result(json + "\n");
  }

  /** The request keeps its place until its last byte is sent, so that a drain waits for that. */
  private Handler queued(FormHandler handler) {
    return context -> {
      HttpServletRequest request = context.req();
      Body.requireFitting(request.getContentLengthLong());
      try (Admission.Ticket ticket = admission.enter(Connection.of(request))) {
        try {
          Form form =
              new Form(
                  request.getQueryString(), request.getContentType(), Body.read(request, ticket));
          OutputStream out = timed(context.contentType(JSON).res().getOutputStream(), ticket);
          handler.answer(form, out);
          out.close();
        } catch (IOException | RuntimeException e) {
          Refusal refusal = refusalFor(e);
          ticket.await(() -> refuse(refusal, context));
        }
      }
    };
  }

  private static OutputStream timed(OutputStream client, Admission.Ticket ticket) {
    return new FilterOutputStream(client) {
      @Override
      public void write(byte[] bytes, int offset, int length) throws IOException {
        ticket.await(() -> client.write(bytes, offset, length));
      }

      @Override
      public void close() throws IOException {
        ticket.await(client::close);
      }
    };
  }

  private Refusal refusalFor(Exception failure) {
    return switch (failure) {
      case Refusal refusal -> refusal;
      case InvalidInputException _, OutOfDeviceMemoryException _ ->
          new Refusal(FlagNames.in(String.valueOf(failure.getMessage())));
      case IOException _, UncheckedIOException _, CancellationException _ ->
          new Refusal("The request broke off or stalled. Send it again.");
      default -> {
        err.println("stemma: an unexpected failure. Please report it with what follows.");
        failure.printStackTrace(err);
        yield new Refusal(HttpStatus.INTERNAL_SERVER_ERROR, "The server failed. See its log.");
      }
    };
  }

  private static void refuse(Refusal refusal, Context context) {
    try {
      if (context.res().isCommitted()) {
        context
            .res()
            .sendError(-1); // Jetty cuts the connection, so half an answer is not taken for all.
        return;
      }
      Body.discard(context.req());
      context.res().resetBuffer();
      if (refusal.status() == HttpStatus.SERVICE_UNAVAILABLE) {
        context.header("Retry-After", "1");
      }
      context.status(refusal.status()).contentType("text/plain;charset=utf-8");
      try (OutputStream out = context.res().getOutputStream()) {
        out.write((refusal.getMessage() + "\n").getBytes(StandardCharsets.UTF_8));
      }
    } catch (IOException _) {
      // The client has gone.
    }
  }

  private static String firstCause(Throwable failure) {
    Throwable cause = failure.getCause();
    return cause == null
        ? Objects.requireNonNullElse(failure.getMessage(), "there is no such address")
        : firstCause(cause);
  }
}
