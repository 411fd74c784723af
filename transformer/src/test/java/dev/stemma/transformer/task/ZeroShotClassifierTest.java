package dev.stemma.transformer.task;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stemma.autograd.Step;
import dev.stemma.tensor.Device;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ZeroShotClassifierTest {
  private static final List<String> JUDGEMENTS = List.of("entailment", "neutral", "contradiction");

  @TempDir Path scratch;
  @AutoClose final Device device = Fixture.cpu();

  @Test
  void ranksAsThePipelineDoesAlsoAfterSaving() throws IOException {
    try (var model = ZeroShotClassifier.load(device, folder(JUDGEMENTS))) {
      model.save(scratch.resolve("saved"));
    }
    try (var model = ZeroShotClassifier.load(device, scratch.resolve("saved").toString())) {
      Fixture.all("tiny-zero-shot").getFirst().assertZeroShot(model);
    }
  }

  @Test
  void itsLossIsTheClassifiers() throws IOException {
    String folder = folder(JUDGEMENTS);
    var examples = List.of(new LabeledText("The parser reads.", "She said", "neutral"));
    try (var model = ZeroShotClassifier.forTraining(device, folder);
        var classifier = TextClassifier.forTraining(device, folder, JUDGEMENTS, 1);
        Step step = Step.training(device, 1, 0)) {
      assertThat(model.loss(step, examples).item())
          .isEqualTo(classifier.loss(step, examples).item());
    }
  }

  @Test
  void mistakesAreRefused() throws IOException {
    String sentiment = folder(List.of("low", "middle", "high"));
    assertThatThrownBy(() -> ZeroShotClassifier.load(device, sentiment))
        .hasMessageContaining("no entailment model");
    try (var model = ZeroShotClassifier.load(device, folder(JUDGEMENTS))) {
      assertThatThrownBy(() -> model.classify("a", List.of("a ".repeat(40))))
          .hasMessageContaining("no room");
      assertThatThrownBy(() -> model.classify("a", List.of("b", "b")))
          .hasMessageContaining("each label once");
    }
    assertThatThrownBy(() -> Candidates.of(List.of("a")).withTemplate("It is %s."))
        .hasMessageContaining("no place for a label");
  }

  private String folder(List<String> labels) throws IOException {
    String folder = Fixture.assemble(scratch, "bert-classifier", "bert-cased");
    Fixture.edit(
        folder,
        "config.json",
        config ->
            labels.forEach(l -> config.withObject("id2label").put("" + labels.indexOf(l), l)));
    return folder;
  }
}
