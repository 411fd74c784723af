package dev.stemma.transformer.task;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.stemma.autograd.Step;
import dev.stemma.tensor.Device;
import dev.stemma.transformer.internal.task.Chunk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.FieldSource;

class TokenClassifierTest {
  static final List<Fixture> FAMILIES = Fixture.all("tiny-taggers");
  private static final List<String> TAGS = List.of("O", "B-PER", "I-PER", "B-LOC", "I-LOC");

  @TempDir Path scratch;
  @AutoClose final Device device = Fixture.cpu();

  @ParameterizedTest
  @FieldSource("FAMILIES")
  void learnsSavesAndPredictsAsTransformersDoes(Fixture fixture) throws IOException {
    String folder = fixture.assemble(scratch, "tagger");
    List<String> words = fixture.strings("words");
    List<String> gold = IntStream.range(0, words.size()).mapToObj(i -> TAGS.get(i % 5)).toList();
    Path saved = scratch.resolve("saved");
    try (var model = TokenClassifier.forTraining(device, folder, TAGS, 1)) {
      List<TaggedWords> examples = List.of(new TaggedWords(words, gold));
      fixture.assertGradients(device, model.parameters(), step -> model.loss(step, examples));
      model.save(saved);
    }
    Fixture.assertSavedAlike(saved, Path.of(folder));
    for (String source : List.of(folder, saved.toString())) {
      try (var model = TokenClassifier.load(device, source)) {
        assertThat(model.tags(words)).isEqualTo(fixture.strings("tags"));
        fixture.assertEntities(model);
      }
    }
  }

  /** With one tag that begins an entity, the entities are the words. */
  @ParameterizedTest
  @FieldSource("FAMILIES")
  void everyWordOfALongTextIsFoundOnceAndWhole(Fixture fixture) throws IOException {
    List<String> some = List.of("readers", "unbelievable", "😀", "café", "a", "x".repeat(90));
    List<String> spaces = List.of(" ", "\n", "  ", "\t", "\u00a0");
    Random random = new Random(1);
    List<String> words = random.ints(60, 0, some.size()).mapToObj(some::get).toList();
    String text =
        words.stream().map(w -> spaces.get(random.nextInt(5)) + w).collect(Collectors.joining());
    String folder = fixture.assemble(scratch, "tagger");
    try (var model = TokenClassifier.forTraining(device, folder, List.of("B-WORD"), 1)) {
      assertThat(model.entities(text)).map(Entity::text).isEqualTo(words);
      assertThat(model.entities("She reads, too"))
          .map(Entity::text)
          .containsExactly("She", "reads", ",", "too");
    }
  }

  @Test
  void theLossCountsEachWordOfALongSentenceOnce() throws IOException {
    String folder = FAMILIES.getFirst().assemble(scratch, "tagger");
    try (var model = TokenClassifier.forTraining(device, folder, TAGS.subList(0, 2), 1);
        Step step = Step.training(device, 1, 0)) {
      model.parameters().valuesByName().get("classifier.weight").set(new float[2 * 8]);
      var sentence =
          new TaggedWords(Collections.nCopies(70, "readers"), Collections.nCopies(70, "O"));
      var wordless = new TaggedWords(List.of("", "\u200b"), List.of("O", "O"));

      assertThat((double) model.loss(step.withPlaces(4, 5), List.of(sentence, wordless)).item())
          .isCloseTo(70 * Math.log(2), within(1e-3));
    }
  }

  @Test
  void f1CountsEntitiesWithTheRightLabelAndWords() throws IOException {
    String folder = FAMILIES.getFirst().assemble(scratch, "tagger");
    try (var model = TokenClassifier.forTraining(device, folder, List.of("B-PER", "B-LOC"), 1)) {
      model.parameters().valuesByName().get("classifier.weight").set(new float[2 * 8]);
      List<String> words = List.of("a", "", "the", "words", "read");
      assertThat(model.tags(words)).containsExactly("B-PER", "O", "B-PER", "B-PER", "B-PER");
      // One of the four that are found is among the three that are there.
      var gold = new TaggedWords(words, List.of("B-PER", "O", "B-PER", "I-PER", "B-LOC"));
      assertThat(model.f1(List.of(gold))).isEqualTo(2.0 / 7);
      var unknown = new TaggedWords(List.of("a"), List.of("B-per"));
      assertThatThrownBy(() -> model.f1(List.of(unknown))).hasMessageContaining("'B-per' is none");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "B-A I-A B-A O I-A I-B, A02 A23 A45 B56",
    "B-A E-A E-A S-A S-A U-B I-B L-B, A02 A23 A34 A45 B56 B68",
    "NOUN NOUN I B O, NOUN02 I23 B34"
  })
  void tagsAreReadInEachScheme(String tags, String chunks) {
    assertThat(Chunk.of(List.of(tags.split(" "))))
        .map(chunk -> chunk.label() + chunk.from() + chunk.to())
        .containsExactly(chunks.split(" "));
  }

  @Test
  void mistakesAreRefused() throws IOException {
    String classifier = FAMILIES.getFirst().assemble(scratch, "classifier");
    assertThatThrownBy(() -> TokenClassifier.load(device, classifier))
        .hasMessageContaining(
            "is a BertForSequenceClassification, not a BertForTokenClassification");
    assertThatThrownBy(() -> new TaggedWords(List.of("a", "b"), List.of("O")))
        .hasMessageContaining("2 words have 1 tags");
  }
}
