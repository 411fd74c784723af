package dev.stemma.cli.internal;

import dev.stemma.parser.score.Scorer;
import dev.stemma.parser.score.Scores;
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
    description = "Scores a parsed file against the gold one, as the official UD scorer does.")
final class EvalCommand implements Runnable {
  private final Streams streams;

  @Parameters(index = "0", paramLabel = "GOLD", description = "The right trees, in CoNLL-U.")
  private Path gold;

  @Parameters(index = "1", paramLabel = "SYSTEM", description = "A parse of the same text.")
  private Path system;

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

  @Option(names = "--json", description = "Print each metric's unrounded F1 as one JSON object.")
  private boolean json;

  @Option(
      names = "--encoding",
      paramLabel = "NAME",
      description = "The encoding of both files (default: UTF-8).")
  private @Nullable Charset encoding;

  EvalCommand(Streams streams) {
    this.streams = streams;
  }

  @Override
  public void run() {
    Scores scores =
        Scorer.score(gold, system, encoding, new Scorer.Options(noPunctuation, subtypes, collapse));

    (json ? List.of(scores.json()) : scores.table()).forEach(streams::printLine);
  }
}
