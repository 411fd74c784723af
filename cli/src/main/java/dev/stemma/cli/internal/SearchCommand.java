package dev.stemma.cli.internal;

import dev.stemma.parser.OutputFormat;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.SentenceWriter;
import dev.stemma.parser.TableRow;
import dev.stemma.parser.TableWriter;
import dev.stemma.parser.TextOutput;
import dev.stemma.parser.search.Match;
import dev.stemma.parser.search.SearchPattern;
import dev.stemma.tensor.InvalidInputException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code stemma search}. */
@Command(
    name = "search",
    description = "Finds a Semgrex pattern in CoNLL-U, or in text or tables as it parses them.",
    sortOptions = false,
    abbreviateSynopsis = true)
final class SearchCommand implements Runnable {
  enum Output {
    TEXT,
    CSV,
    CONLLU,
    JSON,
    TREE,
    SVG
  }

  private static final String META = "meta::";

  private final Streams streams;

  @Parameters(
      index = "0",
      paramLabel = "PATTERN",
      description = "Such as '{upos:VERB}=verb >nsubj:pass {}=what'.")
  private String written;

  @Parameters(index = "1..*", paramLabel = "FILE", description = InputFlags.FILES)
  private List<Path> files = new ArrayList<>();

  @Option(names = "--enhanced", description = "Search the enhanced graph, and not the tree.")
  private boolean enhanced;

  @Option(
      names = "--output",
      paramLabel = "FORMAT",
      description =
          "text (default, a match a line), csv (a match a row), or the sentences with their matches marked: conllu, json, tree or svg.")
  private @Nullable Output output;

  @Option(
      names = "--count",
      paramLabel = "KEY",
      split = ",",
      description = "Count the matches by such keys as verb.lemma, lang or meta::stars.")
  private List<String> counted = new ArrayList<>();

  @Option(
      names = "--columns",
      paramLabel = "KEY",
      split = ",",
      description = "The keys for csv (default: each name's form, id, lemma and phrase).")
  private List<String> columns = new ArrayList<>();

  @Mixin private OutputFlag target;

  @Mixin private SearchInput corpus;

  private final Set<String> unseen = new LinkedHashSet<>();
  private long matches;

  SearchCommand(Streams streams) {
    this.streams = streams;
  }

  @Override
  public void run() {
    SearchPattern pattern =
        enhanced ? SearchPattern.compileEnhanced(written) : SearchPattern.compile(written);
    corpus.requireApart(files, target);
    boolean isTable = target.isCsv() || !columns.isEmpty();
    Output format = Objects.requireNonNullElse(output, isTable ? Output.CSV : Output.TEXT);
    if (!columns.isEmpty() && (format != Output.CSV || !counted.isEmpty())) {
      throw new InvalidInputException("--columns is for --output csv, without --count.");
    }
    if (!counted.isEmpty()) {
      count(pattern, format);
    } else if (format == Output.TEXT) {
      list(pattern);
    } else if (format == Output.CSV) {
      tabulate(pattern);
    } else {
      mark(pattern, OutputFormat.valueOf(format.name()));
    }
    if (matches == 0) {
      streams.err().println("No match.");
    } else if (!unseen.isEmpty()) {
      streams
          .err()
          .println("No match's document has the column " + String.join(" or ", unseen) + ".");
    }
  }

  private void list(SearchPattern pattern) {
    try (TextOutput out = target.text(streams)) {
      search(
          pattern,
          (_, found) ->
              found.forEach(m -> out.showLine(List.of(corpus.selection().place(), m.toString()))),
          out::flush);
      out.commit();
    }
  }

  private void tabulate(SearchPattern pattern) {
    List<String> keys = columns.isEmpty() ? defaultColumns(pattern) : columns;
    Function<Match, List<String>> values = values(pattern, keys);
    List<String> header = Stream.concat(SearchInput.COLUMNS.stream(), keys.stream()).toList();
    try (TableWriter table = target.table(streams, header)) {
      search(
          pattern,
          (sentence, found) -> {
            for (Match match : found) {
              List<String> cells = corpus.cells(sentence);
              cells.addAll(values.apply(match));
              table.write(cells, corpus.selection().document().meta());
            }
          },
          table::flush);
      table.finish();
    }
  }

  private void count(SearchPattern pattern, Output format) {
    if (format != Output.TEXT && format != Output.CSV) {
      throw new InvalidInputException("--count is for --output text or csv.");
    }
    Function<Match, List<String>> values = values(pattern, counted);
    Frequencies counts = new Frequencies(counted);
    search(pattern, (_, found) -> found.stream().map(values).forEach(counts::add), () -> {});
    counts.write(streams, target, format == Output.CSV);
  }

  private void mark(SearchPattern pattern, OutputFormat format) {
    try (SentenceWriter out = target.sentences(streams, format)) {
      search(
          pattern,
          (sentence, found) -> out.write(corpus.selection().pick(Match.mark(sentence, found))),
          out::flush);
      out.finish();
    }
  }

  private void search(
      SearchPattern pattern, BiConsumer<Sentence, List<Match>> action, Runnable flush) {
    corpus.forEach(
        streams,
        files,
        sentence -> {
          List<Match> found = pattern.find(sentence);
          matches += found.size();
          if (!found.isEmpty()) {
            action.accept(sentence, found);
          }
        },
        flush);
  }

  private Function<Match, List<String>> values(SearchPattern pattern, List<String> keys) {
    List<Function<Match, String>> getters = keys.stream().map(key -> getter(pattern, key)).toList();
    return match -> getters.stream().map(getter -> getter.apply(match)).toList();
  }

  private Function<Match, String> getter(SearchPattern pattern, String key) {
    if (key.startsWith(META)) {
      String name = key.substring(META.length());
      unseen.add(name);
      return _ -> meta(name);
    }
    int place = SearchInput.COLUMNS.indexOf(key);
    return place < 0 || pattern.nodeNames().contains(key)
        ? pattern.getter(key)
        : match -> corpus.cells(match.sentence()).get(place);
  }

  private String meta(String name) {
    Map<String, String> cells = corpus.selection().document().meta();
    Optional<String> cell = new TableRow(0, "", cells).find(name);
    cell.ifPresent(_ -> unseen.remove(name));
    return cell.orElse("");
  }

  private static List<String> defaultColumns(SearchPattern pattern) {
    List<String> names =
        pattern.nodeNames().isEmpty() ? List.of(SearchPattern.FIRST) : pattern.nodeNames();
    return Stream.concat(
            names.stream()
                .flatMap(name -> Stream.of("", ".id", ".lemma", ".phrase").map(name::concat)),
            pattern.relationNames().stream())
        .toList();
  }
}
