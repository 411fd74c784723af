package dev.stemma.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stemma.parser.Input;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.Word;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The server's page and the report of {@code eval}, in Chromium. This needs chromedriver. */
@Tag("external")
class PageTest extends ServerFixture {
  private static final int DESKTOP = 1200;
  private static final int PHONE = 390;
  private static final Path SCREENSHOTS = Path.of("target", "screenshots");
  private static final String HOSTILE =
      "<script>window.hit=1</script> <img src=x onerror=window.hit=1> </text></svg> \"'&amp; ]]> \u202E\u001B 😀";
  private static final String MARKUP = "<script>window.hit=1</script><img/src=x>";
  private static final String GOLD =
      """
      1 She she PRON _ Case=Nom|Number=Sing 2 nsubj 2:nsubj|4:nsubj:xsubj _
      2 wants want VERB _ _ 0 root 0:root _
      3 to to PART _ _ 4 mark 4:mark _
      4 leave leave VERB _ _ 2 xcomp 2:xcomp _

      """
          .replace(' ', '\t');

  @TempDir static Path downloads;
  private static Browser browser;

  @BeforeAll
  static void launch() throws IOException {
    browser = new Browser(downloads);
  }

  @AfterAll
  static void quit() {
    browser.close();
  }

  @BeforeEach
  void open() throws InterruptedException {
    browser.resize(DESKTOP);
    browser.open(address);
    await(() -> browser.count("#model option") == 2);
    browser.hover("h1");
    browser.console();
  }

  @Test
  void worksByKeyboardAndKeepsTextAsText() throws Exception {
    parse("we cannot go.\n\na cat ran.");
    assertThat(browser.text("#status")).startsWith("2 sentences");
    assertThat(browser.count("figure:has(.basic):has(.enhanced)")).isEqualTo(2);
    assertThat(browser.count("figure .doubtful")).isPositive();
    assertThat(browser.text("#origin")).isEmpty();

    parse(HOSTILE);
    assertThat(browser.text("#figures")).contains("script", "onerror", "<U+202E>");
    assertThat(browser.texts("#conllu")).containsExactly(parsed(HOSTILE, "--scores"));
    tab(6); // Parse, the two menus and the search
    assertThat(saveNext("parse.svg"))
        .contains(">Tree, above<")
        .isEqualTo(parsed(HOSTILE, "--scores", "--output", "svg"));
    assertThat(saveNext("parse.conllu")).isEqualTo(parsed(HOSTILE, "--scores"));
    assertNoMarkupRan();

    parse(markupEverywhere(MARKUP));
    browser.hover(".form");
    assertThat(browser.texts("#card .term")).hasSize(4).containsOnly(MARKUP);
    assertNoMarkupRan();
  }

  @Test
  void pastedTreesAreShownUntilTheyAreParsedAnew() throws Exception {
    parse(GOLD);
    browser.screenshot(SCREENSHOTS.resolve("pasted.png"));
    assertThat(browser.text("#origin")).contains("your own trees", "Parse anew");
    assertThat(browser.texts(".basic text"))
        .containsExactlyInAnyOrder("nsubj", "root", "mark", "xcomp");
    assertThat(browser.texts("#conllu")).containsExactly(GOLD);

    browser.click("#switch");
    await(() -> browser.text("#origin").contains("the model's trees"));
    assertThat(browser.texts("#conllu")).containsExactly(parsed(GOLD, "--scores"));

    browser.click("#switch");
    await(() -> browser.text("#origin").contains("your own trees"));
    assertThat(browser.texts("#conllu")).containsExactly(GOLD);
  }

  @Test
  void searchMarksItsMatchesAndShowsWhereAPatternIsBad() throws Exception {
    parse(GOLD + markupEverywhere("root"));
    search("{}=verb >nsubj {}");
    browser.screenshot(SCREENSHOTS.resolve("search.png"));
    assertThat(browser.text("#status")).isEqualTo("1 match, in 1 of 2 sentences.");
    assertThat(browser.texts(".sentence .match")).containsExactly("She", "wants");
    assertThat(browser.count("figure")).isOne();

    search("{} >/nsubj.*/ <b>");
    assertThat(browser.text("#pattern-error")).contains("{} >/nsubj.*/ <b>\n                ^");
    assertThat(browser.count("rect.match")).isEqualTo(2);

    browser.click("#enhanced");
    search("{} >/nsubj.*/ {}");
    assertThat(browser.text("#status")).startsWith("2 matches");
    search("");
    assertThat(browser.count("figure:not(:has(.match))")).isEqualTo(2);
  }

