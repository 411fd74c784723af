package dev.stemma.tensor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stemma.tensor.internal.reference.ReferenceDevice;
import dev.stemma.tensor.spi.Backend;
import dev.stemma.tensor.spi.DeviceLock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.BrokenBarrierException;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ForkJoinPool.ManagedBlocker;
import java.util.concurrent.Phaser;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An input is its own size, and its own result. The passes wait for events, not for a time. */
@Timeout(60)
class RunnerTest {
  private Device device = withCores(1);
  private final List<List<Integer>> batches = new CopyOnWriteArrayList<>();

  @AfterEach
  void close() {
    device.close();
  }

  @Test
  void aLongCallIsCutIntoBatchesAndKeepsItsOrder() {
    List<Integer> sizes = IntStream.range(1, 200).boxed().toList();

    assertThat(runner(batch -> batch).run(sizes)).isEqualTo(sizes);
    assertThat(batches)
        .hasSizeBetween(52, 70)
        .allMatch(batch -> batch.stream().mapToInt(size -> size).sum() <= 384);
  }

  @Test
  void theStagesOfAPipelineShareTheirThreadsAndEndApart() {
    device.close();
    device = withCores(2);
    Set<Thread> threads = ConcurrentHashMap.newKeySet();
    Runner<Integer, Integer> runner =
        runner(
            batch -> {
              threads.add(Thread.currentThread());
              return batch;
            });
    List<Integer> results = new ArrayList<>();

    try (var second = runner.open(results::add)) {
      try (var dropped = runner.open(_ -> {});
          var first = runner.open(second::add)) {
        IntStream.range(0, 20).forEach(i -> dropped.add(300));
        IntStream.range(300, 340).forEach(first::add);
        first.flush();
      }
      IntStream.range(340, 350).forEach(second::add);
      second.flush();
    }

    assertThat(results).isEqualTo(IntStream.range(300, 350).boxed().toList());
    assertThat(threads).hasSizeBetween(1, 2);
  }

  @Test
  void aBatchWithNoRoomIsHalvedUntilOneInputIsLeft() {
    Runner<Integer, Integer> runner =
        runner(
            batch -> {
              if (batch.stream().mapToInt(size -> size).sum() > 10) {
                throw new OutOfDeviceMemoryException("No room for " + batch);
              }
              return batch;
            });

    assertThat(runner.run(List.of(1, 2, 9, 10, 3))).containsExactly(1, 2, 9, 10, 3);
    assertThatThrownBy(() -> runner.run(List.of(1, 11))).hasMessage("No room for [11]");
  }

  @Test
  void aShortCallEndsInTheMiddleOfALongOnesPass() {
    AtomicBoolean answered = new AtomicBoolean();
    var bulk = computeUntil(answered::get, 1_000);

    assertThat(runner(batch -> batch).run(List.of(5))).containsExactly(5);
    assertThat(bulk).isNotDone();
    answered.set(true);
    assertThat(bulk.join()).containsExactly(1_000);
  }

  @Test
  void aLongCallEndsWhileShortOnesHoldTheDevice() {
    AtomicBoolean done = new AtomicBoolean();
    AtomicBoolean crowded = new AtomicBoolean();
    var bulk = computeUntil(() -> crowded.get() && operate(3), 1_000);
    var endless = computeUntil(done::get, 1);
    crowded.set(true);

    assertThat(bulk.join()).containsExactly(1_000);
    done.set(true);
    endless.join();
  }

  @Test
  void callsThatGatherShareAPassAndOnlyTheCulpritFails() {
    AtomicBoolean gathered = new AtomicBoolean();
    var busy = computeUntil(gathered::get, 1);
    Runner<Integer, Integer> runner = runner(batch -> batch.stream().map(n -> 12 / n).toList());
    List<CompletableFuture<List<Integer>>> calls =
        Stream.of(2, 0, 3).map(size -> queued(() -> runner.run(List.of(size)))).toList();
    gathered.set(true);
    busy.join();

    assertThat(calls.get(0).join()).containsExactly(6);
    assertThat(calls.get(2).join()).containsExactly(4);
    assertThatThrownBy(calls.get(1)::join).hasCauseInstanceOf(ArithmeticException.class);
    assertThat(batches.getFirst()).containsExactly(2, 0, 3);
  }

