package dev.stemma.train.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.stemma.parser.Sentence;
import dev.stemma.parser.Task;
import dev.stemma.parser.TreeAlgorithm;
import dev.stemma.parser.internal.ParsingPipeline;
import dev.stemma.parser.internal.io.Treebanks;
import dev.stemma.parser.internal.model.Decoder;
import dev.stemma.parser.internal.model.Decoding;
import dev.stemma.parser.internal.tags.Lexicon;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions;
import dev.stemma.tensor.OutOfDeviceMemoryException;
import dev.stemma.tensor.spi.AttentionInputs;
import dev.stemma.tensor.spi.Backend;
import dev.stemma.tensor.spi.MemoryPool;
import dev.stemma.train.Toy;
import dev.stemma.train.internal.data.CorpusStats;
import dev.stemma.train.internal.loop.TrainStep;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class TrainStepTest extends TrainingFixture {
  private static final Optimization STEADY = new Optimization(10, 1e-3, 1e-3, 0, 5, true);

  @Test
  void aWarmStepAllocatesNoTensorMemory() {
    // A second thread gets its working memory with its first task, which may come in any step.
    try (Device alone = Device.open(DeviceOptions.defaults().withName("cpu").withThreads(1));
        Learner learner = learner(alone, Decoder.BIAFFINE)) {
      MemoryPool pool = Backend.of(alone).pool();
      learner.learn(batch(), 0);
      learner.learn(batch(), 1);
      long warm = pool.allocations();

      learner.learn(batch(), 2);
      learner.learn(batch().subList(0, 17), 3);

      assertThat(pool.allocations()).isEqualTo(warm);
    }
  }

  @ParameterizedTest
  @EnumSource
  void aBatchThatDoesNotFitIsSplitAndGivesTheSameMasksAndGradients(Decoder decoder) {
    try (Learner whole = learner(device, decoder);
        Learner split = learner(fullAbove(50, "attentionBackward"), decoder)) {
      for (int step = 0; step < 3; step++) {
        TrainStep.Result expected = whole.learn(batch(), step);
        TrainStep.Result actual = split.learn(batch(), step);

        assertThat(actual.loss()).isCloseTo(expected.loss(), within(1e-4f));
        assertThat(actual.gradientNorm()).isCloseTo(expected.gradientNorm(), within(1e-4f));
      }
    }
  }

  @Test
  void parsingSplitsABatchToo() {
    Decoding decoding = new Decoding(TreeAlgorithm.MST, false);
    try (Learner whole = learner(device, Decoder.BILINEAR);
        Learner split = learner(fullAbove(50, "attention"), Decoder.BILINEAR)) {
      assertThat(ParsingPipeline.parseAll(split.model(), decoding, batch()))
          .isEqualTo(ParsingPipeline.parseAll(whole.model(), decoding, batch()));
    }
  }

  @Test
  void aSentenceThatDoesNotFitSaysWhatToChange() {
    try (Learner learner = learner(fullAbove(3, "attention"), Decoder.BILINEAR)) {
      assertThatThrownBy(() -> learner.learn(batch(), 0))
          .isInstanceOf(OutOfDeviceMemoryException.class)
          .hasMessageContaining("Split the sentence");
    }
  }

  private List<Sentence> batch() {
    return Treebanks.read(List.of(train), null);
  }

  private Learner learner(Device on, Decoder decoder) {
    TrainingConfig config = job(decoder, Map.of(Hyperparameter.DROPOUT, 0.3)).config();
    CorpusStats data = CorpusStats.of(batch(), Set.of(Task.TREE, Task.TAGS, Task.GRAPH));
    return new Learner(
        new InitialWeights.Published(Toy.ENCODER)
            .model(new EncoderCache(on, config.encoderOptions()), config, data, Lexicon.EMPTY),
        STEADY,
        1);
  }

  /** A device that runs out of memory in one of attention's operations, above so many pieces. */
  private Device fullAbove(int pieces, String operation) {
    return interfering(
        operation,
        arguments -> {
          if (((AttentionInputs) arguments[0]).queries().total() > pieces) {
            throw new OutOfDeviceMemoryException("full");
          }
        });
  }
}
