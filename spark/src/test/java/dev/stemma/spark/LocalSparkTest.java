package dev.stemma.spark;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stemma.parser.InputFormat;
import dev.stemma.parser.Parser;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.Word;
import dev.stemma.spark.internal.job.JobCommand;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.tukaani.xz.LZMA2Options;
import org.tukaani.xz.XZOutputStream;

/** The job and the transformation, in one class because Spark is slow to start. */
class LocalSparkTest {
  @TempDir static Path shared;
  private static Path model;
  private static SparkSession spark;

  @TempDir Path folder;
  private final ByteArrayOutputStream err = new ByteArrayOutputStream();

  @BeforeAll
  static void start() {
    model = Corpora.writeModel(shared.resolve("model"));
    spark =
        SparkSession.builder()
            .master("local[2]")
            .config("spark.ui.enabled", false)
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.sql.warehouse.dir", shared.resolve("warehouse").toString())
            .getOrCreate();
  }

  @AfterAll
  static void stoppingSparkEndsTheParsersThreads() throws InterruptedException {
    spark.stop();
    for (Thread thread : Thread.getAllStackTraces().keySet()) {
      if (thread.getName().startsWith("stemma-")) {
        assertThat(thread.join(Duration.ofSeconds(10))).as(thread.getName()).isTrue();
      }
    }
  }

