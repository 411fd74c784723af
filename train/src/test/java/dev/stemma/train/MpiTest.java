package dev.stemma.train;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.stemma.parser.Parser;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.internal.io.Treebanks;
import dev.stemma.parser.score.Metric;
import dev.stemma.parser.score.Scorer;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions;
import dev.stemma.tensor.ProcessGroup;
import dev.stemma.transformer.task.MaskedLanguageModel;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real processes under Open MPI's mpirun. */
@Tag("external")
class MpiTest {
  private static final DeviceOptions CPU =
      DeviceOptions.defaults()
          .withName("cpu")
          .withThreads(1)
          .withPrecision(DeviceOptions.Precision.FP32);
  private static final List<String> TWO_RANKS =
      List.of(
          "mpirun --allow-run-as-root --oversubscribe --bind-to none --mca mpi_yield_when_idle 1 -n 2"
              .split(" "));

  @TempDir Path temp;

  private record Ended(int status, String output) {}

  /** Each rank's program. It trains a model of its own and a parser, or dies in the attempt. */
  static final class Rank {
    public static void main(String[] arguments) {
      Path data = Path.of(arguments[0]);
      String name = arguments[1];
      int[] stepsLeft = {Integer.parseInt(arguments[2])};
      try (Device device = Device.open(CPU)) {
        // Only rank 0's first weights count. The last batch leaves one rank with nothing.
        Remainders own = new Remainders(device, 1 + ProcessGroup.world().rank());
        own.loop().resume().build().run(data.resolve(name + "-own"));
        if (name.equals("two")) {
          maskWords(device, data, "two-masked");
        }
      }
      parser(data)
          .run(
              data.resolve(name),
              new ProgressPrinter(System.out::println) {
                @Override
                public boolean isCancelled() {
                  if (ProcessGroup.world().rank() == 1 && --stepsLeft[0] == 0) {
                    Runtime.getRuntime().halt(137);
                  }
                  return false;
                }
              });
    }
  }

  @Test
  void twoRanksTrainWhatOneDoesAndResumeAfterOneIsKilled() throws Exception {
    Toy.treebank(temp.resolve("train"), 41, 1);
    Toy.treebank(temp.resolve("dev"), 40, 2);
    parser(temp).run(temp.resolve("one"));
    try (Device device = Device.open(CPU)) {
      maskWords(device, temp, "one-masked");
    }
    Ended two = launch(TWO_RANKS, Map.of(), "two", -1);
    assertThat(two.status).as(two.output).isZero();
    assertThat(two.output).containsOnlyOnce("on each of 2 ranks").containsOnlyOnce("model is in");
    assertSameButForRounding("two");
    assertThat(losses("two-masked"))
        .hasSizeGreaterThan(4)
        .containsExactly(losses("one-masked"), within(1e-3));
    try (Device device = Device.open(CPU)) {
      Remainders alone = new Remainders(device, 1);
      alone.loop().build().run(temp.resolve("one-own"));
      Remainders loaded = new Remainders(device, 5);
      loaded.loop().resume().build().run(temp.resolve("two-own"));
      assertThat(loaded.weights()).containsExactly(alone.weights(), within(1e-4f));
    }

    assertThat(launch(TWO_RANKS, Map.of(), "killed", 15).status).isNotZero();
    try (Stream<Path> files = Files.walk(temp.resolve("killed"))) {
      for (Path file : files.toList()) {
        Files.copy(file, temp.resolve("fewer").resolve(temp.resolve("killed").relativize(file)));
      }
    }
    assertThat(launch(TWO_RANKS, Map.of(), "killed", -1).output).contains("after step 12");
    assertThat(temp.resolve("killed/stemma.json"))
        .hasSameTextualContentAs(temp.resolve("two/stemma.json"));

    parser(temp).run(temp.resolve("fewer"));
    assertSameButForRounding("fewer");
  }

  @Test
  void underALauncherThatCannotBeJoinedNothingIsTrained() throws Exception {
    Ended missing =
        launch(
            List.of(),
            Map.of("OMPI_COMM_WORLD_SIZE", "2", "STEMMA_MPI_LIBRARY", "libnone.so"),
            "model",
            -1);
    Ended another = launch(List.of(), Map.of("PMI_SIZE", "2"), "model", -1);

    assertThat(missing.output).contains("one of 2 processes", "libnone.so cannot be loaded");
    assertThat(another.output).contains("one of 2 processes", "Open MPI finds 1");
    assertThat(List.of(missing.status, another.status)).doesNotContain(0);
    assertThat(temp.resolve("model-own")).doesNotExist();
  }

  private static void maskWords(Device device, Path data, String name) {
    MaskedBatchesTest.loop(device, MaskedLanguageModel.forTraining(device, Toy.ENCODER, 1), data)
        .run(data.resolve(name));
  }

  /** The last batch of each epoch is one sentence. */
  private static Training parser(Path data) {
    return Training.fromEncoder(Toy.ENCODER)
        .data(data.resolve("train"))
        .dev(data.resolve("dev"))
        .decoder("bilinear")
        .batchSentences(8)
        .epochs(5)
        .rates(3e-3, 5e-3)
        .checkpointSteps(4)
        .device(CPU)
        .resume()
        .build();
  }

  private void assertSameButForRounding(String model) throws IOException {
    assertThat(losses(model)).hasSize(30).containsExactly(losses("one"), within(1e-3));
    assertThat(Scorer.score(parse("one"), parse(model), Scorer.Options.OFFICIAL).f1(Metric.LAS))
        .isGreaterThanOrEqualTo(97);
  }

  private double[] losses(String model) throws IOException {
    return Files.readAllLines(temp.resolve(model).resolve("metrics.jsonl")).stream()
        .filter(line -> line.contains("\"loss\""))
        .mapToDouble(line -> Double.parseDouble(line.replaceAll(".*\"loss\":([^,]+).*", "$1")))
        .toArray();
  }

  private List<Sentence> parse(String model) {
    try (Parser parser = Parser.load(temp.resolve(model), CPU)) {
      return parser.parseAll(Treebanks.read(List.of(temp.resolve("dev")), null));
    }
  }

  private Ended launch(
      List<String> launcher, Map<String, String> variables, String name, int fatalStep)
      throws Exception {
    List<String> command = new ArrayList<>(launcher);
    command.addAll(
        List.of(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "--add-modules=jdk.incubator.vector",
            "--enable-native-access=ALL-UNNAMED",
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-cp",
            System.getProperty("java.class.path"),
            Rank.class.getName(),
            temp.toString(),
            name,
            Integer.toString(fatalStep)));
    Path log = temp.resolve("log");
    ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
    builder.environment().putAll(variables);
    Process process = builder.redirectOutput(log.toFile()).start();
    try {
      assertThat(process.waitFor(Duration.ofMinutes(5))).as("the job ends").isTrue();
      return new Ended(process.exitValue(), Files.readString(log));
    } finally {
      process.descendants().forEach(ProcessHandle::destroyForcibly);
      process.destroyForcibly();
    }
  }
}
