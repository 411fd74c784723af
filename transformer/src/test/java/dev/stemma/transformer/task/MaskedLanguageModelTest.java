package dev.stemma.transformer.task;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.stemma.autograd.Losses;
import dev.stemma.tensor.Device;
import dev.stemma.transformer.EncoderOptions;
import dev.stemma.transformer.Tokenizer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

class MaskedLanguageModelTest {
  static final List<Fixture> FAMILIES = Fixture.all("tiny-fillers");

  @TempDir Path scratch;
  @AutoClose final Device device = Fixture.cpu();

  @ParameterizedTest
  @FieldSource("FAMILIES")
  void learnsSavesAndFillsAsTransformersDoes(Fixture fixture) throws IOException {
    String folder = fixture.assemble(scratch, "filler");
    Path saved = scratch.resolve("saved");
    try (var model = MaskedLanguageModel.forTraining(device, folder, 1)) {
      model.save(saved);
      fixture.assertPretraining(device, model);
    }
    Fixture.assertSavedAlike(saved, Path.of(folder));
    for (String source : List.of(folder, saved.toString())) {
      try (var model = MaskedLanguageModel.load(device, source)) {
        fixture.assertFillings(model);
      }
    }
  }

  @ParameterizedTest
  @FieldSource("FAMILIES")
  void aClassifierGetsANewHeadAndAConfigurationAllItsWeights(Fixture fixture) throws IOException {
    String classifier = fixture.assemble(scratch, "classifier");
    Path published = Path.of(fixture.assemble(scratch, "filler"));
    assertThatThrownBy(() -> MaskedLanguageModel.load(device, classifier))
        .hasMessageContainingAll("ForMaskedLM", "forTraining");
    try (var model = MaskedLanguageModel.forTraining(device, classifier, 1)) {
      model.save(scratch.resolve("headed"));
    }
    Fixture.assertSavedAlike(scratch.resolve("headed"), published);

    Files.delete(Path.of(classifier, "model.safetensors"));
    var random = EncoderOptions.defaults().withRandomWeights(1);
    try (var model = MaskedLanguageModel.forTraining(device, classifier, 1, random)) {
      model.save(scratch.resolve("random"));
    }
    Fixture.assertSavedAlike(scratch.resolve("random"), published);
  }

  @Test
  void maskingHasBertsSharesAndLosesNoPieceOfALongText() throws IOException {
    String folder = bert();
    Tokenizer tokenizer = Tokenizer.load(Path.of(folder));
    String text = "a d e h i n o r s t ".repeat(4_000);
    var options = EncoderOptions.defaults().withMaxPieces(22);
    try (var model = MaskedLanguageModel.load(device, folder, options)) {
      List<MaskedText> examples = model.mask(text, 1);
      int[] original = tokenizer.encode(text, 22).ids();
      int[] fates = new int[3]; // Masked, replaced and kept.
      int[] byPlace = new int[22];
      for (MaskedText example : examples) {
        int[] restored = example.ids().clone();
        for (int place : example.places()) {
          int id = restored[place];
          restored[place] = example.targets()[place];
          fates[tokenizer.isSpecial(id) ? 0 : id == restored[place] ? 2 : 1]++;
          byPlace[place]++;
          assertThat(!tokenizer.isSpecial(id) || id == tokenizer.maskId().getAsInt()).isTrue();
        }
        assertThat(restored).isEqualTo(original);
        assertThat(example.count()).isEqualTo(3);
      }
      assertThat(examples).hasSize(2_000);
      assertThat(fates[0]).isCloseTo(4_800, within(100));
      assertThat(fates[1]).isCloseTo(600, within(75));
      assertThat(byPlace).startsWith(0).endsWith(0);
      assertThat(IntStream.of(Arrays.copyOfRange(byPlace, 1, 21))).allMatch(n -> n > 240);

      assertThat(model.mask(text, 1).getLast().ids())
          .isEqualTo(examples.getLast().ids())
          .isNotEqualTo(model.mask(text, 2).getLast().ids());
      assertThat(model.mask("a", 1)).singleElement().returns(1, MaskedText::count);
      assertThat(model.mask(" [SEP]", 1)).isEmpty();
    }
  }

  @Test
  void aGapFarIntoALongTextIsReadInItsWindow() throws IOException {
    try (var model = MaskedLanguageModel.load(device, bert())) {
      // Windows of 38 pieces start every 28.
      String window = "a ".repeat(15) + "[MASK]" + " e".repeat(22);
      String text = "[MASK] " + "d ".repeat(28 * 3 - 1) + window + " o".repeat(50);

      assertThat(model.fillAll(List.of(text), 5).getFirst())
          .containsExactly(model.fill("[MASK]" + " d".repeat(37)), model.fill(window));
    }
  }

  @Test
  void accuracyCountsTheLikeliestPiece() throws IOException {
    String folder = bert();
    Tokenizer tokenizer = Tokenizer.load(Path.of(folder));
    try (var model = MaskedLanguageModel.load(device, folder)) {
      List<MaskedText> examples =
          model.fill("[MASK]").stream()
              .map(p -> new int[] {Losses.SKIP, tokenizer.id(p.label()).getAsInt(), Losses.SKIP})
              .map(targets -> new MaskedText(tokenizer.encode("[MASK]"), targets))
              .toList();
      assertThat(model.accuracy(examples.subList(0, 4))).isEqualTo(0.25);
      assertThat(model.accuracy(examples.subList(1, 5))).isZero();
    }
  }

  @Test
  void mistakesAreRefused() throws IOException {
    try (var model = MaskedLanguageModel.load(device, bert())) {
      assertThatThrownBy(() -> model.fill("a <mask>")).hasMessageContaining("as [MASK]");
      assertThatThrownBy(() -> model.fill("[MASK] [MASK]")).hasMessageContaining("2 gaps");
    }
    String xlnet = Fixture.assemble(scratch, "xlnet-tagger", "xlnet");
    assertThatThrownBy(() -> MaskedLanguageModel.forTraining(device, xlnet, 1))
        .hasMessageContaining("XLNet does not predict masked words");
    String untied = bert();
    Fixture.edit(untied, "config.json", config -> config.put("tie_word_embeddings", false));
    assertThatThrownBy(() -> MaskedLanguageModel.load(device, untied))
        .hasMessageContaining("tie_word_embeddings");
  }

  private String bert() throws IOException {
    return FAMILIES.getFirst().assemble(scratch, "filler");
  }
}
