package dev.stemma.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.stemma.autograd.Step;
import dev.stemma.cli.Main;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions;
import dev.stemma.transformer.Encoder;
import dev.stemma.transformer.EncoderOptions;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OtherCommandsTest extends CommandFixture {
  @Test
  void embedGivesTheEncodersStatesForEachLine() throws IOException {
    List<String> lines =
        pipe("a b\n\n[MASK]\n", "embed", "--device", "cpu", "--encoder", ENCODER)
            .succeeded()
            .lines()
            .toList();

    assertThat(lines).hasSize(3);
    assertThat(lines.get(1)).startsWith("{\"ids\": [3, 4], ");
    JsonNode last = new ObjectMapper().readTree(lines.getLast());
    assertThat(last.path("ids")).hasToString("[3,5,4]");
    try (Device device = Device.open(DeviceOptions.defaults().withName("reference"));
        Step step = Step.inference(device)) {
      Encoder encoder = Encoder.load(device, ENCODER, EncoderOptions.defaults());
      float[] states = encoder.encode(step, new int[][] {{3, 5, 4}}).toArray();
      float[][] printed = new ObjectMapper().treeToValue(last.path("hidden"), float[][].class);
      assertThat(printed).hasDimensions(3, 18);
      assertThat(printed[2]).containsExactly(Arrays.copyOfRange(states, 36, 54), within(1e-4f));
    }
  }

  @Test
  void embedRefusesALongLineButTokenizesIt() {
    String text = "a\n" + "a ".repeat(18);

    Result refused = pipe(text, "embed", "--encoder", ENCODER);

    refused.refused("standard input:2", "20 pieces", "--ids-only");
    assertThat(refused.out()).hasLineCount(1);
    assertThat(pipe(text, "embed", "--encoder", ENCODER, "--ids-only").succeeded())
        .isEqualTo("{\"ids\": [3, 6, 4]}\n{\"ids\": [3, " + "6, ".repeat(18) + "4]}\n");
  }

  @Test
  void evalPrintsTheOfficialTable() throws IOException {
    Path files = Path.of("../parser/src/test/resources/score");

    assertThat(
            run("eval", files.resolve("gold.conllu"), files.resolve("system.conllu")).succeeded())
        .isEqualTo(Files.readString(files.resolve("table.txt")));
    run("eval", files.resolve("gold.conllu"), TREES).refused("trees.conllu");
  }

  @Test
  void doctorNamesWhatIsInUseAndTriesEachPrecision() {
    assertThat(run("doctor", "--device", "cpu", "--threads", 3).succeeded())
        .contains(Runtime.version().toString(), " on 3 threads", "in use  cpu")
        .contains(
            "fp32    right",
            "bf16    right",
            "int16   right",
            "int8    right",
            "int7    right",
            " GOP/s: ");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"train", "pretrain", "experiment", "parse", "serve", "eval", "embed", "doctor"})
  void everyCommandIsListedAndEveryFlagIsInTheManual(String command) throws IOException {
    assertThat(run("--help").succeeded()).contains(command);
    List<String> flags =
        Pattern.compile("--[a-z-]+")
            .matcher(run(command, "--help").succeeded())
            .results()
            .map(MatchResult::group)
            .toList();
    assertThat(Files.readString(Path.of("../docs/commands.md"))).contains(flags);
  }

  @Test
  void noCommandOrAMisspeltOneIsBadUsage() {
    run().refused("Usage:");
    run("prase").refused("parse");
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aClosedOutputIsAPlainFailureAndTheLibrarySpeaksAsTheCommandDoes() throws Exception {
    Path java = Path.of(System.getProperty("java.home"), "bin", "java");
    List<String> shell = List.of("sh", "-c", "exec \"$@\" >&-", "sh");
    List<String> withoutVectors =
        List.of(
            "-Dstemma.cpu=vector-api",
            "-cp",
            System.getProperty("java.class.path"),
            Main.class.getName());
    Process process =
        new ProcessBuilder(
                words(
                    shell,
                    java,
                    withoutVectors,
                    "parse",
                    "--device",
                    "cpu",
                    "--model",
                    MODEL,
                    TREES))
            .start();
    String err = new String(process.getErrorStream().readAllBytes(), StandardCharsets.UTF_8);
    assertThat(process.waitFor()).as(err).isEqualTo(1);
    assertThat(err)
        .contains("stemma: Not using the cpu device", "stemma: Cannot write standard output")
        .doesNotContain("WARN ");
  }

  @Test
  void aFileThatMayNotBeReadIsTheUsersMistake() {
    InputStream denied =
        new FilterInputStream(InputStream.nullInputStream()) {
          @Override
          public int read(byte[] bytes, int offset, int length) throws IOException {
            throw new AccessDeniedException("secret");
          }
        };
    connect(denied, OutputStream.nullOutputStream(), "embed", "--encoder", ENCODER, "--ids-only")
        .refused("secret: access is denied");
  }
}
