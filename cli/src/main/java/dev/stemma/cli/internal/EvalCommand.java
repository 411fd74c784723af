package dev.stemma.cli.internal;

import dev.stemma.parser.score.Breakdown;
import dev.stemma.parser.score.Comparison;
import dev.stemma.parser.score.Confusions;
import dev.stemma.parser.score.Evaluation;
import dev.stemma.parser.score.Grouping;
import dev.stemma.parser.score.Report;
import dev.stemma.parser.score.Scorer;
import dev.stemma.parser.score.Scores;
import dev.stemma.tensor.InvalidInputException;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code stemma eval}. */
@Command(
    name = "eval",
    description =
        "Scores a parsed file against the gold one, as the official UD scorer does, or compares two.",
    sortOptions = false,
    abbreviateSynopsis = true)
final class EvalCommand implements Runnable {
  private final Streams streams;

  @Parameters(index = "0", paramLabel = "GOLD", description = "The right trees, in CoNLL-U.")
  private Path gold;

  @Parameters(index = "1", paramLabel = "SYSTEM", description = "A parse of the same text.")
  private Path system;

  @Parameters(
      index = "2",
      arity = "0..1",
      paramLabel = "OTHER",
      description = "A second parse, B, to compare with the first, A.")
  private @Nullable Path other;

  @Option(
      names = "--by",
      paramLabel = "GROUP",
      description =
          "Precision, recall and F1 of LAS by label, tag, arc-length or sentence-length, or of the tagger by upos.")
  private @Nullable Grouping grouping;

  @Option(names = "--confusions", description = "The labels most often given in place of others.")
  private boolean confusions;

  @Option(
      names = "--report",
      paramLabel = "FILE",
      description = "Also write a web page with charts and the worst sentences.")
  private @Nullable Path report;

  @Option(
      names = "--no-punct",
      description = "Leave words made only of punctuation out of the attachment scores.")
  private boolean noPunctuation;

  @Option(names = "--subtypes", description = "Compare whole labels: nsubj:pass is not nsubj.")
  private boolean subtypes;

  @Option(
      names = "--collapse",
      description = "Turn paths through empty nodes into edges first, as IWPT did.")
  private boolean collapse;

  @Option(names = "--json", description = "Print the unrounded figures as one line of JSON.")
  private boolean json;

  @Option(
      names = "--encoding",
      paramLabel = "NAME",
      description = "The encoding of both files (default: UTF-8).")
  private @Nullable Charset encoding;

  @Option(
      names = "--samples",
      paramLabel = "N",
      description = "Resamples in a comparison (default: 10000).")
  private int samples = Comparison.DEFAULT_SAMPLES;

  @Option(names = "--seed", paramLabel = "N", description = "Of those resamples (default: 1).")
  private long seed = 1;

  EvalCommand(Streams streams) {
    this.streams = streams;
  }

  @Override
  public void run() {
    if (confusions && (grouping != null || other != null)) {
      throw new InvalidInputException(
          "--confusions is a table of its own, for one system. Leave out --by and the second parse.");
    }
    List<Evaluation> systems =
        Evaluation.ofEach(
            gold,
            other == null ? List.of(system) : List.of(system, other),
            encoding,
            new Scorer.Options(noPunctuation, subtypes, collapse));
    (other == null ? score(systems.getFirst()) : compare(systems.getFirst(), systems.getLast()))
        .forEach(streams::printLine);
  }

  private List<String> score(Evaluation system) {
    if (report != null) {
      Report.of(system).write(report);
    }
    if (confusions) {
      Confusions pairs = system.confusions();
      return json ? List.of(pairs.json()) : pairs.table();
    }
    if (grouping != null) {
      Breakdown groups = system.by(grouping);
      return json ? List.of(groups.json()) : groups.table();
    }
    Scores scores = system.scores();
    return json ? List.of(scores.json()) : scores.table();
  }

  private List<String> compare(Evaluation a, Evaluation b) {
    if (grouping != null && report == null) {
      return beside(a.by(grouping), b.by(grouping));
    }
    Comparison comparison = Comparison.of(a, b, samples, seed);
    if (report != null) {
      Report.of(comparison).write(report);
    }
    if (grouping != null) {
      return beside(a.by(grouping), b.by(grouping));
    }
    return json ? List.of(comparison.json()) : comparison.table();
  }

  private List<String> beside(Breakdown a, Breakdown b) {
    return json ? List.of(a.jsonBeside(b)) : a.tableBeside(b);
  }
}
