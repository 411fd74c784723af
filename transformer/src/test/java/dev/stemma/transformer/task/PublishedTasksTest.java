package dev.stemma.transformer.task;

import dev.stemma.tensor.Device;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** Published models against Python, on empty, odd and overlong texts and on pairs. */
@Tag("external")
class PublishedTasksTest {
  static final List<Fixture> EMBEDDERS = Fixture.all("embedders");
  static final List<Fixture> CLASSIFIERS = Fixture.all("classifiers");
  static final List<Fixture> TAGGERS = Fixture.all("taggers");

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
}
