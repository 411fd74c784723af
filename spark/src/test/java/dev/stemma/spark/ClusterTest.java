package dev.stemma.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stemma.parser.InputFormat;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The jar that users get, under spark-submit, with executors that are processes of their own. */
@Tag("external")
@Timeout(value = 15, unit = TimeUnit.MINUTES)
class ClusterTest {
  private static final String LAUNCHER = "../bin/stemma-spark";
  private static final Pattern NOT_SPARKS =
      Pattern.compile("stemma-|commons-csv|re2j|fastutil|picocli|jcu|jspecify");
  private static final String LOADED = "Loaded a parser";
  private static final int LINES = 6_000;
  private static final int SHARD_BYTES = 1_500;

  private static Path jar;

  @TempDir Path folder;

  @BeforeAll
  static void build() throws IOException, InterruptedException {
    Process build = new ProcessBuilder(LAUNCHER, "--jar").redirectErrorStream(true).start();
    List<String> lines = build.inputReader(StandardCharsets.UTF_8).readAllLines();
    assertThat(build.waitFor()).as("%s", lines).isZero();
    jar = Path.of(lines.getLast());
  }

  @Test
  void theJarHasNoClassThatSparkHas() throws IOException {
    Set<String> ours = classes(jar);
    assertThat(ours).contains("dev/stemma/parser/Parser.class");
    for (Path sparks : sparksJars()) {
      assertThat(classes(sparks).stream().filter(ours::contains)).as("%s", sparks).isEmpty();
    }
  }

  @Test
  void theLauncherStartsSparkAndRefusesAMistakeInOneLine()
      throws IOException, InterruptedException {
    Process job =
        new ProcessBuilder(LAUNCHER, folder.resolve("none").toString(), "--out", folder.toString())
            .redirectErrorStream(true)
            .start();
    assertThat(job.inputReader(StandardCharsets.UTF_8).readAllLines())
        .filteredOn(line -> !line.contains("incubator") && !line.contains("Picked up"))
        .singleElement()
        .asString()
        .contains("no such file");
    assertThat(job.waitFor()).isEqualTo(2);
  }

  @Test
  void twoExecutorsGiveTheCommandLinesParsesThoughOneIsKilled()
      throws IOException, InterruptedException {
    Path model = Corpora.writeModel(folder.resolve("model"));
    String lines = Corpora.lines(1, LINES / 2) + "caf\u00e9\n" + Corpora.lines(2, LINES / 2);
    Path tokens = Files.writeString(folder.resolve("tokens"), lines, StandardCharsets.ISO_8859_1);
    Path out = folder.resolve("out");
    Path log = folder.resolve("driver.log");

    Process driver =
        submit(
            log,
            tokens,
            "--input",
            "tokens",
            "--model",
            model,
            "--out",
            out,
            "--shard-bytes",
            SHARD_BYTES);
    try {
      while (!Files.isDirectory(out.resolve("sentences"))
          || Corpora.list(out.resolve("sentences")).size() < 3
          || loadsByExecutor().stream().filter(n -> n > 0).count() < 2) {
        assertThat(driver.waitFor(Duration.ofMillis(50))).as(() -> read(log)).isFalse();
      }
      List<ProcessHandle> executors =
          driver
              .children()
              .filter(child -> child.info().command().orElse("").endsWith("java"))
              .toList();
      assertThat(executors).hasSize(2);
      executors.getFirst().destroyForcibly();
      assertThat(Corpora.list(out.resolve("sentences")))
          .hasSizeLessThan(lines.length() / SHARD_BYTES - 2);
      assertThat(driver.waitFor()).as(() -> read(log)).isZero();
    } finally {
      driver.descendants().forEach(ProcessHandle::destroyForcibly);
      driver.destroyForcibly();
    }

    Corpora.assertSameParses(
        out, Corpora.parsedByCommandLine(model, InputFormat.TOKENS, List.of(tokens)));
    assertThat(read(log)).contains("Lost executor", "Lost task", "6,000 sentences", "1 refused");
    assertThat(loadsByExecutor()).allMatch(loads -> loads <= 1);
    assertThat(executorLogs())
        .anyMatch(text -> text.contains(LOADED + " on cpu") || text.contains(LOADED + " on cuda"));
  }

  /** Makes a Spark home of Maven's artifacts, whose own master and workers run in the driver. */
  private Process submit(Path log, Object... arguments) throws IOException {
    Path jars = Files.createDirectories(home().resolve("jars"));
    for (Path sparks : sparksJars()) {
      Files.createSymbolicLink(jars.resolve(sparks.getFileName()), sparks);
    }
    Path scratch = Files.createDirectory(folder.resolve("scratch"));
    List<String> frugal =
        List.of("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Djava.io.tmpdir=" + scratch);
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of(org.apache.spark.launcher.JavaModuleOptions.defaultModuleOptionArray()));
    command.addAll(frugal);
    command.addAll(
        List.of(
            "-cp",
            jars + "/*",
            "org.apache.spark.deploy.SparkSubmit",
            "--master",
            "local-cluster[2,1,1024]"));
    for (String setting :
        List.of(
            "spark.cores.max=2",
            "spark.scheduler.minRegisteredResourcesRatio=1",
            "spark.scheduler.maxRegisteredResourcesWaitingTime=5min",
            "spark.shuffle.io.maxRetries=0",
            "spark.master.rest.enabled=false",
            "spark.executor.extraJavaOptions=\"" + String.join("\" \"", frugal) + "\"")) {
      command.addAll(List.of("--conf", setting));
    }
    command.add(jar.toString());
    Stream.of(arguments).map(String::valueOf).forEach(command::add);
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    builder
        .environment()
        .putAll(
            Map.of(
                "JAVA_HOME", System.getProperty("java.home"),
                "SPARK_HOME", home().toString(),
                "SPARK_SCALA_VERSION", "2.13",
                "SPARK_LOCAL_IP", "127.0.0.1",
                "SPARK_LOCAL_HOSTNAME", "127.0.0.1"));
    return builder.start();
  }

  private Path home() {
    return folder.resolve("spark");
  }

  private List<Long> loadsByExecutor() throws IOException {
    return executorLogs().stream()
        .map(text -> text.lines().filter(line -> line.contains(LOADED)).count())
        .toList();
  }

  private List<String> executorLogs() throws IOException {
    List<String> logs = new ArrayList<>();
    for (Path application : Corpora.list(home().resolve("work"))) {
      Corpora.list(application).forEach(executor -> logs.add(read(executor.resolve("stderr"))));
    }
    return logs;
  }

  private static List<Path> sparksJars() throws IOException {
    return Corpora.list(jar.getParent()).stream()
        .filter(file -> !NOT_SPARKS.matcher(file.getFileName().toString()).lookingAt())
        .toList();
  }

  private static Set<String> classes(Path archive) throws IOException {
    try (ZipFile zip = new ZipFile(archive.toFile())) {
      return zip.stream()
          .map(ZipEntry::getName)
          .filter(name -> name.endsWith(".class"))
          .collect(Collectors.toSet());
    }
  }

  private static String read(Path log) {
    try {
      return Files.exists(log) ? Files.readString(log, StandardCharsets.ISO_8859_1) : "";
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
