package dev.stemma.train.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.within;

import dev.stemma.autograd.Losses;
import dev.stemma.nn.Linear;
import dev.stemma.nn.OptimizerSettings;
import dev.stemma.nn.ParameterGroup;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.Task;
import dev.stemma.parser.internal.io.Treebanks;
import dev.stemma.parser.internal.model.Decoder;
import dev.stemma.parser.internal.model.ParserModel;
import dev.stemma.parser.internal.tags.Lexicon;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions;
import dev.stemma.tensor.OutOfDeviceMemoryException;
import dev.stemma.tensor.ProcessGroup;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.AttentionInputs;
import dev.stemma.tensor.spi.Communicator;
import dev.stemma.train.Loss;
import dev.stemma.train.Toy;
import dev.stemma.train.internal.data.CorpusStats;
import dev.stemma.train.internal.loop.TrainStep;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Phaser;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Three ranks as threads. A sum is taken at once, so one that is sent too early is wrong. */
class DataParallelTest extends TrainingFixture {
  private static final int RANKS = 3;
  private static final Optimization LAZY = new Optimization(10, 1e-3, 1e-3, 0, 0.5, true);

  private final Phaser all = new Phaser(RANKS);
  private final Object[] offered = new Object[RANKS];
  private final List<String> eventsOfRankZero = new ArrayList<>();

  private record Trained(List<TrainStep.Result> steps, Map<String, float[]> weights) {}

  @Test
  void replicasStayEqualAndFollowOneProcessThoughOneRunsOutOfMemory() throws Exception {
    Trained alone = trainOn(device, ProcessGroup.alone(), 1);
    int[] refusals = {0};
    Device small =
        interfering(
            "attentionBackward",
            arguments -> {
              if (((AttentionInputs) arguments[0]).queries().total() > 20) {
                refusals[0]++;
                throw new OutOfDeviceMemoryException("full");
              }
            });
    DeviceOptions cpu = DeviceOptions.defaults().withName("cpu").withThreads(1);
    try (Device first = Device.open(cpu);
        Device third = Device.open(cpu);
        ExecutorService threads = Executors.newCachedThreadPool()) {
      Device watched = interfering(first, "attentionBackward", _ -> eventsOfRankZero.add("layer"));
      List<Device> devices = List.of(watched, small, third);
      List<Callable<Trained>> ranks =
          IntStream.range(0, RANKS)
              .<Callable<Trained>>mapToObj(r -> () -> trainOn(devices.get(r), new Rank(r), 1 + r))
              .toList();
      List<Future<Trained>> results = threads.invokeAll(ranks);
      for (Future<Trained> rank : results) {
        assertThat(rank.get()).usingRecursiveComparison().isEqualTo(results.getFirst().get());
      }
      for (int step = 0; step < alone.steps.size(); step++) {
        TrainStep.Result shared = results.getFirst().get().steps.get(step);
        assertThat(shared.loss()).isCloseTo(alone.steps.get(step).loss(), within(1e-4f));
        assertThat(shared.gradientNorm())
            .isCloseTo(alone.steps.get(step).gradientNorm(), within(1e-4f));
      }
    }
    assertThat(refusals[0]).isPositive();
    assertThat(eventsOfRankZero)
        .as("the heads' gradients leave before the encoder's")
        .startsWith("sum", "sum", "layer");
  }

  @Test
  void aLossThatComparesExamplesIsNotSharedOutUnasked() throws Exception {
    Loss<Integer, Integer> contrastive =
        Loss.of(
            (step, batch) ->
                Losses.crossEntropy(
                    step,
                    step.scope().filled(0, batch.size(), batch.size()),
                    IntStream.range(0, batch.size()).toArray()));
    IntFunction<Callable<Throwable>> rank =
        r ->
            () -> {
              try (Device own = Device.open(DeviceOptions.defaults().withName("reference"))) {
                var rates =
                    OptimizerSettings.of(ParameterGroup.of(new Linear(2, 2).initialize(own, 1), 1));
                try (var step =
                    new TrainStep<>(
                        own,
                        new Rank(r),
                        contrastive,
                        rates,
                        TrainStep.adamW(false),
                        1,
                        Integer.MAX_VALUE)) {
                  return catchThrowable(
                      () -> step.run(IntStream.range(0, 12).boxed().toList(), 0).get());
                }
              }
            };
    try (ExecutorService threads = Executors.newCachedThreadPool()) {
      for (Future<Throwable> ended :
          threads.invokeAll(IntStream.range(0, RANKS).mapToObj(rank).toList())) {
        assertThat(ended.get()).hasMessageContainingAll("not the sum of its parts", "`passSize`");
      }
    }
  }

  private Trained trainOn(Device on, ProcessGroup group, long seedOfHeads) {
    List<Sentence> trees = Treebanks.read(List.of(train), null);
    TrainingConfig config =
        job(Decoder.BIAFFINE, Map.of(Hyperparameter.DROPOUT, 0.3)).config().withSeed(seedOfHeads);
    CorpusStats data = CorpusStats.of(trees, Set.of(Task.TREE));
    try (EncoderCache encoders = new EncoderCache(on, config.encoderOptions());
        ParserModel model =
            new InitialWeights.Published(Toy.ENCODER).model(encoders, config, data, Lexicon.EMPTY);
        var step = LAZY.step(model, group, 1)) {
      if (group.rank() == 0) {
        eventsOfRankZero.clear(); // So far only the first weights were sent.
      }
      List<TrainStep.Result> steps = new ArrayList<>();
      for (int size : new int[] {13, 1, 2, 11}) {
        steps.add(step.run(trees.subList(size, 2 * size), steps.size()).get());
      }
      return new Trained(steps, weights(model));
    }
  }

  private final class Rank implements ProcessGroup, Communicator {
    private final int rank;

    Rank(int rank) {
      this.rank = rank;
    }

    @Override
    public int rank() {
      return rank;
    }

    @Override
    public int size() {
      return RANKS;
    }

    @Override
    public int barrier(int bits) {
      long[] wide = {bits};
      or(wide);
      return (int) wide[0];
    }

    @Override
    public void or(long[] bits) {
      for (Object other : exchange(bits.clone())) {
        IntStream.range(0, bits.length).forEach(i -> bits[i] |= ((long[]) other)[i]);
      }
    }

    @Override
    public Communicator inHostMemory() {
      return this;
    }

    @Override
    public void allReduce(Tensor x) {
      if (rank == 0) {
        eventsOfRankZero.add("sum");
      }
      List<Object> parts = exchange(x.toArray());
      float[] sum = ((float[]) parts.getFirst()).clone();
      for (Object other : parts.subList(1, RANKS)) {
        IntStream.range(0, sum.length).forEach(i -> sum[i] += ((float[]) other)[i]);
      }
      x.set(sum);
    }

    @Override
    public void await() {}

    private List<Object> exchange(Object own) {
      try {
        offered[rank] = own;
        all.awaitAdvanceInterruptibly(all.arrive(), 1, TimeUnit.MINUTES);
        List<Object> parts = List.of(offered);
        all.awaitAdvanceInterruptibly(all.arrive(), 1, TimeUnit.MINUTES);
        return parts;
      } catch (InterruptedException | TimeoutException e) {
        throw new AssertionError(e);
      }
    }
  }
}
