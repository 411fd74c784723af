package dev.stemma.tensor;

import dev.stemma.tensor.spi.Backend;
import dev.stemma.tensor.spi.DeviceLock;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;

/**
 * Runs a model on any number of inputs, for any number of threads. Keep one for each model.
 *
 * {@snippet :
 * Runner<int[], float[]> runner = new Runner<>(device, ids -> ids.length, model::vectors);
 * List<float[]> vectors = runner.run(sequences);
 * }
 *
 * <ul>
 *   <li>It cuts a long call into batches, of which a few are under way at once, so that the host
 *       prepares and finishes some while the device computes another.
 *   <li>It joins the short calls that gather while the device is busy, and lets them go before a
 *       long one at that one's next operation.
 *   <li>It halves a batch for which the device has no room.
 *   <li>An interrupted call ends at its next operation, with a {@link CancellationException}.
 * </ul>
 *
 * @param <I> an input
 * @param <R> its result
 */
public final class Runner<I, R> {
  private final DeviceLock lock;
  private final Device.Traits traits;
  private final ToIntFunction<? super I> pieces;
  private final Function<List<I>, List<R>> pass;

  /** The batches that wait for the device. Its lock guards them. */
  private final List<Batch> waiting = new ArrayList<>();

  /**
   * Takes no memory, and starts no thread.
   *
   * @param pieces the size of an input: its rows in the model
   * @param pass gives a result for each input of a batch. Several threads may call it at once, and
   *     it may be called again for an input
   */
  public Runner(Device device, ToIntFunction<? super I> pieces, Function<List<I>, List<R>> pass) {
    this.lock = Backend.of(device).lock();
    this.traits = device.traits();
    this.pieces = pieces;
    this.pass = pass;
  }

  /** The inputs' results, in their order. */
  public List<R> run(List<? extends I> inputs) {
    return run(inputs.stream());
  }

  /** The results of a stream, which is read a batch at a time. */
  public List<R> run(Stream<? extends I> inputs) {
    List<R> results = new ArrayList<>();
    try (Feed feed = open(results::add)) {
      inputs.iterator().forEachRemaining(feed::add);
      feed.flush();
    }
    return results;
  }

  /** Begins a call whose inputs come one by one. It needs bounded memory, however many come. */
  public Feed open(Consumer<? super R> output) {
    return new Feed(output);
  }

  /** One call, for one thread. That thread gets the results, in order, as it adds and flushes. */
  public final class Feed implements AutoCloseable {
    private final Consumer<? super R> output;
    private final Queue<Worker> underWay = new ArrayDeque<>();
    private Batch open = new Batch();
    private long piecesSinceFlush;

    private Feed(Consumer<? super R> output) {
      this.output = output;
    }

    /** Takes an input. It waits if enough batches are under way. */
    public void add(I input) {
      int size = Math.max(1, pieces.applyAsInt(input));
      if (open.size > 0 && open.size + size > traits.batchPieces()) {
        boolean isFull = underWay.size() >= (traits.asynchronous() ? 4 : 2);
        List<R> oldest = isFull ? awaitOldest() : List.of();
        underWay.add(new Worker(takeBatch()));
        oldest.forEach(output);
      }
      open.inputs.add(input);
      open.size += size;
      if (size > 2L * traits.batchPieces()) {
        deliver(); // Two such at a time would double the peak of memory.
      }
    }

    /** Delivers the results of all that has been added. */
    public void flush() {
      deliver();
      piecesSinceFlush = 0;
    }

    /** Stops the work under way, and drops what has not been delivered. */
    @Override
    public void close() {
      underWay.forEach(worker -> worker.thread.interrupt());
      underWay.forEach(worker -> worker.ended.join());
      underWay.clear();
    }

    /** The last batch, often the only one, needs no thread, unless it would block a carrier. */
    private void deliver() {
      List<R> last = List.of();
      if (open.size > 0 && Thread.currentThread().isVirtual()) {
        underWay.add(new Worker(takeBatch()));
      } else if (open.size > 0) {
        last = takeBatch().compute();
      }
      while (!underWay.isEmpty()) {
        awaitOldest().forEach(output);
      }
      last.forEach(output);
    }