  @Test
  void shardsOfTextAndConlluHoldTheCommandLinesParses() throws IOException {
    Path corpus = Files.createDirectory(folder.resolve("a corpus [1]"));
    String paragraphs =
        "\uFEFF"
            + Corpora.lines(1, 20)
                .replace("a\n", "a\n\n")
                .replaceAll("((?:.+\n){3})", "$1 \n")
                .strip();
    Files.writeString(corpus.resolve("a.txt"), paragraphs.replace("\n", "\r\n"));
    try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(corpus.resolve("b.gz")))) {
      out.write(
          (conllu(2, 6) + "# sent_id = broken\n1\ta\n\n" + conllu(3, 3).strip()).getBytes(UTF_8));
    }
    Files.writeString(corpus.resolve("c.txt"), Corpora.lines(4, 5), UTF_16);
    Files.writeString(corpus.resolve("d.txt"), "");
    Path out = folder.resolve("the parses");

    assertThat(job(corpus, "--out", out, "--model", model, "--shard-bytes", 150))
        .as("%s", err)
        .isZero();

    // In one stream, CoNLL-U after text needs a document of its own. A shard is a file of its own.
    Corpora.assertSameParses(
        out,
        Corpora.parsedByCommandLine(model, InputFormat.AUTO, Corpora.list(corpus)).stream()
            .map(sentence -> sentence.replaceFirst("# newdoc id = .*b\\.gz\n", ""))
            .toList());
    assertThat(Corpora.list(out.resolve("sentences"))).hasSizeGreaterThan(8);
    assertThat(out.resolve("rejects.conllu"))
        .content()
        .startsWith("# error = " + corpus.resolve("b.gz") + ":");
    assertThat(err.toString(UTF_8)).contains("parsing 4 file(s)", "1 refused");
  }

  @Test
  void textWithNoBlankLineIsOneShard() throws IOException {
    // Blanks fill several blocks and windows, and take no time to parse.
    Path text =
        Files.writeString(
            folder.resolve("text"), Corpora.lines(5, 30).replace("\n", " ".repeat(5_000) + "\n"));
    Path out = folder.resolve("out");

    assertThat(job(text, "--out", out, "--model", model, "--shard-bytes", 100, "--gzip"))
        .as("%s", err)
        .isZero();

    Corpora.assertSameParses(
        out, Corpora.parsedByCommandLine(model, InputFormat.TEXT, List.of(text)));
    assertThat(Corpora.list(out.resolve("sentences")))
        .containsExactly(out.resolve("sentences/part-000000.conllu.gz"));
    assertThat(err.toString(UTF_8)).contains("no place to cut", "--input lines");
  }

  @Test
  void parquetHoldsTheCommandLinesParses() throws IOException {
    Path tokens = folder.resolve("tokens.xz");
    try (OutputStream out =
        new XZOutputStream(Files.newOutputStream(tokens), new LZMA2Options(0))) {
      out.write(
          (Corpora.lines(6, 20) + "caf\u00e9\n" + "a ".repeat(2_001) + "\n" + Corpora.lines(7, 5))
              .getBytes(ISO_8859_1));
    }
    Path out = folder.resolve("out");

    assertThat(
            job(
                folder.resolve("*.xz"),
                "--out",
                out,
                "--model",
                model,
                "--input",
                "tokens",
                "--output",
                "parquet",
                "--shard-bytes",
                150))
        .as("%s", err)
        .isZero();

    List<Row> rows =
        new ArrayList<>(spark.read().parquet(out.resolve("sentences").toString()).collectAsList());
    rows.sort(Comparator.comparingLong(row -> row.<Long>getAs("position")));
    Corpora.assertSameParses(
        out,
        column(rows, "conllu"),
        Corpora.parsedByCommandLine(model, InputFormat.TOKENS, List.of(tokens)));
    assertThat(column(rows, "file")).containsOnly(tokens.toString());
    assertThat(column(rows, "sent_id")).startsWith("1", "2").contains("1000000001");
    assertThat(err.toString(UTF_8)).contains("25 sentences", "2 refused");
  }

  @Test
  void mistakesGetOneMessageAndLeaveNoOutput() throws IOException {
    Path text = Files.writeString(folder.resolve("text"), "a b\n");
    Path archive = Files.write(folder.resolve("cut.gz"), new byte[] {0x1f, (byte) 0x8b, 8, 0, 0});
    Path out = folder.resolve("out");

    assertRefused("exists already", text, "--out", folder, "--model", model);
    assertRefused("exists already", text, "--out", text, "--model", model);
    assertRefused("cannot be made", text, "--out", text.resolve("out"), "--model", model);
    assertRefused("no such file", folder.resolve("none"), "--out", out, "--model", model);
    assertRefused("no path", text, "--out", "", "--model", model);
    assertRefused("holds no parser", text, "--out", out, "--model", folder);
    assertRefused("cannot split raw text", text, "--out", out, "--model", Corpora.TREE_MODEL);
    assertRefused("ends too early", archive, "--out", out, "--model", model);
    assertRefused("no device 'abacus'", text, "--out", out, "--model", model, "--device", "abacus");
    assertRefused("at least 1", text, "--out", out, "--shard-bytes", 0);
    assertThat(job(text, "--out", out, "--output", "csv")).isEqualTo(2);

    assertThat(Corpora.list(folder)).containsExactly(archive, text);
    assertThat(text).hasContent("a b\n");
  }

  @Test
  void aColumnOfTextGivesARowForEachSentence() {
    String text = "a b c\n\nd e\nf g h i";
    List<Row> rows =
        SparkParser.load(spark, model)
            .parseText(table(DataTypes.StringType, text, " ", null), "text")
            .collectAsList();

    try (Parser parser = Parser.load(model)) {
      List<String> expected = parser.parse(text).stream().map(Sentence::toConllu).toList();
      assertThat(column(rows.subList(0, rows.size() - 1), "conllu"))
          .hasSizeGreaterThan(1)
          .isEqualTo(expected);
    }
    assertThat(rows.get(1).<Long>getAs("position")).isEqualTo(2);
    assertThat(rows.getLast().<Integer>getAs("id")).isEqualTo(2);
    assertThat(rows.getLast().<String>getAs("error")).isEqualTo("text: the value is null.");
  }

  @Test
  void aColumnOfTokensKeepsItsRowsInOrder() {
    List<String> forms = List.of("a", "b c", "d");
    Dataset<Row> table =
        table(
            DataTypes.createArrayType(DataTypes.StringType),
            List.of(),
            forms,
            Arrays.asList("a", null),
            Collections.nCopies(2_001, "a"));
    List<Row> rows = SparkParser.load(spark, model).parseTokens(table, "text").collectAsList();

    assertThat(rows).map(row -> row.getInt(0)).containsExactly(0, 1, 2, 3);
    assertThat(column(rows, "error"))
        .map(Objects::isNull)
        .containsExactly(false, true, false, false);
    try (Parser parser = Parser.load(model)) {
      assertThat(rows.get(1).<Row>getList(rows.get(1).fieldIndex("words")))
          .map(
              w ->
                  new Word(
                      w.getAs("id"),
                      w.getAs("form"),
                      w.getAs("lemma"),
                      w.getAs("upos"),
                      w.getAs("xpos"),
                      w.getAs("features"),
                      w.getAs("head"),
                      w.getAs("relation"),
                      w.getAs("dependencies"),
                      w.getAs("misc")))
          .isEqualTo(parser.parse(Sentence.of(forms)).words());
    }
  }

  @Test
  void aColumnOfConlluGoesOnAfterABadSentence() {
    Dataset<Row> table = table(DataTypes.StringType, "1\ta\n\n" + conllu(8, 1));
    List<Row> rows = SparkParser.load(spark, model).parseConllu(table, "text").collectAsList();

    assertThat(column(rows, "sent_id")).containsExactly(null, "s8-0");
    assertThat(column(rows, "error").getFirst()).startsWith("text:1: ");
    assertThat(column(rows, "conllu").getLast()).contains("\t0\troot\t");
  }

  @Test
  void aWrongColumnIsRefusedAtOnce() {
    SparkParser parser = SparkParser.load(spark, Corpora.TREE_MODEL);
    Dataset<Row> table = table(DataTypes.StringType, "a");

    assertThatThrownBy(() -> parser.parseConllu(table, "body"))
        .hasMessageContaining("Choose from id, text");
    assertThatThrownBy(() -> parser.parseTokens(table, "text"))
        .hasMessageContaining("array<string>");
    assertThatThrownBy(() -> parser.parseConllu(table.withColumnRenamed("id", "Words"), "text"))
        .hasMessageContaining("Rename it");
    assertThatThrownBy(() -> parser.parseText(table, "text"))
        .hasMessageContaining("cannot split raw text");
  }

  private void assertRefused(String cause, Object... arguments) {
    assertThat(job(arguments)).as("%s", err).isEqualTo(2);
    assertThat(err.toString(UTF_8)).startsWith("stemma-spark: ").contains(cause).hasLineCount(1);
  }

  private int job(Object... arguments) {
    err.reset();
    PrintStream stream = new PrintStream(err, true, UTF_8);
    return JobCommand.execute(
        stream, stream, Stream.of(arguments).map(String::valueOf).toArray(String[]::new));
  }

  private static Dataset<Row> table(DataType type, Object... values) {
    List<Row> rows =
        IntStream.range(0, values.length).mapToObj(i -> RowFactory.create(i, values[i])).toList();
    return spark.createDataFrame(
        rows, new StructType().add("id", DataTypes.IntegerType).add("text", type));
  }

  private static List<String> column(List<Row> rows, String name) {
    return rows.stream().map(row -> row.<String>getAs(name)).toList();
  }

  private static String conllu(long seed, int count) {
    List<String> lines = Corpora.lines(seed, count).lines().toList();
    return IntStream.range(0, count)
        .mapToObj(
            i ->
                Sentence.of(List.of(lines.get(i).split(" ", -1)))
                    .withComment("sent_id", "s" + seed + "-" + i))
        .map(Sentence::toConllu)
        .collect(Collectors.joining());
  }
}
