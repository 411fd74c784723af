package dev.stemma.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The server as its users meet it. This needs chromium, chromedriver, and Python with pip. */
@Tag("external")
class ServeClientsTest extends ServerFixture {
  private static final String HOSTILE =
      "<script>window.hit=1</script> <img src=x onerror=window.hit=1> </text></svg> \"'&amp; ]]> \u202E\u001B 😀";
  private static final Path SCREENSHOTS = Path.of("target", "screenshots");

  @Test
  void thePageWorksByKeyboardAndKeepsTextAsText() throws Exception {
    try (Browser browser = new Browser(temp)) {
      browser.open(address);
      await(() -> count(browser, "#model option") == 2);

      parse(browser, "we cannot go.\n\na cat ran.");
      browser.screenshot(SCREENSHOTS.resolve("page.png"));
      assertThat(text(browser, "#status")).startsWith("2 sentences");
      assertThat(count(browser, "figure:has(.basic):has(.enhanced)")).isEqualTo(2);
      assertThat(count(browser, "figure .doubtful")).isPositive();

      parse(browser, HOSTILE);
      browser.screenshot(SCREENSHOTS.resolve("hostile.png"));
      assertThat(text(browser, "#figures")).contains("script", "onerror", "<U+202E>");
      assertThat(count(browser, "#result :is(script, img)")).isZero();
      assertThat(browser.run("return window.hit").isNull()).isTrue();
      assertThat(text(browser, "#conllu")).isEqualTo(parsed(HOSTILE, "--scores"));

      Stream.generate(() -> Browser.TAB).limit(3).forEach(browser::press); // Parse, Model, Input
      assertThat(saveNext(browser, "parse.svg"))
          .isEqualTo(parsed(HOSTILE, "--scores", "--output", "svg"));
      assertThat(saveNext(browser, "parse.conllu")).isEqualTo(parsed(HOSTILE, "--scores"));
      assertThat(browser.console()).isEmpty();

      parse(browser, "1\tcat\t_\t_\t_\t_\t<img src=x>\t_\t_\t_");
      browser.screenshot(SCREENSHOTS.resolve("error.png"));
      assertThat(text(browser, "#error")).contains("data:1:", "<img src=x>");
      assertThat(count(browser, "#error *, #result:not([hidden])")).isZero();
    }
  }

  @Test
  void udapisClientOfUdpipeWorksUnchanged() throws Exception {
    String text = "we cannot go. a cat ran.";
    String server = address.toString().replaceFirst("/$", "");
    ProcessBuilder builder =
        new ProcessBuilder("../bench/peers/udpipe-client", server, text)
            .redirectError(ProcessBuilder.Redirect.INHERIT);
    builder.environment().put("no_proxy", address.getHost());
    Process process = builder.start();
    JsonNode got = JSON.readTree(process.getInputStream().readAllBytes());
    assertThat(process.waitFor()).isZero();

    assertThat(got.get("models")).hasToString("[\"tiny-all\",\"model\"]");
    assertThat(got.get("multipart").asText()).isEqualTo(parsed(text));
    assertThat(got.get("sentences")).hasToString("[\"we cannot go.\",\"a cat ran.\"]");
    assertThat(got.get("from_text")).isEqualTo(arcs(parsed(text)));
    assertThat(got.get("from_words")).isEqualTo(arcs(parsed(text, "--input", "tokens")));
  }

  /** The form, tag, head and relation of each word. */
  private static JsonNode arcs(String conllu) {
    return JSON.valueToTree(
        conllu
            .lines()
            .filter(line -> line.matches("\\d+\t.*"))
            .map(line -> line.split("\t", -1))
            .map(columns -> String.join(" ", columns[1], columns[3], columns[6], columns[7]))
            .toList());
  }

  private static void parse(Browser browser, String text) throws InterruptedException {
    browser.run(
        "const box = document.getElementById('text'); box.value = arguments[0]; box.focus()", text);
    browser.press(Browser.CONTROL, Browser.ENTER);
    await(() -> !text(browser, "#status").startsWith("Parsing"));
  }

  private String saveNext(Browser browser, String name) throws Exception {
    browser.press(Browser.TAB);
    browser.press(Browser.ENTER);
    await(() -> temp.resolve(name).toFile().length() > 0);
    return Files.readString(temp.resolve(name));
  }

  private static int count(Browser browser, String selector) {
    return browser.run("return document.querySelectorAll(arguments[0]).length", selector).asInt();
  }

  private static String text(Browser browser, String selector) {
    return browser
        .run("return document.querySelector(arguments[0]).textContent", selector)
        .asText();
  }
}
