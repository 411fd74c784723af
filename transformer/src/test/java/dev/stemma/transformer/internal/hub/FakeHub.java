package dev.stemma.transformer.internal.hub;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.net.ssl.SSLContext;

/** A hub on the loopback address, with one model, that notes what it is asked. */
final class FakeHub implements AutoCloseable {
  static final String NAME = "owner/tiny";
  static final String WEIGHTS = "model.safetensors";

  record Request(String method, URI address, Headers headers) {
    String file() {
      return address.getPath().substring(address.getPath().lastIndexOf('/') + 1);
    }

    String header(String name) {
      return headers.getFirst(name);
    }
  }

  final Map<String, String> files =
      new ConcurrentHashMap<>(
          Map.of("config.json", "{}", "vocab.txt", "[UNK]\n", WEIGHTS, "0123456789"));
  final List<Request> requests = new CopyOnWriteArrayList<>();
  volatile String commit = "a".repeat(40);

  private final Map<String, HttpHandler> overrides = new ConcurrentHashMap<>();
  private final HttpServer server;

  FakeHub() throws IOException {
    this(HttpServer.create());
  }

  private FakeHub(HttpServer server) throws IOException {
    this.server = server;
    server.bind(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0), 0);
    server.createContext("/", this::handle);
    server.setExecutor(Thread::startVirtualThread);
    server.start();
  }

  static FakeHub secure(SSLContext identity) throws IOException {
    HttpsServer server = HttpsServer.create();
    server.setHttpsConfigurator(new HttpsConfigurator(identity));
    return new FakeHub(server);
  }

  int port() {
    return server.getAddress().getPort();
  }

  String address() {
    return (server instanceof HttpsServer ? "https" : "http") + "://127.0.0.1:" + port();
  }

  /** Answers otherwise to a method and a file, such as "GET config.json", or to "*". */
  void on(String request, HttpHandler handler) {
    overrides.put(request, handler);
  }

  void mend() {
    overrides.clear();
  }

  List<Request> downloads() {
    return requests.stream().filter(request -> request.method().equals("GET")).toList();
  }

  private void handle(HttpExchange exchange) throws IOException {
    Request request = requestOf(exchange);
    requests.add(request);
    try (exchange) {
      HttpHandler usual = overrides.getOrDefault("*", this::serve);
      overrides.getOrDefault(request.method() + " " + request.file(), usual).handle(exchange);
    }
  }

  /** What the real hub would answer. */
  void serve(HttpExchange exchange) throws IOException {
    Request request = requestOf(exchange);
    Headers answer = exchange.getResponseHeaders();
    String text = files.get(request.file());
    if (!request
        .address()
        .getPath()
        .matches("/" + NAME + "/resolve/(main|v1|refs/pr/1|" + commit + ")/.+")) {
      exchange.sendResponseHeaders(401, -1); // The hub does not tell which names exist.
    } else if (text == null) {
      answer.set("X-Error-Code", "EntryNotFound");
      exchange.sendResponseHeaders(404, -1);
    } else if (request.method().equals("HEAD")) {
      answer.set("X-Repo-Commit", commit);
      answer.set("ETag", '"' + hash(request.file()) + '"');
      answer.set("Content-Length", Integer.toString(text.length()));
      exchange.sendResponseHeaders(200, -1);
    } else if (request.header("Range") == null) {
      send(exchange, 200, text);
    } else {
      send(
          exchange,
          206,
          text.substring(Integer.parseInt(request.header("Range").replaceAll("\\D", ""))));
    }
  }

  /** SHA-256 for the weights, and Git's SHA-1 for the small files. */
  String hash(String file) {
    boolean large = file.equals(WEIGHTS);
    String text = files.get(file);
    byte[] hashed =
        (large ? text : "blob " + text.length() + "\0" + text).getBytes(StandardCharsets.UTF_8);
    try {
      return HexFormat.of()
          .formatHex(MessageDigest.getInstance(large ? "SHA-256" : "SHA-1").digest(hashed));
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError(e);
    }
  }

  static void send(HttpExchange exchange, int status, String text) throws IOException {
    exchange.sendResponseHeaders(status, text.length());
    exchange.getResponseBody().write(text.getBytes(StandardCharsets.UTF_8));
  }

  static HttpHandler status(int status) {
    return exchange -> exchange.sendResponseHeaders(status, -1);
  }

  /** Redirects to the same path under another address. */
  static HttpHandler redirect(String address) {
    return exchange -> {
      exchange.getResponseHeaders().set("Location", address + exchange.getRequestURI().getPath());
      exchange.sendResponseHeaders(302, -1);
    };
  }

  private static Request requestOf(HttpExchange exchange) {
    return new Request(
        exchange.getRequestMethod(), exchange.getRequestURI(), exchange.getRequestHeaders());
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
