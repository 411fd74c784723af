package dev.stemma.bench.table;

import dev.stemma.bench.counts.BlankEncoder;
import dev.stemma.bench.race.Table;
import dev.stemma.bench.race.Table.Subject;
import dev.stemma.bench.suites.Settings;
import dev.stemma.bench.whole.Sample;
import dev.stemma.transformer.Checkpoint;
import dev.stemma.transformer.internal.hub.Hub;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The list of all subjects. Nothing is read or loaded until one runs. */
public final class Subjects {
  /** XLM-R is RoBERTa with a larger vocabulary, and BERT has subjects of its own. */
  private static final List<String> FAMILIES =
      List.of("distilbert", "electra", "modernbert", "mpnet", "roberta", "xlnet");

  private final List<Subject> all = new ArrayList<>();
  private final Settings settings;
  private @Nullable Sample sample;

  /**
   * The first encoder also gets documents, and carries the task models.
   *
   * @param baseline another release's stemma script
   */
  public static List<Subject> of(
      Settings settings, List<String> encoders, @Nullable Path baseline) {
    Subjects subjects = new Subjects(settings);
    subjects.addText(baseline);
    encoders.forEach(encoder -> subjects.addEncoder(encoder, encoder.equals(encoders.getFirst())));
    subjects.addTasks(encoders.getFirst());
    FAMILIES.forEach(subjects::addFamily);
    subjects.all.addAll(GeneralOperations.subjects());
    subjects.addTools();
    return subjects.all;
  }

  private Subjects(Settings settings) {
    this.settings = settings;
  }

  private void addText(@Nullable Path baseline) {
    add("start", t -> tools(t).start(baseline));
    add("text on one core", t -> text(t).onOneCore("text", false));
    add("text on one core, fast", t -> text(t).onOneCore("text", true));
    add("cores, raw text", t -> text(t).cores());
    add("segmenter on one core", t -> text(t).onOneCore("segment", false));
    add("segmenter on one core, fast", t -> text(t).onOneCore("segment", true));
    add("no JVM flag", t -> text(t).withoutFlags());
  }

  private void addEncoder(String encoder, boolean first) {
    String name = " " + Settings.shortName(encoder);
    add("parse" + name, t -> parser(t, encoder).parse());
    add("embed" + name, t -> tasks(t, encoder).embed(first));
    add("train" + name, t -> parser(t, encoder).train(false));
  }

  private void addTasks(String encoder) {
    String name = " " + Settings.shortName(encoder);
    add("lazy AdamW" + name, t -> parser(t, encoder).train(true));
    add("threads in training" + name, t -> parser(t, encoder).trainOnOneThreadToo());
    add("classify" + name, t -> tasks(t, encoder).classify());
    add("tag" + name, t -> tasks(t, encoder).tag());
    add("answer" + name, t -> tasks(t, encoder).answer());
    add("zero-shot" + name, t -> tasks(t, encoder).zeroShot());
    add("fill" + name, t -> tasks(t, encoder).fill());
    add("finetune" + name, t -> tasks(t, encoder).finetune(false));
    add("LoRA" + name, t -> tasks(t, encoder).finetune(true));
    ParserRows.KERNELS.forEach(k -> add("kernel " + k, t -> parser(t, encoder).kernel(k)));
  }

  /** With random weights, of the base model's width. The CPU gets only three of its layers. */
  private void addFamily(String family) {
    BlankEncoder blank =
        settings.onGpu() ? BlankEncoder.base(family) : new BlankEncoder(family, 3, 768);
    add(
        "family " + family,
        t -> {
          Path folder = t.scratch().resolve("");
          blank.saveRandom(folder, fetched(settings.encoder()).tokenizer());
          TaskRows rows = tasks(t, folder.toString());
          rows.embedAsFamily();
          if (settings.onGpu()) {
            rows.finetune(false);
          }
        });
  }

  private void addTools() {
    add("search", t -> tools(t).search());
    add("eval", t -> tools(t).eval());
    add("server", t -> tools(t).server());
    add("Spark", t -> tools(t).spark());
  }

  private void add(String name, Consumer<Table> rows) {
    all.add(new Subject(name, rows));
  }

  private ParserRows parser(Table table, String encoder) {
    return new ParserRows(table, sample(), encoder);
  }

  private TaskRows tasks(Table table, String encoder) {
    return new TaskRows(table, sample(), encoder);
  }

  private TextRows text(Table table) {
    return new TextRows(table, sample());
  }

  private ToolRows tools(Table table) {
    return new ToolRows(table, settings, sample());
  }

  private Sample sample() {
    if (sample == null) {
      sample = Sample.of(settings.treebank());
    }
    return sample;
  }

  /** With its weights on the disk, where the peers look for them. */
  static Checkpoint fetched(String encoder) {
    return Checkpoint.open(Hub.fromEnvironment().resolve(encoder));
  }

  /** A small encoder gets more batches, so that a pass is not too short. */
  static boolean isSmall(Checkpoint encoder) {
    return encoder.config().size("hidden_size", 768) < 768;
  }
}
