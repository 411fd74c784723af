package dev.stemma.spark.internal.job;

import dev.stemma.parser.InputFormat;
import dev.stemma.parser.SavedModel;
import dev.stemma.spark.internal.DeviceChoice;
import dev.stemma.spark.internal.ExecutorParser;
import dev.stemma.spark.internal.ParserSpec;
import dev.stemma.tensor.DeviceOptions;
import dev.stemma.tensor.InvalidInputException;
import java.io.IOException;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.hadoop.fs.Path;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The job's arguments, and its steps. */
@Command(
    name = "stemma-spark",
    description = "Parses a corpus on Apache Spark.",
    sortOptions = false,
    abbreviateSynopsis = true)
public final class JobCommand implements Callable<Integer> {
  enum OutputFormat {
    CONLLU,
    PARQUET
  }

  private final PrintStream err;

  @Parameters(
      paramLabel = "FILE",
      arity = "1..*",
      description = "Plain, .gz or .xz; a folder of such; or a pattern.")
  private List<String> inputs = new ArrayList<>();

  @Option(
      names = "--out",
      paramLabel = "DIR",
      required = true,
      description = "A new folder for the results.")
  private String out;

  @Option(
      names = "--model",
      paramLabel = "DIR",
      description =
          "english, multilingual, a folder on the driver, or OWNER/NAME on the hub (default: english or multilingual, by each paragraph's language).")
  private @Nullable String model;

  @Option(names = "--fast", description = "Use the model's fast parser, which is less accurate.")
  private boolean fast;

  @Option(
      names = "--language",
      paramLabel = "CODE",
      description = "The language of all the text, such as de.")
  private @Nullable String language;

  @Option(
      names = "--input",
      paramLabel = "FORMAT",
      description =
          "auto (default), conllu, text, lines (a sentence a line) or tokens (the same, split at white space).")
  private InputFormat input = InputFormat.AUTO;

  @Option(names = "--output", paramLabel = "FORMAT", description = "conllu (default) or parquet.")
  private OutputFormat output = OutputFormat.CONLLU;

  @Option(names = "--gzip", description = "Compress the results with gzip.")
  private boolean gzip;

  @Option(
      names = "--shard-bytes",
      paramLabel = "N",
      description = "The unpacked input of one task (default: ${DEFAULT-VALUE}).")
  private long shardBytes = 4_000_000;

  @Option(names = "--encoding", paramLabel = "NAME", description = "Of the input (default: UTF-8).")
  private @Nullable Charset encoding;

  @Option(names = "--device", paramLabel = "NAME", description = "auto (default), cpu or cuda.")
  private String device = "auto";

  @Option(
      names = "--threads",
      paramLabel = "N",
      description = "CPU threads of each executor (default: its cores).")
  private @Nullable Integer threads;

  @Option(
      names = "--precision",
      paramLabel = "NAME",
      description =
          "The arithmetic of matrix products: auto (default), fp32, bf16, int16, int8 or int7.")
  private DeviceOptions.Precision precision = DeviceOptions.Precision.AUTO;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  private JobCommand(PrintStream err) {
    this.err = err;
  }

  /** Returns the exit status: 0 done, 2 bad usage or input, 1 any other failure. */
  public static int execute(PrintStream out, PrintStream err, String... arguments) {
    return new CommandLine(new JobCommand(err))
        .setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setOut(new PrintWriter(out, true, StandardCharsets.UTF_8))
        .registerConverter(Charset.class, JobCommand::charset)
        .setParameterExceptionHandler((e, _) -> Failures.usage(e, err))
        .setExecutionExceptionHandler((e, _, _) -> Failures.report(e, err))
        .execute(arguments);
  }

  @Override
  public Integer call() throws IOException {
    if (shardBytes < 1) {
      throw new InvalidInputException("--shard-bytes must be at least 1, not " + shardBytes + ".");
    }
    try (JobSession session = JobSession.open()) {
      run(session.spark());
    }
    return 0;
  }

  private void run(SparkSession spark) throws IOException {
    JavaSparkContext context = JavaSparkContext.fromSparkContext(spark.sparkContext());
    Storage storage = new Storage(context.hadoopConfiguration());
    OutputFolder folder = new OutputFolder(storage, storage.resolve(out));
    folder.requireUnused();
    List<Path> paths = new ArrayList<>();
    for (String typed : inputs) {
      paths.addAll(storage.list(typed));
    }
    DeviceChoice choice =
        new DeviceChoice(
            device, threads == null ? DeviceChoice.executorCores(spark) : threads, precision);
    SavedModel saved = model == null ? SavedModel.automatic() : SavedModel.named(model);
    ParserSpec spec =
        ParserSpec.of(spark, fast ? saved.fast() : saved, choice).inLanguage(language);
    ShardedCorpus corpus =
        ShardedCorpus.survey(context, storage, paths, input, encoding, shardBytes);
    corpus.files().forEach(file -> requireReadable(file, spec));
    // A device or a model that an executor refuses is found while there is no output yet.
    int slots = Math.min(context.defaultParallelism(), corpus.shards().size());
    context.parallelize(Collections.nCopies(slots, 0), slots).foreach(_ -> ExecutorParser.of(spec));

    folder.create();
    Totals totals = new Totals(context.sc());
    JobReport report = new JobReport(err, corpus, totals);
    ShardParser parser = new ShardParser(spec, corpus.shards(), folder, gzip, totals);
    context.sc().addSparkListener(report);
    try {
      switch (output) {
        case CONLLU -> parser.writeConllu(corpus.blocks(context));
        case PARQUET -> parser.writeParquet(spark, corpus.blocks(context));
      }
    } finally {
      context.sc().removeSparkListener(report);
    }
    folder.finish();
    report.finish(folder);
  }

  private static void requireReadable(CorpusFile file, ParserSpec spec) {
    if (file.isRawText() && !spec.splitsText()) {
      throw new InvalidInputException(
          file.name()
              + ": the model cannot split raw text. Train it with the task 'segment', or for one sentence a line with spaces between the words, pass --input tokens.");
    }
  }

  private static Charset charset(String name) {
    try {
      return Charset.forName(name);
    } catch (IllegalArgumentException _) {
      throw new CommandLine.TypeConversionException(
          "there is no encoding '" + name + "'. Try UTF-8, ISO-8859-1 or windows-1252.");
    }
  }
}
