package dev.stemma.parser.internal.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.stemma.autograd.Step;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.TinyModels;
import dev.stemma.parser.TreeAlgorithm;
import dev.stemma.parser.Word;
import dev.stemma.parser.internal.ParsingPipeline;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions;
import dev.stemma.tensor.DeviceOptions.Precision;
import dev.stemma.tensor.spi.Backend;
import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class ParserModelTest {
  private static final Decoding SCORED = new Decoding(TreeAlgorithm.MST, true);

  private final Device device = Device.open(DeviceOptions.defaults().withName("cpu"));
  private final RandomGenerator random = new SplittableRandom(2);

  @AfterEach
  void close() {
    device.close();
  }

  @ParameterizedTest
  @CsvSource({"bert,BIAFFINE,MST", "roberta,BILINEAR,EISNER", "xlnet,BIAFFINE,EISNER"})
  void everyParseIsATreeWithTheRootLabelOnTheRootAlone(
      String family, Decoder decoder, TreeAlgorithm algorithm) {
    List<Sentence> input =
        IntStream.range(1, 45).mapToObj(n -> TinyModels.randomSentence(random, n)).toList();
    ParserModel model = TinyModels.model(device, family, decoder, 1);

    List<Sentence> parsed = ParsingPipeline.parseAll(model, new Decoding(algorithm, false), input);

    assertThat(parsed.stream().map(Sentence::forms))
        .containsExactlyElementsOf(input.stream().map(Sentence::forms).toList());
    parsed.forEach(ParserModelTest::assertTree);
  }

  @Test
  void weightsThatAreNoNumbersStillGiveATree() {
    ParserModel model = TinyModels.model(device, "bert", Decoder.BILINEAR, 1);
    model.heads().valuesByName().values().forEach(w -> Backend.of(device).fill(w, Float.NaN));

    assertTree(parse(model, TinyModels.sentence("a b c d")));
  }

  @ParameterizedTest
  @EnumSource(Decoder.class)
  void aResultDependsNeitherOnItsBatchNorOnPackedWeights(Decoder decoder) {
    ParserModel model = TinyModels.model(device, "bert", decoder, 1);
    List<Sentence> input =
        IntStream.of(3, 1, 30, 8).mapToObj(n -> TinyModels.randomSentence(random, n)).toList();
    List<Sentence> alone = input.stream().map(sentence -> parse(model, sentence)).toList();

    model.freeze(_ -> Precision.FP32);
    List<Sentence> together = ParsingPipeline.parseAll(model, SCORED, input);

    for (int s = 0; s < input.size(); s++) {
      for (Word word : alone.get(s).words()) {
        Word other = together.get(s).words().get(word.id() - 1);
        assertThat(other.head() + other.relation()).isEqualTo(word.head() + word.relation());
        assertThat(probabilities(other)).containsExactly(probabilities(word), within(2e-4));
      }
    }
  }

  @Test
  void goldColumnsAreKeptAndNeverRead() {
    ParserModel model = TinyModels.model(device, "bert", Decoder.BIAFFINE, 1);
    Sentence bare = TinyModels.sentence("a b c");
    List<Word> annotated =
        bare.words().stream()
            .map(w -> new Word(w.id(), w.form(), "l", "X", "x", "A=B", 7, "old", "1:dep", "K=V"))
            .toList();

    Sentence parsed = parse(model, bare.withWords(annotated).withComment("id", "1"));

    assertThat(parsed.comments()).containsExactly("# id = 1");
    for (Word w : parse(model, bare).words()) {
      String misc = "K=V|" + w.misc();
      assertThat(parsed.words().get(w.id() - 1))
          .isEqualTo(
              new Word(
                  w.id(), w.form(), "l", "X", "x", "A=B", w.head(), w.relation(), "1:dep", misc));
    }
  }

  @Test
  void anUntrainedModelSpreadsItsProbabilityOverTheCandidates() {
    ParserModel model = TinyModels.model(device, "bert", Decoder.BIAFFINE, 1);
    model.heads().initialize(1);

    for (Word word : parse(model, TinyModels.sentence("a b c d")).words()) {
      assertThat(word.misc())
          .isEqualTo("HeadProb=0.2500|LabelProb=" + (word.head() == 0 ? "1.0000" : "0.5000"));
    }
  }

  @Test
  void theLossSkipsWordsWithoutAHead() {
    ParserModel model = TinyModels.model(device, "bert", Decoder.BIAFFINE, 1);
    model.heads().initialize(1);
    Sentence partial =
        TinyModels.sentence("a")
            .withWords(List.of(Word.of(1, "a").withArc(0, "ROOT"), Word.of(2, "b")));

    try (Step step = Step.inference(device)) {
      // One word, with three equal heads and three equal labels.
      assertThat(model.loss(step, List.of(model.prepare(partial))).item())
          .isCloseTo((float) (2 * Math.log(3)), within(1e-5f));
    }
  }

  @Test
  void aHugeSentenceIsEncodedInPartsWithTheSameResult() {
    ParserModel model = TinyModels.model(device, "bert", Decoder.BIAFFINE, 1);
    List<Example> batch =
        IntStream.of(2, 120, 3)
            .mapToObj(n -> model.prepare(TinyModels.randomSentence(random, n)))
            .toList();

    try (Step step = Step.inference(device)) {
      float[] whole =
          new WordEncoder(model.encoder(), model.settings())
              .encode(step, batch, 10_000)
              .vectors()
              .toArray();
      assertThat(
              new WordEncoder(model.encoder(), model.settings())
                  .encode(step, batch, 50)
                  .vectors()
                  .toArray())
          .containsExactly(whole, within(1e-5f));
    }
  }

  @Test
  void theLongestSentenceParsesAmongShortOnes() {
    ParserModel model = TinyModels.model(device, "bert", Decoder.BIAFFINE, 1);
    List<Sentence> input =
        IntStream.of(2, 2_000, 3).mapToObj(n -> TinyModels.randomSentence(random, n)).toList();

    List<Sentence> parsed =
        ParsingPipeline.parseAll(model, new Decoding(TreeAlgorithm.MST, false), input);

    assertThat(parsed).extracting(s -> s.words().size()).containsExactly(2, 2_000, 3);
    parsed.forEach(ParserModelTest::assertTree);
  }

  private static Sentence parse(ParserModel model, Sentence sentence) {
    return model.parse(List.of(model.prepare(sentence)), SCORED).getFirst();
  }

  private static double[] probabilities(Word word) {
    return Stream.of(word.misc().split("\\|", -1))
        .mapToDouble(item -> Double.parseDouble(item.substring(item.indexOf('=') + 1)))
        .toArray();
  }

  private static void assertTree(Sentence sentence) {
    List<Word> words = sentence.words();
    assertThat(words).filteredOn(word -> word.head() == 0).hasSize(1);
    for (Word word : words) {
      assertThat(word.relation())
          .isIn(word.head() == 0 ? List.of("ROOT") : List.of("left", "right"));
      int ancestor = word.id();
      for (int steps = 0; ancestor != 0 && steps < words.size(); steps++) {
        ancestor = words.get(ancestor - 1).head();
      }
      assertThat(ancestor).isZero();
    }
  }
}
