package dev.stemma.checks;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.io.TempDir;

/**
 * What the library promises the program that it is part of. {@link Host} runs in a JVM of its own
 * with no JCuda, and fails if a thread is left behind.
 */
class HostTest {
  private static final String VECTOR_FLAG = "--add-modules jdk.incubator.vector";

  private static final boolean GENERATED = System.getProperty("os.arch").matches("amd64|x86_64");

  private static Path model;

  @TempDir Path folder;

  @BeforeAll
  static void train(@TempDir Path shared) {
    model = StandIns.model(shared.resolve("model"));
  }

  @Test
  void withTheFlagsItRunsOnTheCpuAndPrintsNothing() throws Exception {
    assertThat(
            run("cpu", "--enable-native-access=ALL-UNNAMED" + (GENERATED ? "" : " " + VECTOR_FLAG))
                .lines())
        .allMatch(line -> !GENERATED && line.contains("incubator"));
    assertThat(logged()).noneMatch(line -> line.contains("Not using the cpu"));
  }

  @Test
  @EnabledOnOs(architectures = {"amd64", "x86_64"})
  void withNoFlagItRunsOnTheCpuAndOnlyJavaWarns() throws Exception {
    assertThat(run("cpu", "").lines())
        .allMatch(line -> line.isEmpty() || line.startsWith("WARNING: "));
  }

  @Test
  void withNoFastKernelsItRunsAndLogsOnceHowToGetTheSpeed() throws Exception {
    assertThat(run("reference", "-Dstemma.cpu=vector-api")).isEmpty();
    assertThat(logged()).filteredOn(line -> line.contains(VECTOR_FLAG)).hasSize(1);
  }

  private List<String> logged() throws IOException {
    return Files.readAllLines(folder.resolve("log"));
  }

  /** Returns all that came on standard output and standard error. */
  private String run(String device, String flags) throws IOException, InterruptedException {
    String withoutJCuda =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
            .filter(entry -> !entry.matches(".*/jcu(da|blas)[^/]*\\.jar"))
            .collect(Collectors.joining(File.pathSeparator));
    assertThat(withoutJCuda).isNotEqualTo(System.getProperty("java.class.path"));
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of(("-XX:+UseSerialGC " + flags).split(" ")));
    command.add("-Dorg.slf4j.simpleLogger.logFile=" + folder.resolve("log"));
    command.addAll(List.of("-cp", withoutJCuda, Host.class.getName()));
    command.addAll(List.of(model.toString(), folder.resolve("trained").toString(), device));
    Path printed = folder.resolve("printed");
    ProcessBuilder host =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(printed.toFile());
    // A JVM says so when it picks these up.
    host.environment().keySet().removeIf(name -> name.matches(".*JAVA.*_OPTIONS"));
    Process process = host.start();
    try {
      assertThat(process.waitFor(5, TimeUnit.MINUTES)).as("ended").isTrue();
      assertThat(process.exitValue()).as(Files.readString(printed)).isZero();
      return Files.readString(printed);
    } finally {
      process.destroyForcibly();
    }
  }
}
