package dev.stemma.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.stemma.cli.Main;
import dev.stemma.tensor.internal.Json;
import dev.stemma.tensor.internal.files.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TrainCommandTest extends CommandFixture {
  private static final List<String> DATA =
      List.of("--device", "cpu", "--encoder", ENCODER, "--train", TREES, "--batch-words", "20");

  @Test
  void trainParseAndEvalAgreeOnTheDevScore() throws IOException {
    Path model = temp.resolve("my model");
    Path parsed = temp.resolve("parsed.conllu");

    Result trained =
        run(
            "train",
            DATA,
            "--tasks",
            "tree",
            "--dev",
            TREES,
            "--out",
            model,
            "--epochs",
            1,
            "--layers",
            1,
            "--precision",
            "fp32");
    run("parse", "--device", "cpu", "--precision", "fp32", "--model", model, TREES, "-o", parsed)
        .succeeded();
    JsonNode scores = new ObjectMapper().readTree(run("eval", TREES, parsed, "--json").succeeded());

    assertThat(trained.succeeded()).isEmpty();
    assertThat(trained.err())
        .contains(
            String.format(Locale.ROOT, "dev LAS %.2f,", scores.path("LAS").asDouble()), "(saved)");
    assertThat(Json.read(model.resolve("config.json")).path("num_hidden_layers").asInt())
        .isEqualTo(1);
    List<Object> again = List.of("--tasks", "tree", "--dev", TREES, "--epochs", 1, "--layers", 1);
    assertThat(run("train", DATA, again, "--out", model, "--resume").err())
        .contains("Nothing to resume");
    run("train", DATA, "--out", model, "--resume").refused("--epochs was 1 and is not given");
    run("train", DATA, "--out", model).refused("--overwrite");
  }

  @Test
  void fromGoesOnWithAModelsOwnShapeAndWeights() {
    Path model = temp.resolve("model");
    List<Object> train = List.of("train", "--device", "cpu", "--train", TREES, "--max-steps", 1);

    run(train, "--from", MODEL, "--out", model, "--lr", 0, "--head-lr", 0, "--recipe", "two-stage")
        .succeeded();

    for (String file : List.of("model.safetensors", "heads.safetensors")) {
      assertThat(model.resolve(file)).hasSameBinaryContentAs(Path.of(MODEL, file));
    }
    // The old model is of format 1, and gains what that lacks.
    ObjectNode settings = (ObjectNode) Json.read(model.resolve("parser.json"));
    assertThat(settings.remove("folds_typography").asBoolean()).isTrue();
    settings.remove("rules");
    assertThat(settings).isEqualTo(Json.read(Path.of(MODEL, "parser.json")));
    run(train, "--from", model, "--out", model, "--overwrite").refused("--out");
    run(train, "--from", ENCODER, "--out", model, "--overwrite").refused("holds no parser");
  }

  @Test
  void anEncoderThatCannotReadTheDataIsRefusedUnlessOverruled() throws IOException {
    Path tamil =
        file(
            "ta.conllu",
            "1\tஅவன்\t_\t_\t_\t_\t2\tnsubj\t_\t_\n2\te\t_\t_\t_\t_\t0\troot\t_\t_\n\n");
    Path model = temp.resolve("model");
    List<Object> train = List.of("train", "--train", tamil, "--out", model, "--max-steps", 1);

    run(train, "--encoder", ENCODER)
        .refused("50% of", "--encoder", "FacebookAI/xlm-roberta-base", "--allow-unknown-words");
    run(train, "--from", MODEL).refused("50% of");
    assertThat(model).doesNotExist();
    assertThat(run(train, "--encoder", ENCODER, "--allow-unknown-words").err())
        .contains("will cost accuracy", "The model is in");
  }

  @Test
  void pretrainLeavesAParserAndAnEncoder() throws IOException {
    Path first = temp.resolve("first");
    Path broken = file("broken.conllu", "1\te\t_\n");

    Result trained = run("pretrain", DATA, "--train", broken, "--out", first);

    assertThat(trained.err()).contains("Skipped 1 malformed", "Pretraining", "1 epoch(s)");
    assertThat(first.resolve("parser.json")).content().contains("bilinear");
    assertThat(run("parse", "--model", first, TREES).succeeded()).contains("\troot\t");
    assertThat(pipe("a", "embed", "--encoder", first).succeeded()).contains("hidden");
  }

  @Test
  void aRunKilledWithSigkillResumesBitForBit() throws Exception {
    List<Object> train =
        List.of(
            "train",
            "--decoder",
            "bilinear",
            "--dev",
            TREES,
            "--pretrain",
            TREES,
            "--max-steps",
            40,
            "--checkpoint-steps",
            3,
            "--resume");
    Path unbroken = temp.resolve("unbroken");
    Path killed = temp.resolve("killed");
    run(train, DATA, "--out", unbroken).succeeded();

    killOnce(
        killed.resolve("checkpoint/stage-one/checkpoint/state/stemma.json"),
        train,
        DATA,
        "--out",
        killed);
    killOnce(killed.resolve("checkpoint/state/stemma.json"), train, DATA, "--out", killed);
    Result resumed = run(train, DATA, "--out", killed);

    assertThat(resumed.err()).contains("Resuming after step", "The model is in");
    assertThat(killed.resolve("stemma.json"))
        .hasSameTextualContentAs(unbroken.resolve("stemma.json"));
    assertThat(untimedLog(killed)).isEqualTo(untimedLog(unbroken));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          --epochs 0                      | --epochs is 0
          --epochs many                   | 'many'
          --epochs 2000000000             | over 1,000,000 epochs
          --max-steps 2000000000          | over 1,000,000 epochs
          --lr -1                         | --lr is -1
          --head-lr NaN                   | --head-lr is NaN
          --warmup 100                    | a share of the steps
          --dropout 1                     | below 1
          --layers 3                      | 3
          --checkpoint-steps 0            | --checkpoint-steps is 0
          --tasks tree,poems              | 'poems' is not a choice
          --recipe fast                   | default, two-stage
          --resume --overwrite            | Pass one of them
          --from model                    | Drop --encoder
          --transfer all                  | --pretrain
          --dev missing.conllu            | missing.conllu: there is no such file
          --pretrain missing.conllu       | missing.conllu: there is no such file
          --epoch 3                       | --epochs
          """)
  void aMistakeIsRefusedBeforeAnythingIsWritten(String flags, String message) {
    Path model = temp.resolve("model");

    run("train", DATA, "--out", model, List.of(flags.split(" ", -1))).refused(message);

    assertThat(model).doesNotExist();
  }

  @Test
  void aFolderThatCannotBeMadeIsTheUsersMistake() throws IOException {
    run("train", DATA, "--out", file("plain", "").resolve("model"))
        .refused("Cannot write", "another place");
    run("train", DATA, "--out", "").refused("the path is empty");
    run("train", DATA, "--out", "a\0b").refused("this is no path");
  }

  @Test
  void aModelThatServesAsAnEncoderIsCheckedAndReadWhereItsFilesAre() throws IOException {
    Path killed = temp.resolve("killed");
    Path next = Files.createDirectories(killed.resolve(".next"));
    for (Path file : Disk.list(Path.of(MODEL))) {
      Files.copy(file, next.resolve(file.getFileName()));
    }
    assertThat(pipe("a", "embed", "--encoder", killed).succeeded())
        .isEqualTo(pipe("a", "embed", "--encoder", MODEL).succeeded());

    byte[] weights = Files.readAllBytes(next.resolve("model.safetensors"));
    weights[weights.length - 9] ^= 1;
    Files.write(next.resolve("model.safetensors"), weights);
    pipe("a", "embed", "--encoder", killed).refused("model.safetensors: damaged");
    run("train", "--encoder", killed, "--train", TREES, "--out", temp.resolve("model"))
        .refused("model.safetensors: damaged");
  }

  @Test
  void aStageOneThatIsShorterThanAskedForSaysSo() {
    Result trained =
        run(
            "train",
            DATA,
            "--decoder",
            "bilinear",
            "--max-steps",
            1,
            "--pretrain",
            TREES,
            "--pretrain-sentences",
            99,
            "--out",
            temp);
    assertThat(trained.err()).contains("only 24 of the 99 sentences", "The model is in");
  }

  /** Runs a command in a process of its own, and kills that when a file appears. */
  private static void killOnce(Path sign, Object... arguments) throws Exception {
    Path java = Path.of(System.getProperty("java.home"), "bin", "java");
    List<String> jvm =
        List.of(
            "--add-modules=jdk.incubator.vector",
            "--enable-native-access=ALL-UNNAMED",
            "-cp",
            System.getProperty("java.class.path"));
    Process process =
        new ProcessBuilder(words(java, jvm, Main.class.getName(), List.of(words(arguments))))
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .start();
    try {
      while (!Files.exists(sign)) {
        assertThat(process.waitFor(Duration.ofMillis(1))).as("ended before " + sign).isFalse();
      }
    } finally {
      process.destroyForcibly().waitFor();
    }
    assertThat(process.exitValue()).isEqualTo(128 + 9);
  }

  private static String untimedLog(Path model) throws IOException {
    return Files.readString(model.resolve("metrics.jsonl")).replaceAll("second\":\\d+", "");
  }
}
