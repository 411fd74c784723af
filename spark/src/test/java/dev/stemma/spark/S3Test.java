package dev.stemma.spark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stemma.parser.InputFormat;
import dev.stemma.spark.internal.job.JobCommand;
import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.spark.TaskContext;
import org.apache.spark.api.plugin.DriverPlugin;
import org.apache.spark.api.plugin.ExecutorPlugin;
import org.apache.spark.api.plugin.SparkPlugin;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.TaskCompletionListener;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The job through S3A, against an S3 server on the loopback address, while tasks die. */
@Tag("external")
class S3Test {
  private static final String BUCKET = "s3a://corpus/";
  private static final Set<Integer> RETRIED = ConcurrentHashMap.newKeySet();
  private static final List<String> REQUESTS = new CopyOnWriteArrayList<>();

  @TempDir static Path folder;
  private static Process server;
  private static SparkSession spark;
  private static FileSystem s3;
  private static List<String> expected;

  /** Shard 1's first attempt is killed as it reads, and shard 2's fails once all is written. */
  public static final class Faults implements SparkPlugin, ExecutorPlugin {
    @Override
    public DriverPlugin driverPlugin() {
      return null;
    }

    @Override
    public ExecutorPlugin executorPlugin() {
      return this;
    }

    @Override
    public void onTaskStart() {
      TaskContext task = TaskContext.get();
      // Only the stage that parses has over two partitions.
      if (task.numPartitions() <= 2) {
        return;
      }
      if (task.attemptNumber() > 0) {
        RETRIED.add(task.partitionId());
      } else if (task.partitionId() == 1) {
        Thread.ofPlatform().start(() -> killOnceReading(task));
      } else if (task.partitionId() == 2) {
        TaskCompletionListener failure =
            _ -> {
              throw new IllegalStateException("Lost, as the test wants");
            };
        task.addTaskCompletionListener(failure);
      }
    }

    private static void killOnceReading(TaskContext task) {
      int seen = REQUESTS.size();
      while (REQUESTS.size() == seen && !task.isCompleted()) {
        LockSupport.parkNanos(100_000);
      }
      spark.sparkContext().killTaskAttempt(task.taskAttemptId(), true, "as the test wants");
    }
  }

  @BeforeAll
  static void start() throws Exception {
    String endpoint = startServer();
    var bucket =
        (HttpURLConnection) URI.create(endpoint + "/corpus").toURL().openConnection(Proxy.NO_PROXY);
    bucket.setRequestMethod("PUT");
    assertThat(bucket.getResponseCode()).isEqualTo(200);
    spark =
        SparkSession.builder()
            .master("local[2,3]")
            .config("spark.ui.enabled", false)
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.sql.warehouse.dir", folder.resolve("warehouse").toString())
            .config("spark.plugins", Faults.class.getName())
            // With these S3A asks no other host for a region or for credentials.
            .config("spark.hadoop.fs.s3a.endpoint", endpoint)
            .config("spark.hadoop.fs.s3a.endpoint.region", "us-east-1")
            .config("spark.hadoop.fs.s3a.path.style.access", true)
            .config("spark.hadoop.fs.s3a.connection.ssl.enabled", false)
            .config(
                "spark.hadoop.fs.s3a.aws.credentials.provider",
                "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider")
            .config("spark.hadoop.fs.s3a.access.key", "test")
            .config("spark.hadoop.fs.s3a.secret.key", "test")
            .getOrCreate();
    s3 = FileSystem.get(URI.create(BUCKET), spark.sparkContext().hadoopConfiguration());

    // Each shard has a sentence to refuse.
    String text =
        IntStream.range(0, 4)
            .mapToObj(i -> Corpora.lines(i, 20) + "a ".repeat(2_001) + "\n")
            .collect(Collectors.joining());
    Path input = Files.writeString(folder.resolve("a.txt"), text);
    try (var out = s3.create(remote("in/a.txt"))) {
      Files.copy(input, out);
    }
    expected =
        Corpora.parsedByCommandLine(Corpora.TREE_MODEL, InputFormat.TOKENS, List.of(input)).stream()
            .map(sentence -> sentence.replace(input.toString(), BUCKET + "in/a.txt"))
            .toList();
  }

  @AfterAll
  static void stop() throws IOException {
    try {
      spark.stop();
      s3.close();
    } finally {
      server.destroy();
    }
  }

  @Test
  void conlluIsWholeAndIsNeverCopied() throws IOException {
    Corpora.assertSameParses(job("conllu"), expected);
    assertThat(REQUESTS).noneMatch(line -> line.matches(".*/conllu/_unfinished/[-0-9a-f]{36}.*"));
  }

  @Test
  void parquetHasEachSentenceOnce() throws IOException {
    Path out = job("parquet");
    List<String> parsed =
        spark
            .read()
            .parquet(out.resolve("sentences").toString())
            .orderBy("position")
            .select("conllu")
            .as(Encoders.STRING())
            .collectAsList();
    Corpora.assertSameParses(out, parsed, expected);
  }

  /** Returns a local copy of the results. */
  private static Path job(String format) throws IOException {
    RETRIED.clear();
    var err = new ByteArrayOutputStream();
    var stream = new PrintStream(err, true, UTF_8);
    String[] arguments = {
      BUCKET + "in",
      "--out",
      BUCKET + format,
      "--output",
      format,
      "--input",
      "tokens",
      "--shard-bytes",
      "4000",
      "--model",
      Corpora.TREE_MODEL.toString()
    };
    assertThat(JobCommand.execute(stream, stream, arguments)).as("%s", err).isZero();
    assertThat(RETRIED).containsExactlyInAnyOrder(1, 2);
    assertThat(err.toString(UTF_8)).contains("4 refused");
    assertThat(JobCommand.execute(stream, stream, arguments)).as("a second run").isEqualTo(2);
    s3.copyToLocalFile(false, remote(format), local(folder.resolve(format)), true);
    return folder.resolve(format);
  }

  private static String startServer() throws IOException {
    server = new ProcessBuilder("src/test/s3/server").redirectErrorStream(true).start();
    BufferedReader log = server.inputReader();
    for (String line; (line = log.readLine()) != null; REQUESTS.add(line)) {
      if (line.matches(" \\* Running on http://127\\.0\\.0\\.1:\\d+")) {
        Thread.ofPlatform().daemon().start(() -> log.lines().forEach(REQUESTS::add));
        return line.substring(line.indexOf("http"));
      }
    }
    throw new AssertionError("The S3 server did not start: " + REQUESTS);
  }

  private static org.apache.hadoop.fs.Path remote(String key) {
    return new org.apache.hadoop.fs.Path(BUCKET + key);
  }

  private static org.apache.hadoop.fs.Path local(Path file) {
    return new org.apache.hadoop.fs.Path(file.toUri());
  }
}
