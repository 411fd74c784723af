package dev.stemma.train;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.stemma.autograd.Elementwise;
import dev.stemma.autograd.Losses;
import dev.stemma.autograd.Step;
import dev.stemma.kernels.internal.cuda.EmulatedCuda;
import dev.stemma.nn.AdamW;
import dev.stemma.nn.Embedding;
import dev.stemma.nn.Initializer;
import dev.stemma.nn.Lora;
import dev.stemma.nn.Parameters;
import dev.stemma.nn.Schedule;
import dev.stemma.nn.Sgd;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions;
import dev.stemma.tensor.DeviceOptions.Precision;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.NamedTensors;
import dev.stemma.tensor.OutOfDeviceMemoryException;
import dev.stemma.tensor.Safetensors;
import dev.stemma.tensor.Tensor;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TrainingLoopTest {
  @TempDir Path temp;
  private final Device device =
      Device.open(
          DeviceOptions.defaults().withName("cpu").withThreads(1).withPrecision(Precision.FP32));
  private final Remainders model = new Remainders(device, 1);

  @AfterEach
  void closeDevice() {
    device.close();
  }

  @Test
  void itDoesWhatALoopWrittenOutDoes() {
    List<String> lines = new ArrayList<>();
    model.loop().epochs(8).build().run(temp, new ProgressPrinter(lines::add));

    Remainders other = new Remainders(device, 1);
    AtomicInteger number = new AtomicInteger();
    try (AdamW optimizer =
        AdamW.builder()
            .train(other.parameters, 0.05)
            .clipNorm(1)
            .schedule(Schedule.warmUpThenDecay(48, 0.1))
            .build(device)) {
      for (int epoch = 0; epoch < 8; epoch++) {
        Batches.shuffled(Remainders.NUMBERS, 4, 1)
            .forEach(
                epoch,
                batch -> {
                  try (Step step = Step.training(device, 1, number.getAndIncrement())) {
                    step.backward(
                        Elementwise.scale(step, other.loss(step, batch), 1f / batch.size()));
                  }
                  return optimizer.update() >= 0;
                });
      }
    }
    assertThat(model.weights()).isEqualTo(other.weights());
    assertThat(model.meanLoss()).isLessThan(new Remainders(device, 1).meanLoss() / 2);
    assertThat(lines).contains("Training on 21 examples: 8 epoch(s), 48 steps");
    assertThat(temp.resolve("metrics.jsonl")).content().hasLineCount(48);
  }

  @Test
  void passesChangeNothingButRounding() {
    Remainders split = new Remainders(device, 1);
    model.loop().build().run(temp.resolve("whole"));
    split.loop().passSize(3).build().run(temp.resolve("split"));
    assertThat(split.weights()).containsExactly(model.weights(), within(1e-4f));
  }

  @Test
  void theBestEpochIsLeftInTheParametersThoughScoresAreNegativeOrNoNumber() {
    Iterator<Double> scores = List.of(Double.NaN, -900.0, -500.0, -700.0).iterator();
    List<float[]> seen = new ArrayList<>();
    model
        .loop()
        .epochs(4)
        .score("gain", () -> seen.add(model.weights()) ? scores.next() : 0)
        .build()
        .run(temp);
    assertThat(model.weights()).isEqualTo(seen.get(2)).isNotEqualTo(seen.get(3));
  }

  @Test
  void aRunWithItsOwnOptimizerResumesBitForBitAndAFinishedOneIsLoaded() {
    withSgd(model).build().run(temp.resolve("whole"));
    Path cut = temp.resolve("cut");
    for (int stop : new int[] {4, 6, 13}) {
      TrainingLoop loop = withSgd(new Remainders(device, stop == 4 ? 1 : 99)).build();
      assertThatThrownBy(() -> loop.run(cut, cancelAt(stop)))
          .isInstanceOf(CancellationException.class);
    }
    for (int again = 0; again < 2; again++) {
      Remainders resumed = new Remainders(device, 99);
      withSgd(resumed).build().run(cut);
      assertThat(resumed.weights()).isEqualTo(model.weights());
    }
    assertThatThrownBy(() -> withSgd(model).clipNorm(2).setting("corpus", "v2").build().run(cut))
        .hasMessageContainingAll("`clipNorm` was 1 and is 2", "`corpus` was not given");
    assertThatThrownBy(() -> model.loop().build().run(cut)).hasMessageContaining("`overwrite()`");
  }

  @Test
  void theNextBatchIsMadeWhileAStepRunsAndItsFailureEndsTheRun() {
    Semaphore prepared = new Semaphore(0);
    Loss<Integer, Integer> waiting =
        new Loss<>() {
          @Override
          public Integer prepare(Integer number) {
            prepared.release();
            return 1 / (2 - number);
          }

          @Override
          public Tensor sum(Step step, List<Integer> batch) {
            try { // The first step goes on only once the second batch has been prepared too.
              assertThat(prepared.tryAcquire(batch.contains(0) ? 2 : 0, 1, TimeUnit.MINUTES))
                  .isTrue();
            } catch (InterruptedException e) {
              throw new AssertionError(e);
            }
            return model.loss(step, batch);
          }
        };
    Batches<Integer> three =
        (_, taker) -> assertThat(List.of(0, 1, 2)).allMatch(n -> taker.test(List.of(n)) || n == 2);
    var loop = TrainingLoop.of(device, three, waiting).train(model.parameters, 1).build();

    assertThatThrownBy(() -> loop.run(temp)).isInstanceOf(ArithmeticException.class);
    assertThat(temp.resolve("metrics.jsonl")).content().hasLineCount(2);
  }

  @Test
  void aGpuIsReadAStepLateYetNothingIsSavedAfterALossThatIsNoNumber() {
    try (EmulatedCuda cuda = new EmulatedCuda(Precision.FP32)) {
      Remainders onCard = new Remainders(cuda.device(), 1);
      List<String> events = new ArrayList<>();
      AtomicInteger steps = new AtomicInteger();
      Loss<Integer, Integer> failing =
          Loss.of(
              (step, batch) -> {
                events.add("run " + steps.incrementAndGet());
                return Elementwise.scale(
                    step, onCard.loss(step, batch), steps.get() == 3 ? Float.NaN : 1);
              });
      var loop =
          TrainingLoop.of(cuda.device(), Batches.shuffled(Remainders.NUMBERS, 4, 1), failing)
              .train(onCard.parameters, 0.05)
              .checkpointSteps(3)
              .build();
      TrainingListener listener =
          new TrainingListener() {
            @Override
            public void stepped(Progress progress) {
              events.add("read " + progress.step());
            }
          };

      assertThatThrownBy(() -> loop.run(temp, listener))
          .isInstanceOf(DivergedException.class)
          .hasMessageContaining("at step 3");
      assertThat(events).containsExactly("run 1", "run 2", "read 1", "run 3", "read 2");
      assertThat(temp.resolve("checkpoint/state")).doesNotExist();
    }
  }

  @Test
  void mistakesAreRefusedBeforeAnythingIsWritten() {
    var empty =
        TrainingLoop.of(device, Batches.shuffled(List.<Integer>of(), 4, 1), Loss.of(model::loss));
    assertThatThrownBy(empty::build).hasMessageContaining("nothing to train");
    assertThatThrownBy(() -> empty.train(model.parameters, 1).build().run(temp))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("no batch");
    assertThatThrownBy(() -> Batches.shuffled(List.of(1), 0, 1)).hasMessageContaining("is 0");
    assertThat(temp).isEmptyDirectory();
  }

  @ParameterizedTest
  @ValueSource(strings = {"finished", "unfinished"})
  void aRunOfFormatTwoEndsAsANewOne(String name) throws IOException {
    Path old =
        Toy.copy(Path.of("src/test/resources/format-2-own-model", name), temp.resolve("old"));
    Remainders resumed = new Remainders(device, 99);
    resumed.loop().resume().build().run(old);
    model.loop().build().run(temp.resolve("new"));

    assertThat(resumed.weights()).containsExactly(model.weights(), within(1e-4f));
  }

  private static final class Plain {
    final int[] number;
    final TimeUnit unit = TimeUnit.DAYS;

    Plain(int number) {
      this.number = new int[] {number};
    }
  }

  private record Wrapped(List<Plain> parts) {}

  @Test
  void examplesAreKnownByWhatTheyHoldAndNotByTheirNumberOrIdentity() {
    IntFunction<TrainingLoop> endingIn =
        last -> {
          List<Wrapped> examples =
              IntStream.of(0, 1, 2, 3, last)
                  .mapToObj(n -> new Wrapped(List.of(new Plain(n))))
                  .toList();
          Loss<Wrapped, Wrapped> loss =
              Loss.of(
                  (step, batch) ->
                      model.loss(
                          step, batch.stream().map(it -> it.parts.getFirst().number[0]).toList()));
          assertThat(examples.getFirst().parts.getFirst().unit).isNotNull();
          return TrainingLoop.of(device, Batches.shuffled(examples, 2, 1), loss)
              .train(model.parameters, 0.05)
              .resume()
              .build();
        };
    endingIn.apply(4).run(temp);
    endingIn.apply(4).run(temp);

    assertThatThrownBy(() -> endingIn.apply(5).run(temp))
        .hasMessageContaining("`examplesChecksum` was");
  }

  @Test
  void eachSetOfParametersLoadsFromItsFileAndNoneOfAnotherShape() {
    Parameters first = matrix(4, 6, 1);
    Parameters second = matrix(4, 6, 2);
    model.loop().train(first, 0.1).train(second, 0.1).build().run(temp);

    Parameters loaded = matrix(4, 6, 3);
    try (NamedTensors saved = Safetensors.open(temp.resolve("weights-3.safetensors"))) {
      loaded.load(saved);
    }
    assertThat(values(loaded)).isEqualTo(values(second)).isNotEqualTo(values(first));
    Parameters untouched = matrix(4, 6, 3);
    var other = model.loop().train(untouched, 0.1).train(matrix(6, 4, 2), 0.1).resume().build();
    assertThatThrownBy(() -> other.run(temp)).hasMessageContaining("other names or shapes");
    assertThat(values(untouched)).isEqualTo(values(matrix(4, 6, 3)));
  }

  @Test
  void aBatchIsHalvedOnlyIfThatLeavesItsLossAsItIs() {
    BiFunction<Step, List<Integer>, Tensor> cramped =
        (step, batch) -> {
          if (step.isTraining() && batch.size() > 2) {
            throw new OutOfDeviceMemoryException("full");
          }
          return model.loss(step, batch);
        };
    Batches<Integer> batches = Batches.shuffled(Remainders.NUMBERS, 4, 1);
    TrainingLoop.of(device, batches, Loss.of(cramped))
        .train(model.parameters, 0.05)
        .build()
        .run(temp.resolve("sum"));
    Remainders whole = new Remainders(device, 1);
    whole.loop().build().run(temp.resolve("whole"));
    assertThat(model.weights()).containsExactly(whole.weights(), within(1e-4f));

    // Each example must pick itself out of the batch.
    Loss<Integer, Integer> contrastive =
        Loss.of(
            (step, batch) -> {
              int size = batch.size();
              Tensor alike = step.scope().filled(0, size, size);
              return Elementwise.add(
                  step,
                  cramped.apply(step, batch),
                  Losses.crossEntropy(step, alike, IntStream.range(0, size).toArray()));
            });
    var loop = TrainingLoop.of(device, batches, contrastive).train(model.parameters, 0.05).build();
    assertThatThrownBy(() -> loop.run(temp.resolve("contrastive")))
        .isInstanceOf(OutOfDeviceMemoryException.class)
        .hasMessageContaining("not the sum of its parts");
  }

  @Test
  void aModelWithAdaptersTrainsAndResumesThemAndOneThatIsAllFrozenIsRefused() {
    Function<Remainders, TrainingLoop> adapted =
        it -> {
          var _ = Lora.attach(it.parameters, name -> name.equals("output.weight"), 2, 4, 1);
          return it.loop().epochs(12).resume().build();
        };
    double before = model.meanLoss();
    float[] frozen = model.weights();
    adapted.apply(model).run(temp.resolve("whole"));
    assertThat(model.meanLoss()).isLessThan(0.9 * before);
    assertThat(model.weights()).isEqualTo(frozen);

    TrainingLoop cut = adapted.apply(new Remainders(device, 1));
    assertThatThrownBy(() -> cut.run(temp.resolve("cut"), cancelAt(7)))
        .isInstanceOf(CancellationException.class);
    Remainders resumed = new Remainders(device, 1);
    adapted.apply(resumed).run(temp.resolve("cut"));
    assertThat(resumed.meanLoss()).isEqualTo(model.meanLoss());

    Remainders constant = new Remainders(device, 1);
    constant.parameters.freezeByName(_ -> true);
    assertThatThrownBy(() -> constant.loop().build().run(temp.resolve("none")))
        .hasMessageContaining("nothing to train");
    assertThat(temp.resolve("none")).doesNotExist();
  }

  /**
   * As {@code Future.cancel(true)} inside a try block does, at another point of a step each time.
   */
  @Test
  void aRunThatIsInterruptedWhileItsDeviceClosesIsCancelledAndCanBeResumed() throws Exception {
    model.loop().epochs(6).build().run(temp.resolve("whole"));
    for (int round = 0; round < 12; round += 3) {
      Path folder = temp.resolve("round " + round);
      Semaphore steps = new Semaphore(0);
      CountDownLatch closed = new CountDownLatch(1);
      TrainingListener listener =
          new TrainingListener() {
            @Override
            public void stepped(Progress progress) {
              steps.release();
              while (progress.step() == 30 && closed.getCount() > 0) {
                Thread
                    .onSpinWait(); // However the threads are scheduled, the run must not end first.
              }
            }
          };
      FutureTask<Void> run;
      try (Device own =
          Device.open(
              DeviceOptions.defaults()
                  .withName("cpu")
                  .withThreads(2)
                  .withPrecision(Precision.FP32))) {
        TrainingLoop loop = new Remainders(own, 1).loop().epochs(6).checkpointSteps(5).build();
        run = new FutureTask<>(() -> loop.run(folder, listener), null);
        Thread thread = Thread.ofPlatform().start(run);
        assertThat(steps.tryAcquire(1 + round, 1, TimeUnit.MINUTES)).isTrue();
        thread.interrupt();
      } finally {
        closed.countDown();
      }
      assertThatThrownBy(run::get).cause().isInstanceOf(CancellationException.class);

      Remainders resumed = new Remainders(device, 1);
      resumed.loop().epochs(6).resume().build().run(folder);
      assertThat(resumed.weights()).containsExactly(model.weights(), within(1e-5f));
    }
  }

  private Parameters matrix(int in, int out, long seed) {
    Parameters parameters = new Parameters(device);
    var _ = new Embedding(parameters.names().under("same"), in, out, Initializer.normal(1));
    parameters.initialize(seed);
    return parameters;
  }

  private static float[] values(Parameters matrix) {
    return matrix.valuesByName().get("same.weight").toArray();
  }

  private static TrainingLoop.Builder<Integer> withSgd(Remainders model) {
    return model
        .loop()
        .optimizer((device, settings) -> new Sgd(device, settings, 0.9))
        .score("fit", () -> -model.meanLoss())
        .resume();
  }

  static TrainingListener cancelAt(long step) {
    return new TrainingListener() {
      private long last;

      @Override
      public void stepped(Progress progress) {
        last = progress.step();
      }

      @Override
      public boolean isCancelled() {
        return last == step;
      }
    };
  }
}
