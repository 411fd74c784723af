package dev.stemma.transformer.task;

import dev.stemma.tensor.Device;
import dev.stemma.transformer.EncoderOptions;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** Published models against Python, on empty, odd and overlong texts and on pairs. */
@Tag("external")
class PublishedTasksTest {
  static final List<Fixture> EMBEDDERS = Fixture.all("embedders");
  static final List<Fixture> CLASSIFIERS = Fixture.all("classifiers");
  static final List<Fixture> TAGGERS = Fixture.all("taggers");
  static final List<Fixture> FILLERS = Fixture.all("fillers");

  @AutoClose final Device device = Device.open();

  @ParameterizedTest
  @FieldSource("EMBEDDERS")
  void givesTheVectorsOfSentenceTransformers(Fixture fixture) {
    try (var embedder = TextEmbedder.load(device, fixture.toString())) {
      fixture.assertVectors(embedder);
    }
  }

  @ParameterizedTest
  @FieldSource("CLASSIFIERS")
  void givesTheLogitsOfTransformers(Fixture fixture) {
    try (var classifier = TextClassifier.load(device, fixture.toString())) {
      fixture.assertLogits(classifier);
      fixture.assertPredictions(classifier, 4);
    }
  }

  @ParameterizedTest
  @FieldSource("TAGGERS")
  void givesTheEntitiesOfTransformers(Fixture fixture) {
    try (var tagger = TokenClassifier.load(device, fixture.toString())) {
      fixture.assertEntities(tagger);
    }
  }

  @Test
  void fillsTheGapsAsTransformersDoes() {
    for (Fixture fixture : FILLERS) {
      try (var model = MaskedLanguageModel.load(device, fixture.toString())) {
        fixture.assertFillings(model);
      }
    }
  }

  @Test
  void pretrainingFollowsTheLossOfTransformers() {
    Fixture fixture = FILLERS.getFirst();
    EncoderOptions exact = EncoderOptions.defaults().withDropout(0);
    try (var model = MaskedLanguageModel.forTraining(device, fixture.toString(), 1, exact)) {
      fixture.assertPretraining(device, model);
    }
  }

  @Test
  void givesTheAnswersOfTransformers() {
    Fixture fixture = Fixture.all("answers").getFirst();
    try (var model = QuestionAnswerer.load(device, fixture.toString())) {
      fixture.assertAnswers(model);
    }
  }

  @Test
  void ranksNewLabelsAsTransformersDoes() {
    Fixture fixture = Fixture.all("zero-shot").getFirst();
    try (var model = ZeroShotClassifier.load(device, fixture.toString())) {
      fixture.assertZeroShot(model);
    }
  }
}