  @ParameterizedTest
  @CsvSource({
    "'0\troot', '4\troot', 4, a cycle",
    "'4\tmark', '0\tmark', 5, both roots",
    "'4\tmark', '9\tmark', 5, HEAD is 9"
  })
  void headsThatMakeNoTreeAreNamedByTheirLine(String good, String bad, int line, String cause)
      throws Exception {
    parse("My trees\n```\n" + GOLD.replace(good, bad) + "```\n");
    browser.screenshot(SCREENSHOTS.resolve("fault.png"));
    assertThat(browser.text(".warning")).contains("Sentence 1 is no tree. Line " + line, cause);
    browser.click(".warning button");
    String selection =
        "const t = document.getElementById('text'); return t.value.slice(t.selectionStart, t.selectionEnd)";
    assertThat(browser.run(selection).asText()).contains(bad);
  }

  @Test
  void copiedConlluIsStillConllu() throws Exception {
    String names = "ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC\n".replace(' ', '\t');
    for (String text :
        List.of(
            GOLD.indent(4), "```conllu\n" + GOLD + "```\nThanks!", "Title\n\n" + names + GOLD)) {
      parse(text);
      assertThat(browser.texts("#conllu")).containsExactly(GOLD);
    }
    assertThat(browser.text(".note")).endsWith("lines 1, 3.");
    parse("Title\n" + GOLD.replace("\tto\tto", "\tto"));
    assertThat(browser.text("#error")).startsWith("Line 4 of your text");
  }

  @Test
  void tagsAreNotReplacedInSilenceAndLanguagesAreNamed() throws Exception {
    String word = "1\tcat\t_\tSYM\t_\t_\t_\t_\t_\t_\n\n";
    parse("# lang = de\n" + word + "# lang = und\n" + word);
    assertThat(browser.text("#origin")).contains("the model's tags", "Show my tags");
    browser.click("#switch");
    await(() -> browser.text("#origin").contains("your own tags"));
    browser.screenshot(SCREENSHOTS.resolve("languages.png"));
    assertThat(browser.texts(".tag")).containsExactly("SYM", "SYM");
    assertThat(browser.texts(".language")).containsExactly("German", "Unknown language");
    assertThat(browser.text(".warning")).contains("has not learned");
  }

  @Test
  void aFailureACancellationOrAReloadLosesNothing() throws Exception {
    parse(GOLD);
    parse("1\ta\t_\n");
    assertThat(browser.text("#status")).contains("the earlier one");
    assertThat(browser.text("#figures")).contains("wants");

    browser.run(
        "window.fetch = (_, { signal }) => new Promise((_, fail) => signal.onabort = () => fail(signal.reason))");
    browser.click("#parse");
    browser.click("#cancel");
    await(() -> browser.text("#cancel").isEmpty());
    assertThat(browser.text("#status")).startsWith("Cancelled.");
    assertThat(browser.text("#figures")).contains("wants");

    browser.open(address);
    assertThat(browser.run("return document.getElementById('text').value").asText())
        .isEqualTo("1\ta\t_\n");
  }

  @Test
  void aBadLineIsShownUnderTheNamesOfItsColumns() throws Exception {
    String bad = "3\t<img src=x>\tto\tPART\t_\t4\tmark\t4:mark\t_";
    browser.resize(PHONE);
    parse(GOLD.replaceFirst("3\tto.*", bad));
    browser.screenshot(SCREENSHOTS.resolve("error.png"));

    assertThat(browser.text("#error"))
        .startsWith("Line 3 of your text")
        .contains("found 9")
        .doesNotContain("data:");
    assertThat(String.join("\t", browser.texts("#error .cell:not(.lacking) bdi"))).isEqualTo(bad);
    assertThat(browser.text("#error .lacking")).isEqualTo("MISC");
    String selection =
        "const t = document.getElementById('text'); return t.value.slice(t.selectionStart, t.selectionEnd)";
    assertThat(browser.run(selection).asText()).isEqualTo(bad);
    assertThat(browser.count("#error img, #result:not([hidden])")).isZero();
    assertThat(browser.overflow("html")).isZero();
  }

