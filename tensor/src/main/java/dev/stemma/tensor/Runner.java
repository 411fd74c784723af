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
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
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
  /** The longest that short calls wait for the pass of those before them. */
  private static final long GATHERING_MILLIS = 250;

  private final DeviceLock lock;
  private final Device.Traits traits;
  private final ToIntFunction<? super I> pieces;
  private final Function<List<I>, List<R>> pass;

  /** The batches that wait for the device. Its lock guards them. */
  private final List<Batch> waiting = new ArrayList<>();

  /** Short calls go one pass at a time, so that more of them gather for the next. */
  private Future<Boolean> lastShortPass = CompletableFuture.completedFuture(true);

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
      if (open.size > 0) {
        Batch batch = takeBatch();
        last = batch.follow();
        if (last.isEmpty() && Thread.currentThread().isVirtual()) {
          underWay.add(new Worker(batch));
        } else if (last.isEmpty()) {
          last = batch.lead();
        }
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
    final CompletableFuture<Boolean> ended;
    final Thread thread;

    Worker(Batch batch) {
      results = new FutureTask<>(batch::lead);
      ended = batch.ended;
      try {
        thread = Thread.ofPlatform().daemon().name("stemma-runner").start(results);
      } catch (OutOfMemoryError noThread) {
        batch.end();
        throw noThread;
      }
    }
  }

  private final class Batch {
    final List<I> inputs = new ArrayList<>();
    final List<Batch> followers = new ArrayList<>();
    final CompletableFuture<List<R>> fromLeader = new CompletableFuture<>();

    final CompletableFuture<Boolean> ended = new CompletableFuture<>();
    Future<Boolean> earlierPass = CompletableFuture.completedFuture(true);

    /** With its followers. */
    long size;

    int rank;

    /**
     * Joins a batch that waits for the device, or else lets others join this one. With no results,
     * the caller must {@link #lead}.
     */
    List<R> follow() {
      lock.atOnce(
          () -> {
            for (Batch leader : waiting) {
              if (leader.rank == rank && leader.size + size <= traits.batchPieces()) {
                leader.followers.add(this);
                leader.size += size;
                return;
              }
            }
            waiting.add(this);
            if (rank == 0) {
              earlierPass = lastShortPass;
              lastShortPass = ended;
            }
            fromLeader.complete(List.of());
          });
      return fromLeader.isDone() ? fromLeader.join() : await(fromLeader);
    }

    List<R> lead() {
      try {
        awaitEarlierPass();
        return lock.inPass(rank, this::withFollowers);
      } finally {
        end();
      }
    }

    private void awaitEarlierPass() {
      lock.stepAside();
      try {
        earlierPass.get(GATHERING_MILLIS, TimeUnit.MILLISECONDS);
      } catch (InterruptedException _) {
        Thread.currentThread().interrupt();
      } catch (ExecutionException | TimeoutException _) {
        // That pass may be waiting for this one.
      }
    }

    /** Followers that have no results yet go on alone. */
    void end() {
      lock.atOnce(() -> waiting.remove(this));
      followers.forEach(follower -> follower.fromLeader.complete(List.of()));
      ended.complete(true);
    }

    private List<R> withFollowers() {
      var _ = lock.call(() -> waiting.remove(this)); // This waits for the turn.
      if (followers.isEmpty()) {
        return inHalvesIfNeeded(inputs);
      }
      List<I> all = new ArrayList<>(inputs);
      followers.forEach(follower -> all.addAll(follower.inputs));
      List<R> results;
      try {
        results = inHalvesIfNeeded(all);
      } catch (RuntimeException _) {
        return inHalvesIfNeeded(inputs); // Each goes alone, so that only the culprit's call fails.
      }
      int first = inputs.size();
      for (Batch follower : followers) {
        follower.fromLeader.complete(results.subList(first, first + follower.inputs.size()));
        first += follower.inputs.size();
      }
      return results.subList(0, inputs.size());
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
