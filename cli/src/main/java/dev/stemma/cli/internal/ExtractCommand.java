package dev.stemma.cli.internal;

import dev.stemma.parser.Sentence;
import dev.stemma.parser.Span;
import dev.stemma.parser.TableWriter;
import dev.stemma.parser.TextOutput;
import dev.stemma.parser.Word;
import dev.stemma.parser.search.Phrase;
import dev.stemma.parser.search.Triple;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code stemma extract}. */
@Command(
    name = "extract",
    description = "Lists the triples or noun phrases of CoNLL-U, or of text or tables.",
    sortOptions = false,
    abbreviateSynopsis = true)
final class ExtractCommand implements Runnable {
  enum Output {
    TEXT,
    CSV
  }

  /** A row of results, and the same for a terminal. */
  private record Found(List<String> cells, String line) {}

  private static final List<String> TRIPLE_COLUMNS =
      List.of(
          "subject verb object kind negated governor subject.lemma object.lemma subject.id verb.id object.id"
              .split(" ", -1));
  private static final List<String> PHRASE_COLUMNS =
      List.of("phrase", "head", "head.id", "head.lemma", "head.deprel", "start", "end");

  private final Streams streams;

  @Parameters(
      index = "0",
      paramLabel = "WHAT",
      description = "triples (subject, verb and object) or phrases (noun phrases).")
  private What what;

  @Parameters(index = "1..*", paramLabel = "FILE", description = InputFlags.FILES)
  private List<Path> files = new ArrayList<>();

  @Option(names = "--output", paramLabel = "FORMAT", description = "text (default) or csv.")
  private @Nullable Output output;

  @Mixin private OutputFlag target;

  @Mixin private SearchInput corpus;

  enum What {
    TRIPLES,
    PHRASES
  }

  ExtractCommand(Streams streams) {
    this.streams = streams;
  }

  @Override
  public void run() {
    corpus.requireApart(files, target);
    if (Objects.requireNonNullElse(output, target.isCsv() ? Output.CSV : Output.TEXT)
        == Output.CSV) {
      tabulate();
      return;
    }
    try (TextOutput out = target.text(streams)) {
      corpus.forEach(
          streams,
          files,
          sentence ->
              find(sentence)
                  .forEach(f -> out.showLine(List.of(corpus.selection().place(), f.line))),
          out::flush);
      out.commit();
    }
  }

  private void tabulate() {
    List<String> header = new ArrayList<>(SearchInput.COLUMNS);
    header.addAll(what == What.TRIPLES ? TRIPLE_COLUMNS : PHRASE_COLUMNS);
    try (TableWriter table = target.table(streams, header)) {
      corpus.forEach(
          streams,
          files,
          sentence -> {
            for (Found found : find(sentence).toList()) {
              List<String> cells = corpus.cells(sentence);
              cells.addAll(found.cells);
              table.write(cells, corpus.selection().document().meta());
            }
          },
          table::flush);
      table.finish();
    }
  }

  private Stream<Found> find(Sentence sentence) {
    return switch (what) {
      case TRIPLES -> Triple.of(sentence).stream().map(ExtractCommand::found);
      case PHRASES -> Phrase.nounPhrases(sentence).stream().map(phrase -> found(sentence, phrase));
    };
  }

  private static Found found(Triple triple) {
    Optional<Word> subject = triple.subject().map(Phrase::head);
    Optional<Word> object = Optional.of(triple.object().head());
    return new Found(
        List.of(
            triple.subject().map(Phrase::text).orElse(""),
            lemma(triple.verb()),
            triple.object().text(),
            Choices.of(triple.kind()),
            triple.negated() ? "TRUE" : "FALSE",
            lemma(triple.governor()),
            lemma(subject),
            lemma(object),
            id(subject),
            id(triple.verb()),
            id(object)),
        triple.toString());
  }

  private static Found found(Sentence sentence, Phrase phrase) {
    Word head = phrase.head();
    return new Found(
        List.of(
            phrase.text(),
            head.form(),
            id(Optional.of(head)),
            lemma(Optional.of(head)),
            head.relation(),
            sentence.span(phrase.words().getFirst()).map(Span::start).map(n -> "" + n).orElse(""),
            sentence.span(phrase.words().getLast()).map(Span::end).map(n -> "" + n).orElse("")),
        phrase.text());
  }

  private static String lemma(Optional<Word> word) {
    return word.map(w -> w.lemma().equals("_") ? w.form() : w.lemma()).orElse("");
  }

  private static String id(Optional<Word> word) {
    return word.map(w -> Integer.toString(w.id())).orElse("");
  }
}
