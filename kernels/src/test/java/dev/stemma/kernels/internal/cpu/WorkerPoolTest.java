package dev.stemma.kernels.internal.cpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stemma.kernels.internal.cpu.portable.PortableKernels;
import dev.stemma.tensor.internal.reference.ReferenceDevice;
import dev.stemma.tensor.spi.MemoryPool;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class WorkerPoolTest {
  private static final MemoryPool POOL = new ReferenceDevice().pool();

  @Test
  void everyItemIsTakenOnce() {
    try (WorkerPool workers = new WorkerPool(4, new PortableKernels(), POOL)) {
      for (int items = 1; items < 200; items++) {
        AtomicIntegerArray taken = new AtomicIntegerArray(items);
        workers.split(
            items,
            WorkerPool.GRAIN,
            (worker, from, to) -> IntStream.range(from, to).forEach(taken::incrementAndGet));
        assertThat(IntStream.range(0, items).map(taken::get)).containsOnly(1);
      }
    }
  }

  @Test
  @Timeout(60)
  void threadsSleepWhenIdleWakeForWorkAndEndWithTheTeam() throws InterruptedException {
    Set<Thread> others = ConcurrentHashMap.newKeySet();
    Phaser allThree = new Phaser(3);
    try (WorkerPool workers = new WorkerPool(3, new PortableKernels(), POOL)) {
      for (int round = 0; round < 2; round++) {
        workers.run(
            3,
            (_, _) -> {
              others.add(Thread.currentThread());
              allThree.arriveAndAwaitAdvance();
            });
        others.remove(Thread.currentThread());
        while (others.stream().anyMatch(thread -> thread.getState() != Thread.State.WAITING)) {
          Thread.sleep(1);
        }
      }
    }
    assertThat(others).hasSize(2).allMatch(Thread::isDaemon).noneMatch(Thread::isAlive);
  }

  @Test
  void aFailureOnAnotherThreadReachesTheCaller() {
    Thread caller = Thread.currentThread();
    Phaser both = new Phaser(2);
    try (WorkerPool workers = new WorkerPool(2, new PortableKernels(), POOL)) {
      WorkerPool.Task failing =
          (_, _) -> {
            both.arriveAndAwaitAdvance();
            if (!Thread.currentThread().equals(caller)) {
              throw new ArithmeticException();
            }
          };
      assertThatThrownBy(() -> workers.run(2, failing)).isInstanceOf(ArithmeticException.class);
      workers.run(2, (_, _) -> both.arriveAndAwaitAdvance());
    }
  }

  @Test
  void anInterruptedCallerFinishesAndStaysInterrupted() {
    AtomicInteger done = new AtomicInteger();
    Thread.currentThread().interrupt();
    try (WorkerPool workers = new WorkerPool(3, new PortableKernels(), POOL)) {
      workers.run(50, (_, _) -> done.incrementAndGet());
    }
    assertThat(Thread.interrupted()).isTrue();
    assertThat(done).hasValue(50);
  }
}
