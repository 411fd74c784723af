package dev.stemma.cli.internal;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Headless Chromium, driven over the WebDriver protocol. It can resolve no host's name. */
final class Browser implements AutoCloseable {
  static final String TAB = "\uE004";
  static final String ENTER = "\uE007";
  static final String ESCAPE = "\uE00C";
  static final String RIGHT = "\uE014";
  static final String DOWN = "\uE015";
  static final String CONTROL = "\uE009";

  private final Process driver;
  private final String session;

  Browser(Path downloads) throws IOException {
    driver =
        new ProcessBuilder("chromedriver", "--port=0")
            .redirectError(ProcessBuilder.Redirect.DISCARD)
            .start();
    try {
      String started =
          driver
              .inputReader()
              .lines()
              .filter(line -> line.contains("started successfully"))
              .findFirst()
              .orElseThrow();
      String sessions = "http://127.0.0.1:" + started.replaceAll("\\D", "") + "/session";
      List<String> flags =
          List.of(
              "--headless",
              "--no-sandbox",
              "--disable-gpu",
              "--disable-dev-shm-usage",
              "--no-proxy-server",
              "--disable-component-update",
              "--window-size=1200,1000",
              "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
      Map<String, Object> wanted =
          Map.of(
              "goog:chromeOptions",
                  Map.of(
                      "args",
                      flags,
                      "prefs",
                      Map.of("download.default_directory", downloads.toString())),
              "goog:loggingPrefs", Map.of("browser", "ALL"));
      session =
          sessions
              + "/"
              + post(sessions, Map.of("capabilities", Map.of("alwaysMatch", wanted)))
                  .get("sessionId")
                  .asText();
    } catch (RuntimeException | AssertionError e) {
      driver.destroy();
      throw e;
    }
  }

  void open(URI page) {
    post(session + "/url", Map.of("url", page.toString()));
  }

  JsonNode run(String script, Object... arguments) {
    return post(session + "/execute/sync", Map.of("script", script, "args", List.of(arguments)));
  }

  int count(String selector) {
    return run("return document.querySelectorAll(arguments[0]).length", selector).asInt();
  }

  /** Of the first element that matches, or "" if that is not displayed. */
  String text(String selector) {
    String script =
        "const e = document.querySelector(arguments[0]); return e.checkVisibility({visibilityProperty: true}) ? e.textContent : ''";
    return run(script, selector).asText();
  }

  /** Of all the elements that match. */
  List<String> texts(String selector) {
    String script = "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)";
    return run(script, selector).valueStream().map(JsonNode::asText).toList();
  }

  /** How many pixels of an element can be seen only by scrolling sideways. */
  int overflow(String selector) {
    String script =
        "const e = document.querySelector(arguments[0]); return e.scrollWidth - e.clientWidth";
    return run(script, selector).asInt();
  }

  void resize(int width) {
    var screen = Map.of("width", width, "height", 800, "deviceScaleFactor", 1, "mobile", false);
    post(
        session + "/goog/cdp/execute",
        Map.of("cmd", "Emulation.setDeviceMetricsOverride", "params", screen));
  }

  void hover(String selector) {
    point(selector, List.of());
  }

  void click(String selector) {
    point(selector, List.of("pointerDown", "pointerUp"));
  }

  private void point(String selector, List<String> presses) {
    String script =
        "const e = document.querySelector(arguments[0]); e.scrollIntoView({block: 'center'}); return e";
    Map<String, Object> move =
        Map.of("type", "pointerMove", "origin", run(script, selector), "x", 0, "y", 0);
    var actions =
        Stream.concat(
            Stream.of(move), presses.stream().map(type -> Map.of("type", type, "button", 0)));
    post(
        session + "/actions",
        Map.of(
            "actions",
            List.of(Map.of("type", "pointer", "id", "mouse", "actions", actions.toList()))));
  }

  /** Holds the keys down together, and lets them go. */
  void press(String... keys) {
    List<Map<String, String>> actions =
        Stream.of("keyDown", "keyUp")
            .flatMap(type -> Stream.of(keys).map(key -> Map.of("type", type, "value", key)))
            .toList();
    post(
        session + "/actions",
        Map.of("actions", List.of(Map.of("type", "key", "id", "keys", "actions", actions))));
  }

  /** The console's messages since the last call: errors, and whatever the policy has blocked. */
  List<String> console() {
    return post(session + "/se/log", Map.of("type", "browser")).findValuesAsText("message");
  }

  void screenshot(Path file) throws IOException {
    String png =
        ServerFixture.json(ServerFixture.get(URI.create(session + "/screenshot")))
            .get("value")
            .asText();
    Files.createDirectories(file.getParent());
    Files.write(file, Base64.getDecoder().decode(png));
  }

  @Override
  public void close() {
    try {
      ServerFixture.send(HttpRequest.newBuilder(URI.create(session)).DELETE());
    } finally {
      driver.destroy();
    }
  }

  private static JsonNode post(String uri, Object body) {
    String json = ServerFixture.JSON.valueToTree(body).toString();
    return ServerFixture.json(
            ServerFixture.send(
                HttpRequest.newBuilder(URI.create(uri))
                    .POST(HttpRequest.BodyPublishers.ofString(json))))
        .get("value");
  }
}
