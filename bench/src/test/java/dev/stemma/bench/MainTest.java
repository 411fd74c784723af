package dev.stemma.bench;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.stemma.tensor.internal.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MainTest {
  @TempDir Path out;

  @Test
  void aCaseIsTimedBesideItsLimit() {
    int status =
        Main.run("operations", "--quick", "--device=reference", "--only=^fill", "--out=" + out);

    JsonNode row = Json.read(out.resolve("operations-reference.json")).at("/rows/0");
    assertThat(status).isZero();
    assertThat(row.at("/name").asText()).isEqualTo("fill");
    assertThat(row.at("/median").asDouble()).isPositive().isFinite();
    assertThat(row.at("/against/rounds/0").asDouble()).isPositive().isFinite();
  }

  @ParameterizedTest
  @CsvSource({"whole, 4", "losses, 3"})
  void theWholeParserRuns(String command, int rows) throws IOException {
    Path treebank =
        Files.writeString(
            out.resolve("tiny.conllu"),
            "1\tDogs\t_\t_\t_\t_\t2\tnsubj\t_\t_\n2\tbark\t_\t_\t_\t_\t0\troot\t_\t_\n\n");

    int status =
        Main.run(
            command,
            "--quick",
            "--batch-words=4",
            "--encoder=../transformer/src/test/resources/encoders/bert",
            "--treebank=" + treebank,
            "--out=" + out);

    JsonNode report = Json.read(out.resolve(command + "-bert-cpu.json"));
    assertThat(status).isZero();
    assertThat(report.findValues("median"))
        .hasSize(rows)
        .allSatisfy(median -> assertThat(median.asDouble()).isPositive().isFinite());
  }

  @ParameterizedTest
  @ValueSource(strings = {"--device=abacus", "--only=no such case", "--treebank=no-such-file"})
  void aMistakeIsRefusedAndWritesNothing(String mistake) {
    List<String> arguments = new ArrayList<>(List.of("text", "--quick", "--out=" + out, mistake));
    Stream.of("--device=reference", "--only=Eisner")
        .filter(usual -> !usual.startsWith(mistake.substring(0, 4)))
        .forEach(arguments::add);

    assertThat(Main.run(arguments.toArray(String[]::new))).isEqualTo(2);
    assertThat(out).isEmptyDirectory();
  }
}
