package dev.stemma.bench.table;

import dev.stemma.bench.race.Contender;
import dev.stemma.bench.race.Peer;
import dev.stemma.bench.race.Race;
import dev.stemma.bench.race.Table;
import dev.stemma.bench.race.Turn;
import dev.stemma.bench.report.ChartSeries;
import dev.stemma.bench.report.ReportRow;
import dev.stemma.bench.whole.Sample;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.internal.files.Disk;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** The English model on raw text, in JVMs of their own. */
final class TextRows {
  private final Table table;
  private final Sample sample;
  private final Sample inFile;
  private final String file;

  TextRows(Table table, Sample sample) {
    this.table = table;
    this.sample = sample;
    inFile = sample.first(20 * table.settings().batchWords());
    Path path = table.scratch().resolve("text.txt");
    Disk.write(path, inFile.text());
    file = path.toString();
  }

  /** The task is "text" for a whole parse, or "segment". */
  void onOneCore(String task, boolean fast) {
    Peer stemma = new Peer("Stemma", Peer.STEMMA, fast ? "fast" : "", true);
    List<Peer> spacy = List.of(Engines.SPACY.onOneCore());
    Map<String, ?> job = Map.of("task", task, "files", List.of(file));
    table.race("a file", inFile.words(), "words", ours(stemma, job), table.rivals(spacy, job));
    Texts documents = Texts.documents(sample, table.settings());
    for (Texts texts : List.of(documents, Texts.SHORT)) {
      job = Map.of("task", task, "batches", texts.all());
      texts.race(table, ours(stemma, job), table.rivals(spacy, job));
    }
  }

  /** All cores against one, and what keeps more cores from helping. */
  void cores() {
    int cores = table.settings().threads();
    Race race = against(cores + " cores", new Peer("one core", Peer.STEMMA, "", true), Peer.STEMMA);
    share(race, "serial share, by the calling thread's CPU time", Turn::callerShare);
    share(race, "serial share, by the collector's pauses", Turn::pauseShare);
  }

  void withoutFlags() {
    against("", new Peer("the launcher's flags", Peer.STEMMA, "", false), Peer.BARE_STEMMA);
  }

  private Race against(String input, Peer other, String runtime) {
    Map<String, ?> job = Map.of("task", "text", "files", List.of(file));
    Contender ours = ours(Peer.of("Stemma", runtime, ""), job);
    return table.race(input, inFile.words(), "words", ours, List.of(ours(other, job)));
  }

  private void share(Race race, String name, ToDoubleFunction<Turn> share) {
    ChartSeries percent =
        race.ours().series(table.name(name), "%", t -> 100 * share.applyAsDouble(t));
    table.add(ReportRow.alone(percent));
  }

  private Contender ours(Peer stemma, Map<String, ?> job) {
    return table.rivals(List.of(stemma), job).stream()
        .findFirst()
        .orElseThrow(() -> new InvalidInputException("Stemma's own JVM did not run."));
  }
}
