package dev.stemma.parser.score;

import dev.stemma.parser.internal.io.OutputFile;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.internal.files.Disk;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * One web page with the scores, every {@link Breakdown} as a chart, the confusions, examples of
 * each, and the worst sentences with their gold and parsed trees. It has no script and needs no
 * other file.
 */
public final class Report {
  private final String html;

  private Report(List<Evaluation> systems, Html scores) {
    boolean single = systems.size() == 1;
    ErrorExamples examples = new ErrorExamples(systems);
    html =
        Html.of(
                resource("report.html"),
                new Html(resource("report.css")),
                about(systems),
                scores,
                Html.join(Stream.of(Grouping.values()).map(by -> breakdown(by, systems, examples))),
                Html.join(systems.stream().map(system -> confusions(system, single, examples))),
                examples.sections(),
                single ? "The worst sentences" : "The sentences where A and B differ most",
                new WorstSentences(systems).html())
            .markup();
  }

  /** The page of one system. */
  public static Report of(Evaluation system) {
    return new Report(List.of(system), ReportTables.scores(system.scores()));
  }

  /** The page of two systems, with the sentences on which they differ most. */
  public static Report of(Comparison comparison) {
    String method = String.join(" ", comparison.method());
    return new Report(
        comparison.systems(),
        Html.of("<p>%s</p>\n%s", method, ReportTables.comparison(comparison)));
  }

  /** Returns the page. */
  public String html() {
    return html;
  }

  /**
   * Writes the page in one step.
   *
   * @throws InvalidInputException if it cannot be written there, or would replace a file whose name
   *     does not end in {@code .html} or {@code .htm}
   */
  public void write(Path file) {
    if (Files.isRegularFile(file) && !file.toString().matches("(?is).*\\.html?")) {
      throw new InvalidInputException(
          file
              + ": this file exists and is no web page. Give the report a name that ends in .html.");
    }
    try (OutputFile out = OutputFile.open(file)) {
      out.write(html.getBytes(StandardCharsets.UTF_8));
      out.commit();
    } catch (IOException e) {
      throw Disk.cannotWrite(file, e);
    }
  }

  private static Html about(List<Evaluation> systems) {
    Evaluation first = systems.getFirst();
    Scorer.Options options = first.scorer().options();
    boolean copied =
        systems.stream()
            .anyMatch(system -> Stream.of(Metric.values()).anyMatch(system.scores()::isCopied));
    return Html.of(
        "<dt>Gold</dt><dd>%s: %s sentences, %s words</dd>\n%s\n<dt>Counting</dt><dd>%s %s%s%s</dd>",
        first.goldName(),
        first.sentences(),
        first.scores().of(Metric.WORDS).gold(),
        systems.size() == 1
            ? Html.of("<dt>System</dt><dd>%s</dd>", first.name())
            : Html.of(
                "<dt class=\"series-0\">A</dt><dd>%s</dd><dt class=\"series-1\">B</dt><dd>%s</dd>",
                first.name(), systems.getLast().name()),
        options.noPunctuation() ? "Punctuation is left out." : "Punctuation counts.",
        options.subtypes() ? "Labels' subtypes count." : "Labels' subtypes do not count.",
        options.collapse() ? " Empty nodes are collapsed." : "",
        copied
            ? " A score marked “copied” rests on columns that the parser kept from its input."
            : "");
  }

  private static Html breakdown(
      Grouping grouping, List<Evaluation> systems, ErrorExamples examples) {
    List<Breakdown> groups = systems.stream().map(system -> system.by(grouping)).toList();
    boolean copied = systems.stream().anyMatch(s -> s.scores().isCopied(grouping.metric()));
    String title =
        switch (grouping) {
          case LABEL -> "LAS by label";
          case TAG -> "LAS by the dependent's gold tag";
          case ARC_LENGTH -> "LAS by the arc's length in words";
          case SENTENCE_LENGTH -> "LAS by the sentence's length in words";
          case UPOS -> "Tagging by UPOS";
        };
    return Html.of(
        "<section><h2>%s%s</h2>\n%s</section>",
        title,
        copied ? " (copied)" : "",
        grouping == Grouping.LABEL
            ? ReportTables.labels(groups, examples)
            : ReportTables.breakdown(grouping, groups));
  }

  private static Html confusions(Evaluation system, boolean single, ErrorExamples examples) {
    return Html.of(
        "<section><h2>The commonest confusions%s</h2>\n%s</section>",
        single ? "" : " of " + system.name(), ReportTables.confusions(system, examples));
  }

  private static String resource(String name) {
    try (InputStream in = Objects.requireNonNull(Report.class.getResourceAsStream(name), name)) {
      return new String(in.readAllBytes(), StandardCharsets.UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
