package dev.stemma.transformer.task;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stemma.autograd.Step;
import dev.stemma.nn.AdamW;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.InvalidInputException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

class QuestionAnswererTest {
  static final List<Fixture> FAMILIES = Fixture.all("tiny-answerers");

  @TempDir Path scratch;
  @AutoClose final Device device = Fixture.cpu();

  @ParameterizedTest
  @FieldSource("FAMILIES")
  void learnsAndSavesAsTransformersDoes(Fixture fixture) throws IOException {
    String folder = fixture.assemble(scratch, "answerer");
    var examples = List.of(new AnsweredQuestion("She?", "The parser reads.", 4, 10));
    try (var model = QuestionAnswerer.forTraining(device, folder, 1)) {
      fixture.assertGradients(device, model.parameters(), step -> model.loss(step, examples));
    }
    String tagger = fixture.assemble(scratch, "tagger");
    assertThatThrownBy(() -> QuestionAnswerer.load(device, tagger))
        .hasMessageContaining("ForTokenClassification");
    try (var model = QuestionAnswerer.forTraining(device, tagger, 1)) {
      model.save(scratch.resolve("saved"));
    }
    Fixture.assertSavedAlike(scratch.resolve("saved"), Path.of(folder));
  }

  @Test
  void answersAsThePipelineDoes() throws IOException {
    Fixture fixture = Fixture.all("tiny-answers").getFirst();
    try (var model = QuestionAnswerer.load(device, fixture.assemble(scratch, "answerer"))) {
      fixture.assertAnswers(model);
    }
  }

  @Test
  void learnsAnAnswerInALaterWindowAndThatThereIsNone() throws IOException {
    String context = "a ".repeat(70) + "s t" + " a".repeat(30);
    var examples =
        List.of(
            new AnsweredQuestion("e", context, 140, 143), new AnsweredQuestion("e", "a a", 0, 0));
    try (var model = QuestionAnswerer.forTraining(device, bert(), 1);
        AdamW optimizer = AdamW.builder().train(model.parameters(), 0.02).build(device)) {
      assertThat(model.exactMatch(examples)).isLessThan(1);
      for (int i = 0; i < 80; i++) {
        try (Step step = Step.training(device, 1, i)) {
          step.backward(model.loss(step, examples));
        }
        optimizer.update();
      }
      assertThat(model.answer("e", context))
          .returns(140, Answer::start)
          .returns("s t", Answer::text);
      assertThat(model.answerIfAny("e", "a a")).isEmpty();
      assertThat(model.exactMatch(examples)).isEqualTo(1);
    }
  }

  @Test
  void anEmptyContextHasAnEmptyAnswerAndAnOverlongQuestionIsRefused() throws IOException {
    try (var model = QuestionAnswerer.load(device, bert())) {
      assertThat(model.answer("She?", " \n")).isEqualTo(new Answer("", 0, 0, 0));
      assertThat(model.answer(List.of())).isEmpty();
      assertThatThrownBy(() -> model.answer("a ".repeat(40), "The parser reads."))
          .isInstanceOf(InvalidInputException.class);
    }
    assertThatThrownBy(() -> new AnsweredQuestion("a", "b", 0, 2))
        .isInstanceOf(InvalidInputException.class);
  }

  private String bert() throws IOException {
    return FAMILIES.getFirst().assemble(scratch, "answerer");
  }
}
