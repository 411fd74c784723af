package dev.stemma.bench.table;

import dev.stemma.bench.race.Contender;
import dev.stemma.bench.race.Table;
import dev.stemma.bench.race.Turn;
import dev.stemma.bench.report.ChartSeries;
import dev.stemma.bench.report.ReportRow;
import dev.stemma.bench.serve.Server;
import dev.stemma.bench.studies.CommandRun;
import dev.stemma.bench.suites.Settings;
import dev.stemma.bench.whole.Sample;
import dev.stemma.bench.whole.ScratchFolder;
import dev.stemma.parser.Input;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.score.Scorer;
import dev.stemma.parser.search.SearchPattern;
import dev.stemma.tensor.internal.files.Disk;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Search, scoring, and the commands that a user starts. */
record ToolRows(Table table, Settings settings, Sample sample) {
  private static final List<String> PATTERNS =
      List.of(
          "{}=verb >nsubj:pass {}=what >obl {}=agent",
          "{upos:VERB} >> {word:/.*ing/}",
          "{upos:NOUN} >amod {} !>det {}");

  void search() {
    List<SearchPattern> patterns = PATTERNS.stream().map(SearchPattern::compile).toList();
    Runnable pass =
        () -> {
          try (Stream<Sentence> sentences = Input.of(settings.treebank()).sentences()) {
            sentences.forEach(sentence -> patterns.forEach(pattern -> pattern.find(sentence)));
          }
        };
    table.measurement().warm(pass);
    table.race("three patterns in a file", sample.words(), "words", table.ours(pass), List.of());
  }

  /** The system's file has the gold trees too, which changes the work of neither side. */
  void eval() {
    Sample part = sample.first(40 * settings.batchWords());
    Path file = table.scratch().write("gold.conllu", part.sentences());
    Runnable pass = () -> Scorer.score(file, file, null, Scorer.Options.OFFICIAL);
    table.measurement().warm(pass);
    var job = Map.of("task", "eval", "files", List.of(file.toString(), file.toString()));
    table.race(
        "two files",
        part.words(),
        "words",
        table.ours(pass),
        table.rivals(List.of(Engines.SCORER), job));
  }

  /** One sentence from the process's start, against another release's script or else spaCy. */
  void start(@Nullable Path baseline) {
    List<String> spacy = new ArrayList<>(Engines.SPACY.python("peer_spacy.py"));
    spacy.add(Texts.SENTENCE);
    Contender rival =
        baseline == null
            ? started("spaCy", spacy)
            : started("the baseline", sentence(baseline.toString()));
    table.race(
        "one short sentence",
        1,
        "starts",
        started("", sentence(CommandRun.SCRIPT)),
        List.of(rival));
  }

  private List<String> sentence(String script) {
    return CommandRun.command(script, settings, "parse", "--text", Texts.SENTENCE);
  }

  private static Contender started(String name, List<String> command) {
    CommandRun.of(command); // It may have to build.
    return Contender.waiting(name, () -> CommandRun.of(command));
  }

  void server() {
    Server server = new Server(settings);
    table.atSubjectsEnd(server::close);
    Texts many = Texts.oneByOne(sample, settings.batchWords() / 2);
    Turn.of(() -> server.ask(32, many.all()), table.measurement().warmUp(), false);
    serve(server, "32 clients with a sentence each", 32, many);
    Texts documents = Texts.documents(sample, settings);
    serve(server, documents.name(), 1, documents);
    serve(server, Texts.SHORT.name(), 1, Texts.SHORT);
  }

  private void serve(Server server, String input, int clients, Texts texts) {
    Contender ours = Contender.waiting("", () -> server.ask(clients, texts.all()));
    table.race(input, texts.all().size(), texts.unit(), ours, List.of());
  }

  /** The job in local mode, and the command on the same file, each once from its start. */
  void spark() {
    String job = CommandRun.SCRIPT + "-spark";
    CommandRun.of(List.of(job, "--jar")); // It may have to build.
    CommandRun.of(sentence(CommandRun.SCRIPT));
    Sample part = sample.first(100 * settings.batchWords());
    ScratchFolder scratch = table.scratch();
    Path file = scratch.resolve("text.txt");
    Disk.write(file, part.text());
    once(
        "the job",
        part,
        CommandRun.command(
            job, settings, file, "--shard-bytes", 100_000, "--out", scratch.resolve("out")));
    once("stemma parse", part, CommandRun.command(CommandRun.SCRIPT, settings, "parse", file));
  }

  private void once(String name, Sample part, List<String> command) {
    double rate = part.words() / CommandRun.of(command).seconds();
    table.add(
        ReportRow.alone(ChartSeries.of(table.name(name + ", from the start"), "words/s", rate)));
  }
}