  @Test
  void labelsTagsAndTheGraphAreExplainedOnHoverAndOnFocus() throws Exception {
    parse(GOLD);
    browser.hover("g.added text");
    browser.screenshot(SCREENSHOTS.resolve("card.png"));
    assertThat(browser.text("#card"))
        .contains("nsubj:xsubj of leave", "understood subject", "lemma she", "Sing: singular");
    browser.hover(".tag[data-id='3']");
    assertThat(browser.text("#card")).startsWith("PART A particle");
    browser.hover("h1");
    assertThat(browser.text("#card")).isEmpty();

    tab(12); // Parse, the menus, Parse anew, the search, the two links, and the legend's third line
    assertThat(browser.text("#card")).startsWith("The enhanced graph repeats the tree");
    tab(5); // The legend's last line, three buttons, and the first word
    assertThat(browser.text("#card")).contains("lemma she", "A pronoun", "understood subject");
    Stream.of(Browser.RIGHT, Browser.RIGHT, Browser.DOWN).forEach(browser::press);
    assertThat(browser.text("#card")).startsWith("PART A particle");
    assertThat(browser.text("[aria-describedby=card]")).isEqualTo("PART");
    browser.press(Browser.ESCAPE);
    assertThat(browser.text("#card")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {DESKTOP, PHONE})
  void sixtyWordsFitZoomAndShowOneWordsArcs(int width) throws Exception {
    browser.resize(width);
    parse(
        IntStream.rangeClosed(1, 60)
            .mapToObj(id -> "%d\tword%d\t_\tNOUN\t_\t_\t%d\tdep\t_\t_\n".formatted(id, id, id / 2))
            .collect(Collectors.joining()));
    assertThat(browser.overflow("html")).isZero();
    assertThat(
            browser
                .run("return document.querySelector('.form').getBoundingClientRect().height")
                .asInt())
        .as("it opens legibly")
        .isGreaterThan(10);
    assertThat(browser.text(".wide")).contains("wider than the window");

    browser.click(".fit");
    assertThat(browser.overflow(".viewport")).isZero();
    assertThat(browser.text(".wide")).isEmpty();
    browser.click(".zoom-in");
    assertThat(browser.overflow(".viewport")).isPositive();

    browser.click(".sentence [data-id='20']");
    browser.screenshot(SCREENSHOTS.resolve("long-" + width + ".png"));
    assertThat(browser.count("g.picked")).isEqualTo(3);
    assertThat(browser.texts(".form.picked"))
        .containsExactly("word10", "word20", "word40", "word41");
    String place =
        "const box = document.activeElement.getBoundingClientRect(); return box.left > 0 && box.right < innerWidth && box.height > 12";
    assertThat(browser.run(place).asBoolean()).as("the word is in view and legible").isTrue();
    String covered =
        """
        const card = document.getElementById('card').getBoundingClientRect();
        return [...document.querySelectorAll('svg .picked')].map((part) => part.getBoundingClientRect())
          .filter((b) => b.left < card.right && card.left < b.right && b.top < card.bottom && card.top < b.bottom).length""";
    assertThat(browser.text("#card")).contains("word20");
    assertThat(browser.run(covered).asInt()).as("arcs under the card").isZero();
    assertThat(browser.overflow("html")).isZero();
  }

  @Test
  void theGlossaryExplainsEveryLabelTagAndFeatureOfEnglish() {
    String data = Objects.requireNonNullElse(System.getenv("STEMMA_DATA"), "../../shared/data");
    List<Word> words;
    try (Stream<Sentence> sentences =
        Input.of(Path.of(data, "en_ewt_2.16/en_ewt-ud-train.conllu")).sentences()) {
      words = sentences.flatMap(sentence -> sentence.words().stream()).toList();
    }
    String unexplained =
        """
        const [labels, arcs, tags, features] = arguments;
        return import("./glossary.js").then(({ relation, tag, feature }) => [
          ...labels.filter((label) => /not one of|treebank's own/.test(relation(label))),
          ...arcs.filter((label) => /not one of|treebank's own/.test(relation(label, true))),
          ...tags.filter((upos) => /not one of/.test(tag(upos))),
          ...features.filter((item) => !feature(item))]);
        """;
    assertThat(
            browser.run(
                unexplained,
                items(words.stream().map(Word::relation)),
                items(
                    words.stream()
                        .map(word -> word.dependencies().replaceAll("(^|\\|)[\\d.]+:", "$1"))),
                items(words.stream().map(Word::upos)),
                items(Stream.concat(words.stream().map(Word::features), Stream.of("Made=Up")))))
        .hasToString("[\"Made=Up\"]");
  }

  @Test
  void theReportMarksTheDifferencesFitsAPhoneAndKeepsTextAsText() throws Exception {
    Path gold = file("<img src=x>.conllu", GOLD + markupEverywhere(MARKUP));
    Path system =
        file("system.conllu", GOLD.replace("4\tmark", "2\tcase") + markupEverywhere("other"));
    Path report = temp.resolve("report.html");
    run("eval", gold, system, "--report", report).succeeded();
    browser.resize(PHONE);
    browser.open(report.toUri());
    browser.screenshot(SCREENSHOTS.resolve("report.png"));

    assertThat(browser.texts("article g.missed text")).containsExactly("mark", MARKUP);
    assertThat(browser.texts("article g.wrong text")).containsExactly("case", "other");
    assertThat(browser.texts("h3")).containsExactly("Sentence 1", MARKUP);
    assertThat(browser.texts("section th")).contains("nsubj", "mark → case", MARKUP);
    String bar =
        "const bar = document.querySelectorAll('.bar i')[9]; return bar.offsetWidth / bar.parentNode.offsetWidth";
    assertThat(browser.run(bar).asDouble()).as("the bar of LAS, which is 60").isBetween(0.58, 0.62);
    assertThat(browser.overflow("html")).isZero();
    assertThat(browser.overflow("article:last-of-type figure")).isPositive();
    browser.click("#fit");
    assertThat(browser.overflow("article:last-of-type figure")).isZero();
    assertThat(browser.count("aside:target")).isZero();
    String confusion =
        "[...document.querySelectorAll('th a')].find((a) => a.text === 'mark → case')";
    browser.run(confusion + ".click()");
    browser.screenshot(SCREENSHOTS.resolve("examples.png"));
    assertThat(browser.text("aside:target")).contains("mark of leave (+1), but case of wants (-1)");
    String inView =
        "const b = document.querySelector(':target g.wrong').getBoundingClientRect(); return b.top > 0 && b.bottom < innerHeight && b.left > 0 && b.right < innerWidth";
    assertThat(browser.run(inView).asBoolean()).isTrue();
    assertThat(browser.run("return performance.getEntriesByType('resource').length").asInt())
        .isZero();
    assertNoMarkupRan();
  }

  /** One word with markup in every other column. */
  private static String markupEverywhere(String label) {
    return "# sent_id = ~\n1\t~\t~\t~\t~\t~\t0\t%s\t_\t~\n\n".formatted(label).replace("~", MARKUP);
  }

  private static void assertNoMarkupRan() {
    assertThat(browser.count("body script, img:not(header img)")).isZero();
    assertThat(browser.run("return window.hit").isNull()).isTrue();
    assertThat(browser.console()).isEmpty();
  }

  private static List<String> items(Stream<String> columns) {
    return columns
        .distinct()
        .flatMap(column -> Stream.of(column.split("\\|")))
        .distinct()
        .filter(item -> !item.equals("_"))
        .toList();
  }

  private static void parse(String text) throws InterruptedException {
    browser.run(
        "const box = document.getElementById('text'); box.value = arguments[0]; box.focus()", text);
    browser.press(Browser.CONTROL, Browser.ENTER);
    await(() -> !browser.text("#status").startsWith("Parsing"));
  }

  private static void search(String pattern) throws InterruptedException {
    browser.run(
        "const box = document.getElementById('pattern'); box.value = arguments[0]; box.focus()",
        pattern);
    browser.press(Browser.ENTER);
    await(() -> !browser.text("#status").startsWith("Searching"));
  }

  private static void tab(int times) {
    Stream.generate(() -> Browser.TAB).limit(times).forEach(browser::press);
  }

  private static String saveNext(String name) throws Exception {
    tab(1);
    browser.press(Browser.ENTER);
    await(() -> downloads.resolve(name).toFile().length() > 0);
    return Files.readString(downloads.resolve(name));
  }
}
