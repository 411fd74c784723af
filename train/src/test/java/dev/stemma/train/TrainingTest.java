package dev.stemma.train;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.stemma.nn.Sgd;
import dev.stemma.parser.Parser;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.Task;
import dev.stemma.parser.internal.io.Treebanks;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.Safetensors;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TrainingTest {
  @TempDir Path temp;

  @Test
  void aCancelledRunResumesFromThatStepToTheSameModel() {
    Training training = settings().resume().build();
    training.run(temp.resolve("whole"));
    List<Long> steps = new ArrayList<>();
    TrainingListener listener =
        new TrainingListener() {
          @Override
          public void stepped(Progress progress) {
            steps.add(progress.step());
          }

          @Override
          public boolean isCancelled() {
            return steps.size() == 3;
          }
        };
    assertThatThrownBy(() -> training.run(temp.resolve("cut"), listener))
        .isInstanceOf(CancellationException.class);
    training.run(temp.resolve("cut"), listener);
    assertThat(steps).containsExactly(1L, 2L, 3L, 4L, 5L);
    assertThat(temp.resolve("cut/stemma.json"))
        .hasSameTextualContentAs(temp.resolve("whole/stemma.json"));
  }

  @Test
  void anInterruptCancelsAndLeavesNoThread() {
    Set<Thread> before = Thread.getAllStackTraces().keySet();
    TrainingListener interrupting =
        new TrainingListener() {
          @Override
          public void stepped(Progress progress) {
            Thread.currentThread().interrupt();
          }
        };
    Throwable end =
        catchThrowable(() -> settings().build().run(temp.resolve("model"), interrupting));
    assertThat(Thread.interrupted()).isTrue();
    assertThat(end).isInstanceOf(CancellationException.class);
    assertThat(Thread.getAllStackTraces().keySet())
        .filteredOn(t -> t.getName().startsWith("stemma"))
        .isSubsetOf(before);
  }

  @Test
  void aTwoStageModelTrainsFurtherAndStreams() {
    Path first = temp.resolve("first");
    settings().pretrain(Toy.treebank(temp.resolve("auto"), 5, 3)).build().run(first);
    Path gold = ToyText.treebank(temp.resolve("full"), 5, 3);
    Training.fromModel(first)
        .data(gold)
        .tasks(Task.TAGS, Task.TREE)
        .maxSteps(1)
        .build()
        .run(temp.resolve("second"));
    try (Parser parser = Parser.load(temp.resolve("second"));
        Stream<Sentence> fromFile = parser.parse(gold)) {
      assertThat(parser.tasks()).containsExactlyInAnyOrder(Task.TAGS, Task.TREE);
      assertThat(fromFile)
          .containsExactlyElementsOf(parser.parseAll(Treebanks.read(List.of(gold), null)));
      Sentence sentence = Sentence.of(Collections.nCopies(15, "a"));
      assertThat(parser.parseAll(Stream.generate(() -> sentence)).findFirst())
          .contains(parser.parse(sentence));
      assertThatThrownBy(() -> parser.parse("Raw text"))
          .hasMessageContaining("cannot split raw text");
    }
  }

  @Test
  void anOptimizerOfOnesOwnGetsTheRecipesSettingsAndMustStayForAResume() {
    List<Double> rates = new ArrayList<>();
    Training own =
        settings()
            .lr(0.25)
            .headLr(0.5)
            .optimizer(
                (device, given) -> {
                  given.groups().forEach(group -> rates.add(group.rate()));
                  return new Sgd(device, given, 0.9);
                })
            .build();
    Path model = temp.resolve("model");
    assertThatThrownBy(() -> own.run(model, TrainingLoopTest.cancelAt(2)))
        .isInstanceOf(CancellationException.class);

    assertThat(rates).containsExactly(0.25, 0.5);
    try (var state = Safetensors.open(model.resolve("checkpoint/state/optimizer.safetensors"))) {
      assertThat(state.names()).isNotEmpty().allMatch(name -> name.endsWith(".velocity"));
    }
    assertThatThrownBy(() -> settings().rates(0.25, 0.5).resume().build().run(model))
        .hasMessageContaining("`optimizer` was your own");
  }

  @Test
  void mistakesAreRefusedAsTheyAreMade() {
    assertThatThrownBy(() -> settings().epochs(0)).isInstanceOf(InvalidInputException.class);
    assertThatThrownBy(() -> settings().recipe("best")).hasMessageContaining("diaparser");
    assertThatThrownBy(() -> Training.fromEncoder("x").build()).hasMessageContaining("data()");
    assertThatThrownBy(() -> Training.fromModel(temp).data(temp).pretrain(temp).build())
        .hasMessageContaining("no first stage");
  }

  private Training.Builder settings() {
    return Training.fromEncoder(Toy.ENCODER)
        .data(Toy.treebank(temp.resolve("train"), 20, 1))
        .batchWords(30)
        .maxSteps(5);
  }
}
