package dev.stemma.tensor.spi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stemma.tensor.OutOfDeviceMemoryException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class MemoryPoolTest {
  private static final long MIB = 1 << 20;

  private final List<Memory> onDevice = new ArrayList<>();
  private final MemoryPool pool = new MemoryPool(this::allocateWithin100MiB);

  @Test
  void lendsTheSmallestIdleChunkThatFits() {
    List<Memory> chunks = Stream.of(8, 2, 4).map(size -> pool.allocate(size * MIB)).toList();
    chunks.forEach(pool::giveBack);
    assertThat(pool.borrow(3 * MIB)).isSameAs(chunks.get(2));
    assertThat(pool.borrow(3 * MIB)).isSameAs(chunks.get(0));
    assertThat(pool.borrow(3 * MIB)).isNotIn(chunks);
  }

  @Test
  void aChunkHasRoomForASlightlyLargerBatch() {
    Memory chunk = pool.borrow(40 * MIB);
    pool.giveBack(chunk);
    assertThat(pool.borrow(45 * MIB)).isSameAs(chunk);
  }

  @Test
  void idleChunksGiveWayWhenTheDeviceIsFull() {
    Memory busy = pool.allocate(10 * MIB);
    pool.giveBack(pool.allocate(50 * MIB));
    Memory large = pool.allocate(80 * MIB);
    assertThat(onDevice).containsExactly(busy, large);
    assertThat(pool.bytesHeld()).isEqualTo(90 * MIB);
  }

  @Test
  void headroomIsGivenUpBeforeARequestThatFitsIsRefused() {
    assertThat(pool.borrow(90 * MIB).bytes()).isEqualTo(90 * MIB);
    assertThat(pool.borrow(2 * MIB).bytes()).isEqualTo(2 * MIB);
  }

  @Test
  void stepsOfRisingSizeHoldAtMostTwiceTheLargest() {
    MemoryPool large = new MemoryPool(Chunk::new);
    for (long step = 1; step <= 60; step++) {
      long tensor = step * 150 * MIB / 60;
      Stream.of(tensor, tensor, tensor / 2, tensor / 2)
          .map(large::borrow)
          .toList()
          .forEach(large::giveBack);
    }
    assertThat(large.bytesHeld()).isBetween(450 * MIB, 900 * MIB);

    long allocations = large.allocations();
    Stream.of(150, 150, 75, 75).forEach(size -> large.borrow(size * MIB));
    assertThat(large.allocations()).isEqualTo(allocations);
  }

  private record Chunk(long bytes) implements Memory {
    @Override
    public long address() {
      return 0;
    }

    @Override
    public void free() {}
  }

  @Test
  void staysUsableAfterARefusal() {
    assertThatThrownBy(() -> pool.borrow(101 * MIB)).isInstanceOf(OutOfDeviceMemoryException.class);
    assertThat(pool.bytesHeld()).isZero();
    assertThat(pool.borrow(MIB)).isIn(onDevice);
  }

  @Test
  void closingFreesEverythingOnce() {
    Memory busy = pool.borrow(1);
    pool.giveBack(pool.borrow(1));
    pool.close();
    pool.free(busy);
    pool.giveBack(busy);
    assertThat(onDevice).isEmpty();
    assertThatThrownBy(() -> pool.borrow(1)).isInstanceOf(IllegalStateException.class);
  }

  private Memory allocateWithin100MiB(long bytes) {
    if (onDevice.stream().mapToLong(Memory::bytes).sum() + bytes > 100 * MIB) {
      throw new OutOfDeviceMemoryException("full");
    }
    onDevice.add(
        new Memory() {
          @Override
          public long bytes() {
            return bytes;
          }

          @Override
          public long address() {
            return 0;
          }

          @Override
          public void free() {
            assertThat(onDevice.remove(this)).as("freed only once").isTrue();
          }
        });
    return onDevice.getLast();
  }
}