    /** A call is short, of middling length or long, by all that it has asked for. */
    private Batch takeBatch() {
      Batch taken = open;
      open = new Batch();
      piecesSinceFlush += taken.size;
      long full = traits.batchPieces();
      taken.rank = piecesSinceFlush <= full / 8 ? 0 : piecesSinceFlush <= 4 * full ? 1 : 2;
      return taken;
    }

    private List<R> awaitOldest() {
      List<R> results = await(underWay.element().results);
      underWay.remove();
      return results;
    }
  }

  private final class Worker {
    final FutureTask<List<R>> results;
    final CompletableFuture<Boolean> ended = new CompletableFuture<>();
    final Thread thread;

    Worker(Batch batch) {
      results = new FutureTask<>(batch::compute);
      Runnable work =
          () -> {
            results.run();
            ended.complete(true);
          };
      thread = Thread.ofPlatform().daemon().name("stemma-runner").start(work);
    }
  }

  private final class Batch {
    final List<I> inputs = new ArrayList<>();

    /** What another thread found for these inputs. None, if it failed. */
    final CompletableFuture<List<R>> shared = new CompletableFuture<>();

    long size;
    int rank;

    List<R> compute() {
      lock.atOnce(() -> waiting.add(this));
      try {
        return lock.inPass(rank, this::withOthers);
      } finally {
        lock.atOnce(() -> waiting.remove(this));
      }
    }

    /** After a joint pass has failed each goes alone, so that only the culprit's call fails. */
    private List<R> withOthers() {
      List<Batch> joined = lock.call(this::join);
      if (joined.size() > 1) {
        computeTogether(joined);
      }
      List<R> results = joined.size() == 1 ? List.of() : await(shared);
      return results.isEmpty() ? inHalvesIfNeeded(inputs) : results;
    }

    /** This and the waiting batches that fit beside it. None, if another has taken this one. */
    private List<Batch> join() {
      List<Batch> joined = new ArrayList<>();
      if (waiting.remove(this)) {
        joined.add(this);
        long total = size;
        for (Batch other : waiting) {
          if (other.rank == rank && total + other.size <= traits.batchPieces()) {
            joined.add(other);
            total += other.size;
          }
        }
        waiting.removeAll(joined);
      }
      return joined;
    }
  }

  private void computeTogether(List<Batch> joined) {
    try {
      List<R> all = inHalvesIfNeeded(joined.stream().flatMap(b -> b.inputs.stream()).toList());
      int first = 0;
      for (Batch batch : joined) {
        batch.shared.complete(all.subList(first, first + batch.inputs.size()));
        first += batch.inputs.size();
      }
    } catch (RuntimeException _) {
      // Whoever caused it meets it again alone.
    } finally {
      joined.forEach(batch -> batch.shared.complete(List.of()));
    }
  }

  private List<R> inHalvesIfNeeded(List<I> inputs) {
    try {
      List<R> results = pass.apply(inputs);
      if (results.size() != inputs.size()) {
        throw new IllegalStateException(
            "A pass gave " + results.size() + " results for " + inputs.size() + " inputs");
      }
      return results;
    } catch (OutOfDeviceMemoryException e) {
      if (inputs.size() == 1) {
        throw e;
      }
      int half = inputs.size() / 2;
      List<R> results = new ArrayList<>(inHalvesIfNeeded(inputs.subList(0, half)));
      results.addAll(inHalvesIfNeeded(inputs.subList(half, inputs.size())));
      return results;
    }
  }

  private <T> T await(Future<T> result) {
    lock.stepAside();
    try {
      return result.get();
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      throw new CancellationException("The thread was interrupted");
    } catch (ExecutionException e) {
      switch (e.getCause()) {
        case RuntimeException cause -> throw cause;
        case Error cause -> throw cause;
        case null, default -> throw new IllegalStateException(e);
      }
    }
  }
}
