package dev.stemma.train.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.stemma.kernels.internal.cuda.EmulatedCuda;
import dev.stemma.kernels.internal.cuda.Tolerances;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.Task;
import dev.stemma.parser.TreeAlgorithm;
import dev.stemma.parser.internal.ParsingPipeline;
import dev.stemma.parser.internal.io.Treebanks;
import dev.stemma.parser.internal.model.Decoder;
import dev.stemma.parser.internal.model.Decoding;
import dev.stemma.parser.internal.model.ParserModel;
import dev.stemma.parser.internal.store.ModelFolder;
import dev.stemma.parser.internal.tags.Lexicon;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions;
import dev.stemma.tensor.DeviceOptions.Precision;
import dev.stemma.tensor.Tensor;
import dev.stemma.train.Toy;
import dev.stemma.train.internal.data.CorpusStats;
import dev.stemma.train.internal.loop.Destination.Mode;
import dev.stemma.train.internal.loop.TrainStep;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Whole training steps on the CUDA device, run by the PTX interpreter, beside the reference's. */
class CudaStepTest extends TrainingFixture {
  private static final Optimization STEADY = new Optimization(10, 1e-3, 1e-3, 0, 5, true);

  @ParameterizedTest
  @CsvSource({
    "bert,  BIAFFINE, FP32, 1e-4, 1e-4",
    "xlnet, BILINEAR, FP32, 1e-4, 1e-4",
    "xlnet, BILINEAR, BF16, 5e-3, 1e-2",
    "bert,  BIAFFINE, BF16, 5e-3, 1e-2"
  })
  void twoStepsWithDropoutAgree(
      String encoder, Decoder decoder, Precision precision, double tolerance, double perTensor) {
    List<Sentence> batch = Treebanks.read(List.of(train), null).subList(0, 3);
    try (Device reference = Tolerances.reference(precision).get();
        EmulatedCuda cuda = new EmulatedCuda(precision);
        Learner expected = learner(reference, encoder, decoder, batch);
        Learner actual = learner(cuda.device(), encoder, decoder, batch)) {
      assertAgree(actual.learn(batch, 0), expected.learn(batch, 0), tolerance);
      assertSameGradients(gradients(actual), gradients(expected), perTensor);

      int waits = cuda.waits();
      long allocations = cuda.device().pool().allocations();
      assertAgree(actual.learn(batch, 1), expected.learn(batch, 1), tolerance);

      assertThat(cuda.waits() - waits).as("only to read the norm and the loss").isEqualTo(2);
      assertThat(cuda.device().pool().allocations()).isEqualTo(allocations);
    }
  }

  /** The model is trained until it is sure, since rounding may settle a near tie either way. */
  @Test
  void aSavedModelParsesAsOnTheCpu() {
    var longer =
        Map.of(
            Hyperparameter.EPOCHS,
            45.0,
            Hyperparameter.LR,
            3e-3,
            Hyperparameter.HEAD_LR,
            1e-2,
            Hyperparameter.DROPOUT,
            0.0);
    train(job(Decoder.BILINEAR, longer), Mode.CREATE, SILENT);
    List<Sentence> sentences = Treebanks.read(List.of(train), null).subList(0, 3);
    Decoding decoding = new Decoding(TreeAlgorithm.MST, false);
    try (EmulatedCuda cuda = new EmulatedCuda(Precision.BF16);
        Device fp32 =
            Device.open(DeviceOptions.defaults().withName("cpu").withPrecision(Precision.FP32));
        ParserModel onCpu = ModelFolder.load(fp32, out);
        ParserModel onCard = ModelFolder.load(cuda.device(), out)) {
      double[] exact = probabilities(onCpu, sentences);
      assertThat(DoubleStream.of(exact)).allMatch(probability -> probability > 0.6);
      assertThat(probabilities(onCard, sentences)).containsExactly(exact, within(0.02));
      assertThat(ParsingPipeline.parseAll(onCard, decoding, sentences))
          .isEqualTo(ParsingPipeline.parseAll(onCpu, decoding, sentences));
      List<CompletableFuture<Sentence>> together =
          sentences.stream()
              .map(
                  s ->
                      CompletableFuture.supplyAsync(
                          () -> ParsingPipeline.parseAll(onCard, decoding, List.of(s)).getFirst(),
                          work -> new Thread(work).start()))
              .toList();
      assertThat(together.stream().map(CompletableFuture::join))
          .as("from threads that share the card")
          .isEqualTo(ParsingPipeline.parseAll(onCpu, decoding, sentences));
    }
  }

  /** Of each word's head and label. */
  private static double[] probabilities(ParserModel model, List<Sentence> sentences) {
    return ParsingPipeline.parseAll(model, new Decoding(TreeAlgorithm.MST, true), sentences)
        .stream()
        .flatMap(sentence -> sentence.words().stream())
        .flatMap(word -> Stream.of(word.misc().split("\\|")))
        .mapToDouble(item -> Double.parseDouble(item.substring(item.indexOf('=') + 1)))
        .toArray();
  }

  private static void assertAgree(
      TrainStep.Result actual, TrainStep.Result wanted, double tolerance) {
    assertThat((double) actual.loss() / wanted.loss()).isCloseTo(1, within(tolerance));
    assertThat((double) actual.gradientNorm() / wanted.gradientNorm())
        .isCloseTo(1, within(tolerance));
  }

  /** Some gradients are zero but for rounding, so each is also set against a tenth of the mean. */
  private static void assertSameGradients(
      Map<String, float[]> actual, Map<String, float[]> expected, double tolerance) {
    double mean = expected.values().stream().mapToDouble(CudaStepTest::length).average().orElse(0);
    assertThat(expected.values().stream().filter(cells -> length(cells) > mean / 10))
        .hasSizeGreaterThan(expected.size() / 2);
    expected.forEach(
        (name, wanted) -> {
          float[] error = actual.get(name).clone();
          for (int i = 0; i < error.length; i++) {
            error[i] -= wanted[i];
          }
          assertThat(length(error) / (length(wanted) + mean / 10)).as(name).isLessThan(tolerance);
        });
  }

  /** After one step, the first moments are a tenth of the clipped gradients. */
  private static Map<String, float[]> gradients(Learner learner) {
    return learner.optimizer().moments().entrySet().stream()
        .filter(moment -> moment.getKey().endsWith(".m"))
        .collect(Collectors.toMap(Map.Entry::getKey, moment -> moment.getValue().toArray()));
  }

  private static double length(float[] cells) {
    return Math.sqrt(IntStream.range(0, cells.length).mapToDouble(i -> cells[i] * cells[i]).sum());
  }

  private Learner learner(Device on, String encoder, Decoder decoder, List<Sentence> batch) {
    TrainingConfig config = job(decoder, Map.of(Hyperparameter.DROPOUT, 0.1)).config();
    InitialWeights initial =
        new InitialWeights.Published(Path.of(Toy.ENCODER).resolveSibling(encoder).toString());
    ParserModel model =
        initial.model(
            new EncoderCache(on, config.encoderOptions()),
            config,
            CorpusStats.of(batch, Set.of(Task.TREE)),
            Lexicon.EMPTY);
    // New heads score everything as zero, which would leave the encoder no gradient to compare.
    model.heads().valuesByName().forEach(CudaStepTest::randomize);
    return new Learner(model, STEADY, 1);
  }

  private static void randomize(String name, Tensor weights) {
    Random random = new Random(name.hashCode());
    float[] cells = new float[(int) weights.size()];
    for (int i = 0; i < cells.length; i++) {
      cells[i] = random.nextFloat(-0.1f, 0.1f);
    }
    weights.set(cells);
  }
}
