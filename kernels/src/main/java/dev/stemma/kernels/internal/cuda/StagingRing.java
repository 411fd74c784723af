package dev.stemma.kernels.internal.cuda;

import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Carries bytes between the host and the card through pinned memory, so that a copy returns as soon
 * as it is queued.
 *
 * <p>The ring has four parts, and an event marks the end of the copies from each. A copy waits only
 * if it has come all the way round to a part that the card has not finished with.
 */
final class StagingRing {
  static final int PARTS = 4;
  static final int PART_BYTES = 2 << 20;

  private static final int ALIGNMENT = 64;

  private final Driver driver;
  private final MemorySegment pinned;
  private final List<Driver.Event> partRead;
  private final Queue<Download> downloads = new ArrayDeque<>();
  private final Queue<Driver.Event> spareEvents = new ConcurrentLinkedQueue<>();
  private int part;
  private long used;

  StagingRing(Driver driver) {
    this.driver = driver;
    this.pinned = driver.allocatePinned(PARTS * PART_BYTES);
    this.partRead = Stream.generate(driver::createEvent).limit(PARTS).toList();
  }

  void upload(MemorySegment from, long address) {
    for (long done = 0; done < from.byteSize(); done += PART_BYTES) {
      MemorySegment stage = reserve(Math.min(PART_BYTES, from.byteSize() - done));
      stage.copyFrom(from.asSlice(done, stage.byteSize()));
      driver.copyToDevice(stage, address + done);
    }
  }

  /** The result waits for these bytes, and puts them in their place. */
  Runnable download(long address, MemorySegment to) {
    List<Download> pieces = new ArrayList<>();
    for (long done = 0; done < to.byteSize(); done += PART_BYTES) {
      MemorySegment stage = reserve(Math.min(PART_BYTES, to.byteSize() - done));
      driver.copyToHost(address + done, stage);
      Driver.Event arrived = Objects.requireNonNullElseGet(spareEvents.poll(), driver::createEvent);
      arrived.record();
      pieces.add(new Download(part, stage, to.asSlice(done), arrived));
      downloads.removeIf(download -> download.target == null);
      downloads.add(pieces.getLast());
    }
    return () -> pieces.forEach(Download::finish);
  }

  private MemorySegment reserve(long bytes) {
    if (used + bytes > PART_BYTES) {
      partRead.get(part).record();
      part = (part + 1) % PARTS;
      used = 0;
      partRead.get(part).synchronize();
      while (!downloads.isEmpty() && downloads.element().part == part) {
        downloads.remove().finish();
      }
    }
    MemorySegment stage = pinned.asSlice((long) part * PART_BYTES + used, bytes);
    used += Math.ceilDiv(bytes, ALIGNMENT) * ALIGNMENT;
    return stage;
  }

  /** It is finished by whoever asks for it, or by the ring before its bytes are overwritten. */
  private final class Download {
    final int part;
    volatile @Nullable MemorySegment target;
    private final MemorySegment stage;
    private final Driver.Event arrived;

    Download(int part, MemorySegment stage, MemorySegment target, Driver.Event arrived) {
      this.part = part;
      this.stage = stage;
      this.target = target;
      this.arrived = arrived;
    }

    synchronized void finish() {
      MemorySegment unfilled = target;
      if (unfilled != null) {
        arrived.synchronize();
        unfilled.copyFrom(stage);
        target = null;
        spareEvents.add(arrived);
      }
    }
  }
}
