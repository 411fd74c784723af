package dev.stemma.transformer.task;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.stemma.autograd.Step;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.InvalidInputException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

class TextClassifierTest {
  static final List<Fixture> FAMILIES = Fixture.all("tiny-classifiers");
  private static final List<String> LABELS = List.of("low", "middle", "high");
  private static final String PLAIN_BERT = Fixture.RESOURCES + "/encoders/bert";

  @TempDir Path scratch;
  @AutoClose final Device device = Fixture.cpu();

  @ParameterizedTest
  @FieldSource("FAMILIES")
  void learnsSavesAndPredictsAsTransformersDoes(Fixture fixture) throws IOException {
    String folder = fixture.assemble(scratch, "classifier");
    List<TextPair> pairs = fixture.pairs();
    List<LabeledText> examples =
        IntStream.range(0, pairs.size())
            .mapToObj(
                i ->
                    new LabeledText(pairs.get(i).first(), pairs.get(i).second(), LABELS.get(i % 3)))
            .toList();
    Path saved = scratch.resolve("new/folder");
    try (var model = TextClassifier.forTraining(device, folder, LABELS, 1)) {
      fixture.assertGradients(device, model.parameters(), step -> model.loss(step, examples));
      model.save(saved);
    }
    Fixture.assertSavedAlike(saved, Path.of(folder));
    for (String source : List.of(folder, saved.toString())) {
      try (var model = TextClassifier.load(device, source)) {
        fixture.assertLogits(model);
        fixture.assertPredictions(model, pairs.size());
      }
    }
  }

  @ParameterizedTest
  @FieldSource("FAMILIES")
  void aTaggersEncoderGetsAWholeNewHead(Fixture fixture) throws IOException {
    String tagger = fixture.assemble(scratch, "tagger");
    assertThatThrownBy(() -> TextClassifier.load(device, tagger))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContainingAll("ForTokenClassification", "forTraining");

    try (var model = TextClassifier.forTraining(device, tagger, LABELS, 1)) {
      model.save(scratch.resolve("saved"));
    }
    Fixture.assertSavedAlike(
        scratch.resolve("saved"), Path.of(fixture.assemble(scratch, "classifier")));
  }

  @Test
  void otherLabelsRenewOnlyTheLastLayerAndTheSeedFixesIt() throws IOException {
    String folder = FAMILIES.getFirst().assemble(scratch, "classifier");
    try (var kept = TextClassifier.forTraining(device, folder, LABELS, 1);
        var renewed = TextClassifier.forTraining(device, folder, LABELS.reversed(), 1);
        var again = TextClassifier.forTraining(device, folder, LABELS.reversed(), 1);
        var other = TextClassifier.forTraining(device, folder, LABELS.reversed(), 2)) {
      assertThat(weight(renewed, "pooler.dense")).isEqualTo(weight(kept, "pooler.dense"));
      assertThat(weight(renewed, "classifier"))
          .isEqualTo(weight(again, "classifier"))
          .isNotEqualTo(weight(kept, "classifier"))
          .isNotEqualTo(weight(other, "classifier"));
    }
  }

  @Test
  void splittingABatchChangesNoDropoutMask() {
    List<LabeledText> batch = List.of(new LabeledText("a b", "low"), new LabeledText("c", "high"));
    try (var model = TextClassifier.forTraining(device, PLAIN_BERT, LABELS, 1)) {
      assertThat(loss(model, batch.subList(0, 1), 0) + loss(model, batch.subList(1, 2), 1))
          .isCloseTo(loss(model, batch, 0, 1), within(1e-6f))
          .isNotCloseTo(loss(model, batch, 1, 0), within(1e-4f));
    }
  }

  @Test
  void severalLabelsATextEachHaveASigmoidAndARegressionHasNone() throws IOException {
    String folder = FAMILIES.getFirst().assemble(scratch, "classifier");
    for (String problem : List.of("multi_label_classification", "regression")) {
      Fixture.edit(folder, "config.json", config -> config.put("problem_type", problem));
      try (var model = TextClassifier.forTraining(device, folder, LABELS, 1)) {
        Prediction best = model.classify("words").getFirst();
        double logit = model.logits("words")[LABELS.indexOf(best.label())];
        assertThat(best.probability())
            .isEqualTo(problem.equals("regression") ? logit : 1 / (1 + Math.exp(-logit)));
        assertThatThrownBy(() -> loss(model, List.of(new LabeledText("a", "low")), 0))
            .hasMessageContaining("one label among several");
      }
    }
  }

  @Test
  void accuracyCountsTheMostProbableLabel() {
    try (var model = TextClassifier.forTraining(device, PLAIN_BERT, LABELS, 1)) {
      List<LabeledText> examples =
          model.classify("a").stream().map(p -> new LabeledText("a", p.label())).toList();
      assertThat(model.accuracy(examples.subList(0, 2))).isEqualTo(0.5);
      assertThat(model.accuracy(examples.subList(1, 3))).isZero();
      assertThatThrownBy(() -> model.accuracy(List.of(new LabeledText("a", "Low"))))
          .hasMessageContaining("'Low' is none of the model's 3 labels");
    }
  }

  @Test
  void mistakesAreRefused() throws IOException {
    assertThatThrownBy(() -> TextClassifier.load(device, PLAIN_BERT))
        .hasMessageContainingAll("no such head", "forTraining");
    assertThatThrownBy(() -> TextClassifier.forTraining(device, PLAIN_BERT, List.of("a", "a"), 1))
        .hasMessageContaining("Name each label once");
    try (var model = TextClassifier.forTraining(device, PLAIN_BERT, LABELS, 1)) {
      assertThatThrownBy(() -> loss(model, List.of(new LabeledText("a", "Low")), 0))
          .hasMessageContaining("'Low' is none of the model's 3 labels");
    }
    String folder = FAMILIES.getFirst().assemble(scratch, "classifier");
    Fixture.edit(folder, "config.json", config -> config.withObject("id2label").remove("1"));
    assertThatThrownBy(() -> TextClassifier.load(device, folder)).hasMessageContaining("id2label");
  }

  private float loss(TextClassifier model, List<LabeledText> examples, int... places) {
    try (Step step = Step.training(device, 1, 0)) {
      return model.loss(step.withPlaces(places), examples).item();
    }
  }

  private static float[] weight(TextClassifier model, String layer) {
    return model.parameters().valuesByName().get(layer + ".weight").toArray();
  }
}
