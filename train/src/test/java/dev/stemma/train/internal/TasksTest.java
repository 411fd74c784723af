package dev.stemma.train.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stemma.parser.Parser;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.SurfaceToken;
import dev.stemma.parser.Task;
import dev.stemma.parser.Word;
import dev.stemma.parser.internal.Annotator;
import dev.stemma.parser.internal.io.Treebanks;
import dev.stemma.parser.internal.model.Decoder;
import dev.stemma.parser.internal.model.ModelSettings;
import dev.stemma.parser.internal.store.LexiconFile;
import dev.stemma.parser.internal.store.ModelFolder;
import dev.stemma.parser.internal.tags.LemmaRule;
import dev.stemma.parser.score.Metric;
import dev.stemma.parser.score.Scorer;
import dev.stemma.parser.score.Scores;
import dev.stemma.tensor.DeviceOptions;
import dev.stemma.train.Experiment;
import dev.stemma.train.Toy;
import dev.stemma.train.ToyText;
import dev.stemma.train.internal.data.GoldCorpus;
import dev.stemma.train.internal.experiment.Spec;
import dev.stemma.train.internal.loop.Destination;
import dev.stemma.train.internal.loop.Destination.Mode;
import dev.stemma.train.internal.loop.SettingNames;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TasksTest extends TrainingFixture {
  @BeforeEach
  void annotateData() {
    ToyText.treebank(train, 40, 1);
    ToyText.treebank(dev, 20, 2);
  }

  @Test
  void oneRunLearnsEveryLayerAndThenParsesRawText() throws IOException {
    train(
        job(
            Decoder.BIAFFINE,
            Map.of(
                Hyperparameter.EPOCHS,
                45.0,
                Hyperparameter.LR,
                3e-3,
                Hyperparameter.HEAD_LR,
                3e-3,
                Hyperparameter.DROPOUT,
                0.0,
                Hyperparameter.SEGMENTER_STEPS,
                50.0)),
        Mode.CREATE,
        SILENT);
    List<Sentence> gold = Treebanks.read(List.of(dev), null);
    try (Parser parser = Parser.load(out, DeviceOptions.defaults().withName("cpu"))) {
      assertThat(parser.tasks()).containsExactlyInAnyOrder(Task.values());
      List<Sentence> parsed =
          parser.parse(gold.stream().map(SurfaceToken::text).collect(Collectors.joining()));
      Scores scores = Scorer.score(gold, parsed, Scorer.Options.OFFICIAL);
      for (Metric metric :
          List.of(
              Metric.SENTENCES,
              Metric.WORDS,
              Metric.ALL_TAGS,
              Metric.LEMMAS,
              Metric.LAS,
              Metric.ELAS)) {
        assertThat(scores.f1(metric)).as(metric.name()).isGreaterThan(90);
      }
      assertThat(parsed.getFirst().words()).anyMatch(word -> word.dependencies().contains("xsubj"));
    }
    assertThat(Files.readAllLines(out.resolve("metrics.jsonl")).getLast())
        .contains("dev_elas", "dev_las", "dev_upos");
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 5, 9})
  void aRunStoppedInOrAfterItsSegmenterResumesExactly(int steps) throws IOException {
    TrainingJob job =
        job(
            Decoder.BILINEAR,
            Map.of(Hyperparameter.SEGMENTER_STEPS, 4.0, Hyperparameter.EPOCHS, 2.0));
    train(job, Mode.CREATE, SILENT);
    String whole = contents(out);
    out = temp.resolve("stopped");
    assertThatThrownBy(() -> train(job, Mode.CREATE, stopAt(steps))).isInstanceOf(Stop.class);
    train(job, Mode.RESUME, SILENT);
    assertThat(contents(out)).isEqualTo(whole);
  }

  @Test
  void goingOnKeepsThePartThatIsNotTrained() {
    train(only(Toy.ENCODER, Task.SEGMENT, Task.TREE), Mode.CREATE, SILENT);
    Path graphs = further(Task.GRAPH);
    Path splitter = further(Task.SEGMENT);
    assertThat(tasks(graphs)).containsExactlyInAnyOrder(Task.GRAPH, Task.TAGS, Task.SEGMENT);
    assertThat(graphs.resolve("segmenter.safetensors"))
        .hasSameBinaryContentAs(out.resolve("segmenter.safetensors"));
    assertThat(splitter.resolve("heads.safetensors"))
        .hasSameBinaryContentAs(out.resolve("heads.safetensors"));
    assertThat(splitter.resolve("segmenter.json"))
        .hasSameBinaryContentAs(out.resolve("segmenter.json"));
    assertThat(tasks(splitter)).containsExactlyInAnyOrder(Task.TREE, Task.SEGMENT);
  }

  @Test
  void goingOnWithLessKeepsEveryOldClassAndWord() throws IOException {
    train(only(Toy.ENCODER, Task.TREE, Task.TAGS), Mode.CREATE, SILENT);
    Files.writeString(
        train, "1\te\tex\tNOUN\t_\tCase=Nom\t0\troot\t_\t_\n2\tf\tfx\tX\t_\t_\t1\tflat\t_\t_\n\n");

    Path folder = temp.resolve("further");
    new Trainer(device, SILENT)
        .trainFurther(
            only(out.toString(), Task.TREE, Task.TAGS), new Destination(folder, Mode.CREATE, 0));

    ModelSettings old = ModelFolder.settings(out);
    ModelSettings now = ModelFolder.settings(folder);
    assertThat(now.labels().names()).containsAll(old.labels().names()).contains("flat");
    assertThat(now.tags().upos()).containsExactlyInAnyOrder("VERB", "X", "NOUN");
    assertThat(now.tags().features()).containsAll(old.tags().features());
    assertThat(now.tags().lemmas())
        .containsAll(old.tags().lemmas())
        .contains(LemmaRule.of("e", "ex"));
    assertThat(LexiconFile.read(folder).lines())
        .containsAll(LexiconFile.read(out).lines())
        .contains("ex\tNOUN");
  }

  @Test
  void aSegmenterAloneNeedsNoEncoderAndGivesNoHeads() {
    train(only("none", Task.SEGMENT), Mode.CREATE, SILENT);
    try (Parser parser = Parser.load(out, DeviceOptions.defaults().withName("cpu"))) {
      assertThat(parser.tasks()).containsExactly(Task.SEGMENT);
      assertThat(parser.parse("e").getFirst().words())
          .extracting(Word::head)
          .containsExactly(Word.NO_HEAD);
    }
    assertThatThrownBy(() -> further(Task.TREE)).hasMessageContaining("a segmenter alone");
  }

  @Test
  void aTaskThatTheDataLacksAndABrokenGraphAreRefused() throws IOException {
    Files.writeString(train, Files.readString(train).replaceFirst("0:root", "99:root"));
    assertThatThrownBy(() -> train(job(), Mode.CREATE, SILENT))
        .hasMessageMatching(".*train.conllu:\\d+: DEPS .*");
    Toy.treebank(train, 5, 1);
    for (Task task : List.of(Task.GRAPH, Task.TAGS, Task.SEGMENT)) {
      assertThatThrownBy(() -> train(only(Toy.ENCODER, task), Mode.CREATE, SILENT))
          .hasMessageContaining("Leave '" + SettingNames.of(task) + "' out");
    }
    assertThat(out).doesNotExist();
  }

  @Test
  void aSmallTreebankComesMoreOftenUnlessItIsAPartOfALargerOne() {
    Path large = Toy.treebank(temp.resolve("x-ud-train-a.conllu"), 90, 1);
    for (var entry : Map.of("y-ud-train.conllu", 120, "./x-ud-train-b.conllu", 100).entrySet()) {
      GoldCorpus corpus =
          new GoldCorpus(
              List.of(large, ToyText.treebank(temp.resolve(entry.getKey()), 10, 2)),
              null,
              Set.of());
      List<Sentence> epoch = new ArrayList<>();
      corpus.shuffled(1, epoch::add);
      assertThat(epoch).hasSize(entry.getValue()).containsAll(corpus.trees());
      assertThat(corpus.stats().tasks()).containsExactlyInAnyOrder(Task.values());
    }
  }

  @Test
  void anExperimentMergesModelsTrainedApartAfterAMultilingualRun() throws IOException {
    String spec =
        """
        {"title": "t",
         "treebanks": {"a": {"encoder": "${E}", "train": "train.conllu", "tests": {"test": "dev.conllu"}},
                       "b": {"train": "dev.conllu", "tests": {"test": "dev.conllu"}}},
         "settings": {"encoder": "${E}", "recipe": "diaparser", "tasks": "tree,graph,segment", "max-steps": 1,
                      "segmenter-steps": 1, "apart": true, "multilingual": true},
         "scoring": {"raw-text": true, "collapse": true, "metric": "elas"}}""";
    Path file = Files.writeString(temp.resolve("spec.json"), spec);
    Experiment experiment = Experiment.plan(device, file, Map.of("E", Toy.ENCODER), out);
    assertThat(experiment.cost()).startsWith("6 of 6 runs");
    assertThat(experiment.run(SILENT)).content().contains("ELAS from raw text");
    assertThat(out.resolve("runs.csv"))
        .content()
        .contains("Tokens,Sentences,Words,UAS,LAS,ELAS,EULAS")
        .containsPattern(",runs/\\w+ runs/\\w+\n");
    Files.writeString(file, spec.replace(",segment\"", "\""));
    assertThatThrownBy(() -> Spec.read(file, Map.of("E", Toy.ENCODER)))
        .hasMessageContaining("Add segment");
  }

  private TrainingJob only(String encoder, Task... tasks) {
    TrainingConfig config =
        job(
                Decoder.BILINEAR,
                Map.of(Hyperparameter.MAX_STEPS, 1.0, Hyperparameter.SEGMENTER_STEPS, 2.0))
            .config();
    return new TrainingJob(
        encoder, List.of(train), List.of(dev), null, config.withTasks(Set.of(tasks)));
  }

  private Path further(Task task) {
    Path folder = temp.resolve(task.name());
    new Trainer(device, SILENT)
        .trainFurther(only(out.toString(), task), new Destination(folder, Mode.CREATE, 0));
    return folder;
  }

  private Set<Task> tasks(Path folder) {
    try (Annotator annotator = Annotator.load(device, folder)) {
      return annotator.tasks();
    }
  }
}
