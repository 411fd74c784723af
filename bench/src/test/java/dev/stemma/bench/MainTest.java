package dev.stemma.bench;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.stemma.bench.counts.BlankEncoder;
import dev.stemma.tensor.internal.Json;
import dev.stemma.transformer.Tokenizer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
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
    assertThat(row.at("/against/0/rounds/0").asDouble()).isPositive().isFinite();
  }

  @Test
  void theLossesAreSetBesideTheReferences() throws IOException {
    assertThat(medians("losses-tiny-cpu.json", "losses")).hasSize(3);
  }

  @Test
  void eachSubjectOfAnEncoderGivesItsRows() throws IOException {
    String only = "--only=tiny|operation (gather|scatterAdd)$|search|eval";

    assertThat(medians("table-cpu.json", "table", "--peers=none", only)).hasSize(32);
  }

  private List<JsonNode> medians(String report, String... command) throws IOException {
    Path treebank =
        Files.writeString(
            out.resolve("tiny.conllu"),
            "1\tDogs\t_\t_\t_\t_\t2\tnsubj\t_\t_\n2\tbark\t_\t_\t_\t_\t0\troot\t_\t_\n\n");
    Path encoder = Files.createDirectory(out.resolve("tiny"));
    new BlankEncoder("bert", 1, 64)
        .saveRandom(
            encoder, Tokenizer.load(Path.of("../transformer/src/test/resources/encoders/bert")));
    List<String> arguments = new ArrayList<>(List.of(command));
    arguments.addAll(
        List.of(
            "--quick",
            "--batch-words=4",
            "--encoder=" + encoder,
            "--treebank=" + treebank,
            "--out=" + out));

    assertThat(Main.run(arguments.toArray(String[]::new))).isZero();
    List<JsonNode> medians = Json.read(out.resolve(report)).findValues("median");
    assertThat(medians).allSatisfy(median -> assertThat(median.asDouble()).isPositive().isFinite());
    return medians;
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