  @Test
  void batchesComputeSideBySideButOnNoMoreCoresThanThereAre() {
    device = withCores(3);
    DeviceLock lock = Backend.of(device).lock();
    CyclicBarrier allThree = new CyclicBarrier(3);
    Set<Integer> lanes = ConcurrentHashMap.newKeySet();
    Runner<Integer, Integer> runner =
        runner(batch -> lock.call(() -> lanes.add(lock.lane()) ? met(allThree, batch) : batch));
    List<Integer> sizes = IntStream.range(100, 300).boxed().toList();

    assertThat(runner.run(sizes)).isEqualTo(sizes);
    assertThat(lanes).containsOnly(1, 2, 3);
  }

  @Test
  void aCallOfMiddlingLengthHasABatchForEachCore() {
    device = withCores(8);

    runner(batch -> batch).run(Collections.nCopies(32, 32));

    assertThat(batches).hasSize(8);
  }

  @Test
  void aLongCallHoldsTwoBatchesForEachCoreAndTheOneThatItFills() {
    device = withCores(4);
    AtomicInteger held = new AtomicInteger();
    try (var feed = runner(batch -> batch).open(size -> held.addAndGet(-size))) {
      for (int i = 0; i < 2_000; i++) {
        held.addAndGet(32);
        feed.add(32);
        assertThat(held).hasValueLessThanOrEqualTo(9 * 384 + 32);
      }
      feed.flush();
    }
    assertThat(held).hasValue(0);
  }

  @Test
  void aShortCallStartsWhileEveryCoreIsInsideAnOperation() {
    device = withCores(2);
    DeviceLock lock = Backend.of(device).lock();
    Phaser inside = new Phaser(3);
    Runner<Integer, Integer> slow =
        runner(
            batch ->
                lock.call(
                    () ->
                        List.of(inside.arriveAndAwaitAdvance() + inside.arriveAndAwaitAdvance())));
    var bulk =
        CompletableFuture.supplyAsync(
            () -> slow.run(List.of(1_000, 1_000)), Thread.ofPlatform().daemon()::start);
    inside.arriveAndAwaitAdvance();

    assertThat(runner(batch -> operate(2) ? batch : List.of()).run(List.of(5))).containsExactly(5);
    inside.arriveAndAwaitAdvance();
    assertThat(bulk.join()).containsExactly(3, 3);
  }

