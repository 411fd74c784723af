package dev.stemma.kernels.internal.collective;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.ProcessGroup;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Communicator;
import java.lang.foreign.Arena;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.util.function.Consumer;

/**
 * NCCL's sums, on a stream of their own so that the backward pass goes on meanwhile. One event
 * orders the two streams: a wait takes the event's last record, whatever is recorded later.
 */
public final class Nccl implements Communicator {
  private static final String LIBRARY = "STEMMA_NCCL_LIBRARY";

  // From nccl.h: ncclUniqueId, which is passed by value, ncclFloat32 and ncclSum.
  private static final MemoryLayout UNIQUE_ID =
      MemoryLayout.structLayout(MemoryLayout.sequenceLayout(128, JAVA_BYTE));
  private static final int FLOAT32 = 7;
  private static final int SUM = 0;
  private static final int CUDA_ERROR = 1; // ncclUnhandledCudaError

  private static final String HIDDEN_CARDS =
      "\nEach rank must be allowed to open all the job's cards on its machine. Under Slurm, ask for"
          + " --gpus-per-node, or give srun --gres-flags=allow-task-sharing.";

  // From cuda.h: CU_STREAM_NON_BLOCKING and CU_EVENT_DISABLE_TIMING.
  private static final int NON_BLOCKING = 1;
  private static final int DISABLE_TIMING = 2;

  /**
   * The device's side.
   *
   * @param stream the one that it computes on
   * @param enter makes its context current, and hands all its queued work to that stream
   * @param changes hears of a tensor that is written behind its back
   */
  public record Card(long stream, Runnable enter, Consumer<Tensor> changes) {}

  private final SymbolLookup nccl;
  private final SymbolLookup cuda;
  private final Card card;
  private final CFunction allReduce;
  private final CFunction record;
  private final CFunction waitFor;
  private final MemorySegment computing;
  private final MemorySegment communicator;
  private final MemorySegment stream;
  private final MemorySegment event;

  Nccl(SymbolLookup nccl, SymbolLookup cuda, ProcessGroup group, Card card) {
    this.nccl = nccl;
    this.cuda = cuda;
    this.card = card;
    computing = MemorySegment.ofAddress(card.stream);
    allReduce =
        function(
            "ncclAllReduce", ADDRESS, ADDRESS, JAVA_LONG, JAVA_INT, JAVA_INT, ADDRESS, ADDRESS);
    record = CFunction.of(cuda, "cuEventRecord", ADDRESS, ADDRESS);
    waitFor = CFunction.of(cuda, "cuStreamWaitEvent", ADDRESS, ADDRESS, JAVA_INT);
    card.enter.run();
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment id = arena.allocate(UNIQUE_ID.byteSize(), Long.BYTES);
      if (group.rank() == 0) {
        function("ncclGetUniqueId", ADDRESS).call(id);
      }
      long[] bits = id.toArray(JAVA_LONG);
      group.or(bits);
      id.copyFrom(MemorySegment.ofArray(bits));
      MemorySegment made = arena.allocate(ADDRESS);
      function("ncclCommInitRank", ADDRESS, JAVA_INT, UNIQUE_ID, JAVA_INT)
          .call(made, group.size(), id, group.rank());
      communicator = made.get(ADDRESS, 0);
      CFunction.of(cuda, "cuStreamCreate", ADDRESS, JAVA_INT).call(made, NON_BLOCKING);
      stream = made.get(ADDRESS, 0);
      CFunction.of(cuda, "cuEventCreate", ADDRESS, JAVA_INT).call(made, DISABLE_TIMING);
      event = made.get(ADDRESS, 0);
    }
  }

  public static Nccl open(ProcessGroup group, Card card) {
    return new Nccl(
        load(System.getenv().getOrDefault(LIBRARY, "libnccl.so.2")),
        SymbolLookup.libraryLookup("libcuda.so.1", Arena.global()),
        group,
        card);
  }

  static SymbolLookup load(String name) {
    try {
      return SymbolLookup.libraryLookup(name, Arena.global());
    } catch (IllegalArgumentException _) {
      throw new InvalidInputException(
          "Several GPUs need %s, which cannot be loaded. Install NCCL, or give its library's path in %s."
              .formatted(name, LIBRARY));
    }
  }

  @Override
  public void allReduce(Tensor x) {
    card.changes.accept(x);
    order(computing, stream);
    MemorySegment elements = MemorySegment.ofAddress(x.address());
    allReduce.call(elements, elements, x.size(), FLOAT32, SUM, communicator, stream);
  }

  @Override
  public void await() {
    order(stream, computing);
  }

  /** Abort, unlike destroy, waits for no other rank. After a good run all sums have been read. */
  @Override
  public void close() {
    card.enter.run();
    function("ncclCommAbort", ADDRESS).call(communicator);
    CFunction.of(cuda, "cuEventDestroy_v2", ADDRESS).call(event);
    CFunction.of(cuda, "cuStreamDestroy_v2", ADDRESS).call(stream);
  }

  private CFunction function(String name, MemoryLayout... parameters) {
    return CFunction.of(nccl, name, parameters).explainedBy(this::explain);
  }

  private String explain(int status) {
    String words = CFunction.text(nccl, "ncclGetErrorString", JAVA_INT, status);
    if (nccl.find("ncclGetLastError").isPresent()) { // Older releases lack it.
      words += ". " + CFunction.text(nccl, "ncclGetLastError", ADDRESS, MemorySegment.NULL);
    }
    return " NCCL says: " + words.strip() + (status == CUDA_ERROR ? HIDDEN_CARDS : "");
  }

  private void order(MemorySegment first, MemorySegment second) {
    card.enter.run();
    record.call(event, first);
    waitFor.call(second, event, 0);
  }
}
