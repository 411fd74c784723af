package dev.stemma.train.internal.experiment;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.stemma.parser.internal.model.Decoder;
import dev.stemma.parser.score.Metric;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.internal.files.Disk;
import dev.stemma.train.Experiment;
import dev.stemma.train.Phase;
import dev.stemma.train.Toy;
import dev.stemma.train.TrainingListener;
import dev.stemma.train.internal.Hyperparameter;
import dev.stemma.train.internal.Pretraining;
import dev.stemma.train.internal.Recipe;
import dev.stemma.train.internal.Trainer;
import dev.stemma.train.internal.TrainingConfig;
import dev.stemma.train.internal.TrainingJob;
import dev.stemma.train.internal.Transfer;
import dev.stemma.train.internal.loop.Destination;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExperimentTest {
  private static final String SPEC =
      """
      {"title": "Toy <script>",
       "treebanks": {"toy": {"train": "train", "sample": 12, "dev": "dev", "tests": {"=1+1|x": "dev"}}},
       "teachers": {"weak": "auto"},
       "settings": {"encoder": "${ENCODER}", "decoder": "bilinear", "epochs": 2, "batch-words": 40,
                    "teacher": ["none", "weak"], "transfer": ["encoder", "all", "union"]},
       "seeds": [1, 2]}
      """;

  @TempDir Path temp;
  private final Device device = Device.open(DeviceOptions.defaults().withName("cpu"));
  private final List<Phase> started = new ArrayList<>();
  private final TrainingListener listener =
      new TrainingListener() {
        @Override
        public void started(Start start) {
          started.add(start.phase());
        }
      };

  @BeforeEach
  void writeData() {
    Toy.treebank(temp.resolve("train"), 30, 1);
    Toy.treebank(temp.resolve("dev"), 10, 2);
    Toy.treebank(temp.resolve("auto"), 20, 3);
  }

  @AfterEach
  void closeDevice() {
    device.close();
  }

  @Test
  void aGridSharesStageOneResumesAndReports() throws Exception {
    Experiment experiment = experiment(SPEC);
    assertThat(experiment.cost()).startsWith("10 of 10 runs");
    assertThat(temp.resolve("out")).doesNotExist();

    String report = Files.readString(experiment.run(listener));

    assertThat(started).hasSize(10).filteredOn(phase -> phase == Phase.PRETRAIN).hasSize(2);
    assertThat(report).contains("# Toy \\<script\\>", "| teacher | transfer | dev | =1+1\\|x |");
    assertThat(report).containsPattern("\\| weak \\| union \\| [\\d.]+ ± [\\d.]+ \\([+-]");
    assertThat(report).contains("| none |  | ");
    assertThat(temp.resolve("out/plot.svg")).content().contains(">no stage one<");
    assertThat(temp.resolve("out/results.csv"))
        .content()
        .hasLineCount(1 + 4 * 2 * 2)
        .contains(",'=1+1|x,");
    var plot =
        DocumentBuilderFactory.newInstance()
            .newDocumentBuilder()
            .parse(temp.resolve("out/plot.svg").toFile());
    assertThat(plot.getElementsByTagName("circle").getLength()).isEqualTo(4 * 2);
    assertThat(plot.getElementsByTagName("script").getLength()).isZero();

    assertThat(experiment(SPEC).run(listener)).hasContent(report);
    assertThat(started).hasSize(10);
    assertThat(experiment(SPEC.replace("[1, 2]", "[1, 2, 3]")).cost()).startsWith("5 of 15 runs");
    Toy.treebank(temp.resolve("auto"), 20, 4);
    assertThat(experiment(SPEC).cost()).startsWith("8 of 10 runs");
  }

  @Test
  void aRunOfTheGridIsTheRunThatTrainDoes() throws IOException {
    experiment(
            SPEC.replace("\"sample\": 12,", "")
                .replace("[\"encoder\", \"all\", \"union\"]", "\"all\"")
                .replace("[1, 2]", "2"))
        .run(listener);
    String last = Files.readAllLines(temp.resolve("out/runs.csv")).getLast();
    TrainingConfig config =
        new TrainingConfig(
            Recipe.DEFAULT,
            Decoder.BILINEAR,
            Set.of(),
            2,
            Map.of(Hyperparameter.EPOCHS, 2.0, Hyperparameter.BATCH_WORDS, 40.0));

    new Trainer(device, listener)
        .train(
            new TrainingJob(
                Toy.ENCODER,
                List.of(temp.resolve("train")),
                List.of(temp.resolve("dev")),
                null,
                config),
            new Pretraining(List.of(temp.resolve("auto")), 20, null, Transfer.ALL),
            new Destination(temp.resolve("alone"), Destination.Mode.CREATE, 0));

    Path model = temp.resolve("out").resolve(last.substring(last.lastIndexOf(',') + 1));
    for (String weights : List.of("model.safetensors", "heads.safetensors")) {
      assertThat(model.resolve(weights))
          .hasSameBinaryContentAs(temp.resolve("alone").resolve(weights));
    }
  }

  @Test
  void aUnionIsRunAgainWhenOnlyTheTeachersTagsChange() throws IOException {
    String union =
        SPEC.replace("[\"encoder\", \"all\", \"union\"]", "\"union\", \"tasks\": \"tree,tags\"")
            .replace("[1, 2]", "1");
    for (String file : List.of("train", "dev", "auto")) {
      tagEveryWord(file, "X");
    }
    experiment(union).run(listener);

    tagEveryWord("auto", "NOUN");

    assertThat(experiment(union).cost()).startsWith("1 of 2 runs");
  }

  @Test
  void aStageOneWithItsOwnSeedServesAllSeedsAndMayBeScoredAlone() throws IOException {
    String shared = SPEC.replace("\"seeds\"", "\"stage-one\": {\"seed\": 7}, \"seeds\"");

    assertThat(experiment(shared).cost()).startsWith("9 of 9 runs");
    assertThat(
            experiment(
                    shared.replace(
                        "[\"encoder\", \"all\", \"union\"]", "\"encoder\", \"stage-two\": false"))
                .cost())
        .startsWith("3 of 3 runs");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
          "epochs": 2       ; "epoch": 2                     ; settings.epoch: unknown key
          "epochs": 2       ; "epochs": [2, 0]               ; settings.epochs: `epochs` is 0
          "epochs": 2       ; "epochs": "2"                  ; give a number
          "epochs": 2       ; "layers": [1, 9]               ; 9
          "epochs": 2       ; "pretrain-decoder": "biaffine" ; one decoder for both
          "bilinear"        ; "linear"                       ; settings.decoder: 'linear' is not a choice
          "none", "weak"    ; "none", "strong"               ; 'strong' is not under teachers
          [1, 2]            ; [1, 1]                         ; seeds: give at least one value, and none twice
          "auto"            ; "gone"                         ; teachers.weak: there is no file
          "dev": "dev"      ; "dev": "spec.json"             ; spec.json:1
          ${ENCODER}        ; ${UNSET}                       ; set the environment variable UNSET
          "auto"            ; "a\\u0000b"                    ; teachers.weak: this is no path
          "epochs": 2       ; "epochs": 2000000000           ; over 1,000,000 epochs
          "sample": 12      ; "sample": 31                   ; too few for a sample of 31
          "seeds"           ; "plot": "lr", "seeds"          ; plot: no run has the setting 'lr'
          "seeds"           ; "seeds                         ; not valid JSON
          """)
  void aMistakeIsRefusedBeforeAnyTraining(String right, String wrong, String message) {
    assertThatThrownBy(() -> experiment(SPEC.replace(right, wrong)))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(message);
    assertThat(temp.resolve("out")).doesNotExist();
  }

  @Test
  void statisticsAreThoseOfAPairedTest() {
    Outcome with = outcome(81, 83, 82.5);
    Outcome without = outcome(80, 81, 79.5);

    // The differences 1, 2, 3 give t = 2√3, and with two degrees of freedom p = 1 - t / √(2 + t²).
    assertThat(with.significance(without, Metric.LAS))
        .isCloseTo(1 - Math.sqrt(12.0 / 14), within(1e-9));
    assertThat(outcome(1, 2, 3).deviation(Metric.LAS)).isEqualTo(1);
    assertThat(outcome(80.3, 0.4).significance(outcome(80.2, 0.3), Metric.LAS)).isNaN();
    assertThat(outcome(1).deviation(Metric.LAS)).isNaN();
    assertThat(outcome(2).significance(outcome(1), Metric.LAS)).isNaN();
  }

  @Test
  void everyShippedSpecIsValid() throws IOException {
    List<Path> specs;
    try (Stream<Path> files = Files.walk(Path.of("../docs/experiments"))) {
      specs = files.filter(file -> file.toString().endsWith(".json")).toList();
    }
    assertThat(specs).hasSizeGreaterThanOrEqualTo(14);
    for (Path spec : specs) {
      for (MatchResult path :
          Pattern.compile("\\$\\{\\w+}/([^\"]+)")
              .matcher(Files.readString(spec))
              .results()
              .toList()) {
        Disk.write(temp.resolve(path.group(1)), "");
      }
      Map<String, String> environment =
          Stream.of("PTB", "BROWN", "UD", "WIKI", "TEACHER", "IWPT")
              .collect(Collectors.toMap(name -> name, _ -> temp.toString()));
      assertThat(Spec.read(spec, environment).variants()).as(spec.toString()).hasSizeGreaterThan(1);
    }
  }

  @Test
  void anEncodersFolderNamesItsRunsAlikeFromAnyWorkingFolder() throws IOException {
    Files.createDirectory(temp.resolve("encoder"));
    Path spec = Files.writeString(temp.resolve("spec.json"), SPEC.replace("${ENCODER}", "encoder"));
    Path relative = Path.of("").toAbsolutePath().relativize(spec);
    assertThat(Spec.read(relative, Map.of()).variants().getFirst().encoder())
        .isEqualTo(Spec.read(spec, Map.of()).variants().getFirst().encoder());
  }

  @Test
  void theBarOfAGainIsTheDeviationOfThePairedGains() throws IOException {
    String text =
        SPEC.replace("[\"encoder\", \"all\", \"union\"]", "\"all\"")
            .replace("\"seeds\"", "\"plot\": \"transfer\", \"seeds\"");
    Spec spec =
        Spec.read(
            Files.writeString(temp.resolve("spec.json"), text), Map.of("ENCODER", Toy.ENCODER));
    List<List<Path>> models = List.of(temp, temp).stream().map(List::of).toList();
    List<Outcome> outcomes =
        List.of(
            new Outcome("toy", spec.variants().getFirst(), "dev", outcome(70, 80).scores(), models),
            new Outcome("toy", spec.variants().getLast(), "dev", outcome(72, 82).scores(), models));
    new ExperimentReport(spec, outcomes).write(temp);
    assertThat(temp.resolve("plot.svg"))
        .content()
        .contains("LAS gained", ">2.00<")
        .containsPattern("M([\\d. ]+) L\\1' stroke='#0072b2'");
  }

  private Experiment experiment(String spec) throws IOException {
    Path file = Files.writeString(temp.resolve("spec.json"), spec);
    return Experiment.plan(device, file, Map.of("ENCODER", Toy.ENCODER), temp.resolve("out"));
  }

  private void tagEveryWord(String name, String upos) throws IOException {
    Path file = temp.resolve(name);
    Files.writeString(
        file, Files.readString(file).replaceAll("(?m)^(\\d+\t\\w+\t_\t)\\w+", "$1" + upos));
  }

  private static Outcome outcome(double... las) {
    return new Outcome(
        "",
        null,
        "",
        DoubleStream.of(las).mapToObj(x -> new Score(Map.of("LAS", x))).toList(),
        List.of());
  }
}
