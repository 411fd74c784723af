package dev.stemma.train.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.stemma.parser.TreeAlgorithm;
import dev.stemma.parser.internal.model.Decoder;
import dev.stemma.parser.internal.model.Labels;
import dev.stemma.parser.internal.model.ModelSettings;
import dev.stemma.parser.internal.model.Pooling;
import dev.stemma.train.Phase;
import dev.stemma.train.Toy;
import dev.stemma.train.internal.data.Corpus;
import dev.stemma.train.internal.data.GoldCorpus;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RecipeTest {
  @ParameterizedTest
  @CsvSource({
    "6, 384, 204000, 2.5e-4, 6",
    "12, 768, 204000, 5.3e-5, 4",
    "24, 1024, 204000, 2.0e-5, 3",
    "6, 384, 6500, 2.5e-4, 34",
    "2, 32, 200, 1e-3, 40",
    "12, 768, 9000000, 5.3e-5, 2"
  })
  void theDefaultFitsTheEncoderAndTheTreebank(
      int layers, int hidden, long words, double rate, int epochs) {
    Recipe.Sizes sizes = Recipe.Sizes.of(layers, hidden, words);

    assertThat(Recipe.DEFAULT.encoderRate(sizes)).isCloseTo(rate, within(rate / 50));
    assertThat(Recipe.DEFAULT.epochs(sizes)).isEqualTo(epochs);
  }

  @Test
  void theTwoStageRecipeIsThePapers(@TempDir Path temp) {
    Corpus corpus = new GoldCorpus(List.of(Toy.treebank(temp.resolve("t"), 64, 1)), null, Set.of());
    TrainingConfig config =
        new TrainingConfig(
            Recipe.TWO_STAGE, Decoder.BIAFFINE, Set.of(), 1, Map.of(Hyperparameter.EPOCHS, 2.0));

    Recipe.Sizes sizes = Recipe.Sizes.of(12, 768, corpus.stats().words());
    assertThat(config.epochs(Phase.TRAIN, corpus, sizes).total()).isEqualTo(2 * 64 / 16);
    assertThat(config.forStageOne(Decoder.BILINEAR).epochs(Phase.PRETRAIN, corpus, sizes).total())
        .isEqualTo(64 / 32);
    Recipe recipe = config.recipe();
    assertThat(
            List.of(
                recipe.encoderRate(sizes), recipe.headRate(), config.warmUp(), recipe.clipNorm()))
        .containsExactly(1e-5, 1e-5, 0.1, 1.0);
    assertThat(recipe.hasLazyEmbeddings()).isFalse();
    Labels labels = corpus.stats().labels();
    assertThat(config.model(corpus.stats()))
        .isEqualTo(
            new ModelSettings(
                Decoder.BIAFFINE,
                Pooling.FIRST,
                500,
                100,
                0.33f,
                TreeAlgorithm.EISNER,
                labels,
                null,
                null,
                true,
                corpus.stats().rules()));
  }
}
