package dev.stemma.kernels.internal.collective;

import static java.lang.foreign.MemorySegment.NULL;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.stemma.tensor.ProcessGroup;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.internal.Launcher;
import dev.stemma.tensor.spi.Communicator;
import java.lang.foreign.Arena;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;

/**
 * Open MPI's world. One thread makes all the calls, so a sum goes on while the device computes.
 *
 * <p>{@code MPI_Finalize} waits for all ranks, so a rank that failed alone would hang in it. Hence
 * a rule: after a barrier, each rank's next message is another barrier. A rank that ends there says
 * so in that message, and only if all do is MPI finalized. Otherwise the launcher ends the job.
 */
public final class Mpi implements ProcessGroup {
  private static final String LIBRARY = "STEMMA_MPI_LIBRARY";
  private static final MemorySegment IN_PLACE = MemorySegment.ofAddress(1);
  private static final int THREAD_FUNNELED = 1;
  private static final long LEAVING = 1L << 32;
  private static final long STAYING = 1L << 33;

  /** Network libraries would take over SIGSEGV, which the JVM needs for its ordinary work. */
  private static final Map<String, String> NO_SIGNAL_HANDLERS =
      Map.of("UCX_ERROR_SIGNALS", "", "IPATH_NO_BACKTRACE", "1", "HFI_NO_BACKTRACE", "1");

  private final Executor thread =
      Executors.newSingleThreadExecutor(Thread.ofPlatform().name("stemma-mpi").daemon().factory());
  private final SymbolLookup library = load();
  private final MemorySegment world = library.findOrThrow("ompi_mpi_comm_world");
  private final CFunction allreduce =
      CFunction.of(library, "MPI_Allreduce", ADDRESS, ADDRESS, JAVA_INT, ADDRESS, ADDRESS, ADDRESS);
  private final int rank;
  private final int size;
  private volatile boolean waiting;

  // Only MPI's thread uses these.
  private boolean atBarrier = true;
  private boolean broken;

  public Mpi() {
    MemorySegment numbers = Arena.ofAuto().allocate(JAVA_INT, 2);
    join(
        submit(
            () -> {
              CFunction.of(library, "MPI_Init_thread", ADDRESS, ADDRESS, JAVA_INT, ADDRESS)
                  .call(NULL, NULL, THREAD_FUNNELED, numbers);
              CFunction.of(library, "MPI_Comm_rank", ADDRESS, ADDRESS).call(world, numbers);
              CFunction.of(library, "MPI_Comm_size", ADDRESS, ADDRESS)
                  .call(world, numbers.asSlice(Integer.BYTES));
            }));
    rank = numbers.getAtIndex(JAVA_INT, 0);
    size = numbers.getAtIndex(JAVA_INT, 1);
    if (size != Launcher.size()) {
      throw Launcher.cannotJoin(
          "Open MPI finds %d. Start them with the mpirun of that library.".formatted(size));
    }
    Runtime.getRuntime().addShutdownHook(new Thread(this::leave));
  }

  @Override
  public int rank() {
    return rank;
  }

  @Override
  public int size() {
    return size;
  }

  @Override
  public int barrier(int bits) {
    int[] all = {0};
    join(submit(() -> all[0] = meet(bits)));
    return all[0];
  }

  @Override
  public void or(long[] bits) {
    join(submit(between(() -> reduceBits(bits))));
  }

  @Override
  public Communicator inHostMemory() {
    List<CompletableFuture<Void>> begun = new ArrayList<>();
    return new Communicator() {
      @Override
      public void allReduce(Tensor x) {
        MemorySegment elements = x.segment();
        int count = Math.toIntExact(x.size());
        begun.add(submit(between(() -> reduce(elements, count, "float", "op_sum"))));
      }

      @Override
      public void await() {
        var all = CompletableFuture.allOf(begun.toArray(CompletableFuture<?>[]::new));
        begun.clear();
        join(all);
      }

      // After a failure, the caller frees the tensors next.
      @Override
      public void close() {
        await();
      }
    };
  }

  private static SymbolLookup load() {
    String name = System.getenv().getOrDefault(LIBRARY, "libmpi.so.40");
    try (Arena arena = Arena.ofConfined()) {
      SymbolLookup libc = Linker.nativeLinker().defaultLookup();
      CFunction setenv = CFunction.of(libc, "setenv", ADDRESS, ADDRESS, JAVA_INT);
      NO_SIGNAL_HANDLERS.forEach(
          (key, value) -> setenv.call(arena.allocateFrom(key), arena.allocateFrom(value), 0));
      SymbolLookup library = SymbolLookup.libraryLookup(name, Arena.global());
      if (library.find("ompi_mpi_comm_world").isEmpty()) {
        throw Launcher.cannotJoin(name + " is not Open MPI's library.");
      }
      return library;
    } catch (IllegalArgumentException _) {
      throw Launcher.cannotJoin(
          "%s cannot be loaded. Install Open MPI, or give its library's path in %s."
              .formatted(name, LIBRARY));
    }
  }

  private Runnable between(Runnable message) {
    return () -> {
      if (atBarrier) {
        meet(0);
        atBarrier = false;
      }
      message.run();
    };
  }

  private int meet(int bits) {
    long[] all = {STAYING | Integer.toUnsignedLong(bits)};
    reduceBits(all);
    atBarrier = true;
    if ((all[0] & LEAVING) != 0) {
      broken = true;
      throw CFunction.failure("Another rank has ended, so rank " + rank + " cannot go on.");
    }
    return (int) all[0];
  }

  /** A signal may come while this rank waits for a long task of another's. Then it just ends. */
  private void leave() {
    if (!waiting) {
      join(
          submit(
              () -> {
                long[] all = {LEAVING};
                if (atBarrier && !broken) {
                  reduceBits(all);
                  broken = true;
                  if (all[0] == LEAVING) {
                    CFunction.of(library, "MPI_Finalize").call();
                  }
                }
              }));
    }
  }

  private void reduceBits(long[] bits) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment copy = arena.allocateFrom(JAVA_LONG, bits);
      reduce(copy, bits.length, "int64_t", "op_bor");
      MemorySegment.ofArray(bits).copyFrom(copy);
    }
  }

  /** Open MPI's constants are the addresses of its variables. */
  private void reduce(MemorySegment elements, int count, String type, String operation) {
    if (broken) {
      throw CFunction.failure("The job is ending, so rank " + rank + " cannot go on.");
    }
    allreduce.call(
        IN_PLACE,
        elements,
        count,
        library.findOrThrow("ompi_mpi_" + type),
        library.findOrThrow("ompi_mpi_" + operation),
        world);
  }

  private CompletableFuture<Void> submit(Runnable calls) {
    return CompletableFuture.runAsync(calls, thread);
  }

  private void join(CompletableFuture<Void> calls) {
    waiting = true;
    try {
      calls.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    } finally {
      waiting = false;
    }
  }
}