  @Test
  void closingWeightsWaitsForTheOperationsOfPasses() throws InterruptedException {
    device = withCores(2);
    Thread closer = Thread.ofPlatform().unstarted(device.lastingScope()::close);
    Supplier<List<Integer>> operation =
        () -> {
          closer.start();
          while (closer.isAlive() && closer.getState() != Thread.State.WAITING) {
            Thread.onSpinWait();
          }
          return List.of(closer.isAlive() ? 1 : 0);
        };

    assertThat(runner(_ -> Backend.of(device).lock().call(operation)).run(List.of(5)))
        .containsExactly(1);
    closer.join();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void anInterruptEndsACallAndItsThreadsInMidPass(int cores) {
    device = withCores(cores);
    Thread caller = Thread.currentThread();
    AtomicInteger running = new AtomicInteger();
    Runner<Integer, Integer> endless =
        runner(
            batch -> {
              running.incrementAndGet();
              caller.interrupt();
              try {
                while (operate(1)) {
                  // Only the interrupt ends this.
                }
                return batch;
              } finally {
                running.decrementAndGet();
              }
            });

    assertThatThrownBy(() -> endless.run(Stream.generate(() -> 600)))
        .isInstanceOf(CancellationException.class);
    assertThat(Thread.interrupted()).isTrue();
    assertThat(running).hasValue(0);
    assertThat(runner(batch -> batch).run(List.of(1))).containsExactly(1);
  }

  @Test
  void aShortPassThatWaitsForALaterOneHoldsNothingUp() {
    CompletableFuture<Boolean> later = new CompletableFuture<>();
    Runner<Integer, Integer> runner =
        runner(
            batch -> {
              var _ = batch.contains(1) ? later.join() : later.complete(true);
              return batch;
            });
    var first = queued(() -> runner.run(List.of(1)));

    assertThat(runner.run(List.of(2))).containsExactly(2);
    assertThat(first.join()).containsExactly(1);
  }

  @Test
  void aPassMayCallAnotherRunner() {
    Runner<Integer, Integer> inner = runner(batch -> batch);
    Runner<Integer, Integer> outer = runner(batch -> List.of(inner.run(List.of(900, 900)).size()));

    assertThat(outer.run(List.of(1))).containsExactly(2);
  }

  @Test
  void aPassMayHoldALockThatAMoreUrgentOneWaitsFor() {
    Object model = new Object();
    CompletableFuture<Boolean> locked = new CompletableFuture<>();
    CompletableFuture<Boolean> overtaken = new CompletableFuture<>();
    Runner<Integer, Integer> runner =
        runner(
            batch -> {
              if (locked.isDone()) {
                overtaken.complete(true);
              }
              synchronized (model) {
                locked.complete(true);
                overtaken.join();
                operate(1);
                return batch;
              }
            });
    var bulk =
        CompletableFuture.supplyAsync(
            () -> runner.run(List.of(1_000)), Thread.ofPlatform().daemon()::start);
    locked.join();
    var urgent =
        CompletableFuture.supplyAsync(
            () -> runner.run(List.of(5)), Thread.ofPlatform().daemon()::start);

    assertThat(urgent).succeedsWithin(Duration.ofSeconds(20)).isEqualTo(List.of(5));
    assertThat(bulk.join()).containsExactly(1_000);
  }

  private static Device withCores(int cores) {
    return new ReferenceDevice() {
      @Override
      public Traits traits() {
        return new Traits(false, 1_024, cores);
      }
    };
  }

  private static <T> T met(CyclicBarrier others, T result) {
    try {
      others.await(20, TimeUnit.SECONDS);
      return result;
    } catch (InterruptedException | BrokenBarrierException | TimeoutException e) {
      throw new IllegalStateException(e);
    }
  }

  private Runner<Integer, Integer> runner(Function<List<Integer>, List<Integer>> pass) {
    return new Runner<>(
        device,
        size -> size,
        batch -> {
          batches.add(List.copyOf(batch));
          return pass.apply(batch);
        });
  }

  /** Returns once a call of this size has the device, which it uses until the condition holds. */
  private CompletableFuture<List<Integer>> computeUntil(Supplier<Boolean> condition, int size) {
    CompletableFuture<Boolean> begun = new CompletableFuture<>();
    Function<List<Integer>, List<Integer>> pass =
        batch -> {
          do {
            begun.complete(operate(1));
          } while (!condition.get());
          return batch;
        };
    var runner = new Runner<Integer, Integer>(device, n -> n, pass);
    var call =
        CompletableFuture.supplyAsync(() -> runner.run(List.of(size)), Thread.ofPlatform()::start);
    begun.join();
    return call;
  }

  /** Returns once the call waits for its turn, or for the call that it has joined. */
  private static CompletableFuture<List<Integer>> queued(Supplier<List<Integer>> call) {
    Thread[] thread = new Thread[1];
    var result =
        CompletableFuture.supplyAsync(call, work -> thread[0] = Thread.ofPlatform().start(work));
    while (!(result.isDone()
        || thread[0].getState() == Thread.State.TIMED_WAITING
        || LockSupport.getBlocker(thread[0]) instanceof ManagedBlocker)) {
      Thread.onSpinWait();
    }
    return result;
  }

  private boolean operate(int times) {
    try (Scope scope = device.scope()) {
      IntStream.range(0, times).forEach(i -> scope.filled(i, 1));
    }
    return true;
  }
}
