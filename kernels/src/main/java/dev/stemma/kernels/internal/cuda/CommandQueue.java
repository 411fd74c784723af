package dev.stemma.kernels.internal.cuda;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.stemma.tensor.Tensor;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * What the host has for the stream, in order. A step makes some eighty small uploads, each just
 * before the kernel that reads it, and a copy between two kernels stalls the card. So after a small
 * upload, launches are held back for a while. Then all that was gathered crosses in one copy, and
 * {@code scatter_uploads} takes each piece to its tensor.
 *
 * <p>An upload joins the last scatter, unless a launch since then has touched its target.
 *
 * <p>A command that fails stays at the head of the queue, so none is ever skipped.
 */
final class CommandQueue {
  /** About half a millisecond of the host's time, for which the card may have to wait. */
  private static final int MOST_HELD = 160;

  private static final int PAYLOAD_BYTES = 1 << 20;
  private static final int PIECE_BYTES = 16 << 10;
  private static final int MOST_PIECES = 1_024;
  private static final int ENTRY_BYTES = 16;

  /** The size of the memory in which uploads arrive. */
  static final int ARRIVAL_BYTES = PAYLOAD_BYTES + MOST_PIECES * ENTRY_BYTES;

  private record Range(long start, long end) {}

  private final StagingRing ring;
  private final Driver.Entry scatterKernel;
  private final long arrivals;
  private final Queue<Runnable> held = new ArrayDeque<>();
  private final Queue<Arguments> spareArguments = new ArrayDeque<>();
  private final List<Range> touchedSinceScatter = new ArrayList<>();
  private final MemorySegment gathered = MemorySegment.ofArray(new long[ARRIVAL_BYTES / 8]);
  private final MemorySegment table =
      MemorySegment.ofArray(new long[MOST_PIECES * ENTRY_BYTES / 8]);
  private @Nullable Scatter open;
  private int payloadBytes;
  private int pieces;
  private long tableAddress;

  CommandQueue(StagingRing ring, Driver.Entry scatterKernel, long arrivals) {
    this.ring = ring;
    this.scatterKernel = scatterKernel;
    this.arrivals = arrivals;
  }

  /** An empty block, which {@link #launch} takes back. */
  synchronized Arguments arguments() {
    Arguments arguments = Objects.requireNonNullElseGet(spareArguments.poll(), Arguments::new);
    arguments.clear();
    return arguments;
  }

  /** Notes memory that the next command reads or writes. */
  synchronized void touch(long start, long end) {
    if (open != null) {
      touchedSinceScatter.add(new Range(start, end));
    }
  }

  void touch(Tensor x) {
    touch(x.address(), x.address() + x.size() * x.type().bytes());
  }

  void launch(Driver.Entry kernel, Grid grid, Arguments arguments) {
    submit(() -> issue(kernel, grid, arguments));
  }

  synchronized void submit(Runnable command) {
    if (held.isEmpty()) {
      run(command);
      return;
    }
    held.add(command);
    if (held.size() >= MOST_HELD) {
      flush();
    }
  }

  synchronized void upload(MemorySegment from, long address) {
    long bytes = from.byteSize();
    if (bytes == 0) {
      return;
    }
    boolean small = bytes <= PAYLOAD_BYTES && (bytes | address) % Integer.BYTES == 0;
    boolean fits =
        payloadBytes + bytes <= PAYLOAD_BYTES
            && pieces + Math.ceilDiv(bytes, PIECE_BYTES) <= MOST_PIECES;
    if (!small || !fits || pieces == 0) {
      flush();
    }
    if (!small) {
      ring.upload(from, address);
      return;
    }
    Scatter scatter = scatterFor(new Range(address, address + bytes));
    gathered.asSlice(payloadBytes).copyFrom(from);
    for (int done = 0; done < bytes; done += PIECE_BYTES, scatter.count++) {
      long entry = (long) pieces++ * ENTRY_BYTES;
      table.set(JAVA_LONG, entry, address + done);
      table.set(JAVA_INT, entry + 8, (payloadBytes + done) / Integer.BYTES);
      table.set(JAVA_INT, entry + 12, (int) Math.min(PIECE_BYTES, bytes - done) / Integer.BYTES);
    }
    payloadBytes += Math.ceilDiv((int) bytes, ENTRY_BYTES) * ENTRY_BYTES;
  }

  synchronized Runnable download(long address, MemorySegment to) {
    flush();
    return ring.download(address, to);
  }

  /** Hands all to the driver. */
  synchronized void flush() {
    if (pieces > 0) {
      long tableBytes = (long) pieces * ENTRY_BYTES;
      MemorySegment.copy(table, 0, gathered, payloadBytes, tableBytes);
      ring.upload(gathered.asSlice(0, payloadBytes + tableBytes), arrivals);
      tableAddress = arrivals + payloadBytes;
      forgetUploads();
    }
    while (!held.isEmpty()) {
      run(held.element());
      held.remove();
    }
  }

  /** Drops what is held, for a device or a provider of products that is given up. */
  synchronized void discard() {
    forgetUploads();
    held.clear();
  }

  private void forgetUploads() {
    payloadBytes = 0;
    pieces = 0;
    open = null;
  }

  private Scatter scatterFor(Range target) {
    Scatter scatter = open;
    if (scatter == null
        || touchedSinceScatter.stream()
            .anyMatch(r -> r.start < target.end && target.start < r.end)) {
      scatter = new Scatter(pieces);
      held.add(scatter);
      open = scatter;
      touchedSinceScatter.clear();
    }
    touchedSinceScatter.add(target);
    scatter.bytes += target.end - target.start;
    return scatter;
  }

  private void issue(Driver.Entry kernel, Grid grid, Arguments arguments) {
    kernel.launch(grid, arguments);
    spareArguments.add(arguments);
  }

  private static void run(Runnable command) {
    try {
      command.run();
    } catch (CudaException e) {
      throw e.forCaller();
    }
  }

  /** One launch of {@code scatter_uploads}, for a run of the table's pieces. */
  private final class Scatter implements Runnable {
    private final int first;
    int count;
    long bytes;

    Scatter(int first) {
      this.first = first;
    }

    @Override
    public void run() {
      Arguments arguments = arguments();
      arguments.addAddress(arrivals);
      arguments.addAddress(tableAddress + (long) first * ENTRY_BYTES);
      arguments.countBytes(2 * bytes);
      issue(scatterKernel, Grid.ofBlocks(count), arguments);
    }
  }
}
