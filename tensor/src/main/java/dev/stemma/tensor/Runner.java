package dev.stemma.tensor;

import dev.stemma.tensor.internal.Partition;
import dev.stemma.tensor.spi.Backend;
import dev.stemma.tensor.spi.DeviceLock;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs a model on any number of inputs, for any number of threads. Keep one for each model.
 *
 * {@snippet :
 * Runner<int[], float[]> runner = new Runner<>(device, ids -> ids.length, model::vectors);
 * List<float[]> vectors = runner.run(sequences);
 * }
 *
 * <ul>
 *   <li>It cuts a long call into batches. On a CPU they run side by side, a core each, and cores
 *       that are left over help with their operations. Beside a GPU, the host prepares and finishes
 *       some while the device computes another. So put all of an input's work into the pass.
 *   <li>It joins the short calls that gather while the device is busy, and lets them go before a
 *       long one.
 *   <li>It halves a batch for which the device has no room.
 *   <li>An interrupted call ends at its next operation, with a {@link CancellationException}.
 * </ul>
 *
 * @param <I> an input
 * @param <R> its result
 */
public final class Runner<I, R> {
  /** Each holds a batch's memory on the device. */
  private static final int THREADS_BESIDE_A_GPU = 4;

  /** Of a batch on one core, whose activations then stay in that core's cache. */
  private static final int PIECES_FOR_A_CORE = 384;

  private final DeviceLock lock;
  private final Device.Traits traits;
  private final ToIntFunction<? super I> pieces;
  private final Function<List<I>, List<R>> pass;

  /** The most that one call has. With 1, the caller computes. */
  private final int threads;

  private final int fullBatch;

  /**
   * The {@link Batch#weight} that may be under way. On a CPU, each core has a second batch waiting
   * for it.
   */
  private final long budget;

  /** The weight that the threads of all calls have yet to compute. */
  private final AtomicLong unfinished = new AtomicLong();

  /** The last batches of calls, which others may join until they get their turn. */
  private final List<Batch> waiting = new ArrayList<>();

  /**
   * Takes no memory, and starts no thread.
   *
   * @param pieces the size of an input: about its rows in the model
   * @param pass gives a result for each input of a batch. Several threads may call it at once, and
   *     it may be called again for an input. A runner that it calls computes on the same thread
   */
  public Runner(Device device, ToIntFunction<? super I> pieces, Function<List<I>, List<R>> pass) {
    this.lock = Backend.of(device).lock();
    this.traits = device.traits();
    this.pieces = pieces;
    this.pass = pass;
    this.threads = traits.asynchronous() ? THREADS_BESIDE_A_GPU : traits.concurrency();
    this.fullBatch = traits.asynchronous() ? traits.batchPieces() : PIECES_FOR_A_CORE;
    this.budget = (traits.asynchronous() ? 1L : 2L) * threads * traits.batchPieces();
  }

  /** The inputs' results, in their order. */
  public List<R> run(List<? extends I> inputs) {
    if (!lock.isInPass()) {
      return run(inputs.stream());
    }
    List<R> results = new ArrayList<>();
    for (List<I> batch : Partition.evenly(List.<I>copyOf(inputs), pieces, traits.batchPieces())) {
      results.addAll(inHalvesIfNeeded(batch));
    }
    return results;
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
    private final Queue<Batch> underWay = new ArrayDeque<>();
    private @Nullable BatchThreads workers;
    private Batch open = new Batch();
    private long weightUnderWay;
    private long piecesSinceFlush;

    private Feed(Consumer<? super R> output) {
      this.output = output;
    }

    /** Takes an input. It waits if enough batches are under way. */
    public void add(I input) {
      int size = Math.max(1, pieces.applyAsInt(input));
      if (open.size > 0 && open.size + size > batchPieces()) {
        start(takeBatch(), false);
      }
      open.inputs.add(input);
      open.size += size;
      if (size > 2L * traits.batchPieces()) {
        start(takeBatch(), false);
      }
    }

    /** Delivers the results of all that has been added. */
    public void flush() {
      if (open.size > 0) {
        start(takeBatch(), true);
      }
      while (!underWay.isEmpty()) {
        deliverOldest();
      }
      piecesSinceFlush = 0;
      endThreads();
    }

    /** Stops the work under way, and drops what has not been delivered. */
    @Override
    public void close() {
      endThreads();
      underWay.forEach(Batch::end);
      underWay.clear();
      weightUnderWay = 0;
    }

    /** A call's first batches are small, so that one of middling length has some for each core. */
    private long batchPieces() {
      int cores = traits.concurrency();
      return cores == 1
          ? fullBatch
          : Math.clamp(piecesSinceFlush / cores, fullBatch / 3, fullBatch);
    }

    /** A call is short, of middling length or long, by all that it has asked for. */
    private Batch takeBatch() {
      Batch taken = open;
      open = new Batch();
      piecesSinceFlush += taken.size;
      long full = traits.batchPieces();
      taken.weight = Math.max(taken.size, full);
      taken.rank = piecesSinceFlush <= full / 8 ? 0 : piecesSinceFlush <= 4 * full ? 1 : 2;
      return taken;
    }

    /** A call of one batch needs no thread, unless it would block a carrier. */
    private void start(Batch batch, boolean isLast) {
      if (Thread.currentThread().isInterrupted()) {
        throw interrupted();
      }
      while (!underWay.isEmpty()
          && (underWay.element().results.isDone()
              || weightUnderWay + batch.weight > budget
              || (underWay.size() > 1 && unfinished.get() + batch.weight > budget))) {
        deliverOldest();
      }
      weightUnderWay += batch.weight;
      underWay.add(batch);
      if (isLast && !lock.isInPass() && batch.follow()) {
        return;
      }
      boolean needsNoThread = (isLast && workers == null) || threads == 1;
      if (lock.isInPass() || (needsNoThread && !Thread.currentThread().isVirtual())) {
        batch.lead();
      } else {
        batch.count();
        workers().execute(batch::lead);
      }
      while (!underWay.isEmpty() && (threads == 1 || weightUnderWay > budget)) {
        deliverOldest();
      }
    }

    private void deliverOldest() {
      List<R> results = await(underWay.element().results);
      weightUnderWay -= underWay.remove().weight;
      results.forEach(output);
    }

    private BatchThreads workers() {
      if (workers == null) {
        workers = new BatchThreads(lock, threads);
      }
      return workers;
    }

    private void endThreads() {
      if (workers != null) {
        workers.close();
        workers = null;
      }
    }
  }

  private final class Batch {
    final List<I> inputs = new ArrayList<>();
    final CompletableFuture<List<R>> results = new CompletableFuture<>();
    final List<Batch> followers = new ArrayList<>();

    /** Whether the batch that this one joined has computed its results. */
    final CompletableFuture<Boolean> isServed = new CompletableFuture<>();

    final AtomicLong counted = new AtomicLong();

    /** Its own pieces, though a small one takes the place of a full one. */
    long weight;

    /** With its followers. */
    long size;

    int rank;
    boolean mayBeJoined;

    void count() {
      counted.set(weight);
      unfinished.addAndGet(weight);
    }

    /**
     * Joins a batch that waits for its turn, or else lets others join this one. Unless that gives
     * the results, the caller must {@link #lead}.
     */
    boolean follow() {
      synchronized (waiting) {
        Batch leader =
            waiting.stream()
                .filter(other -> other.rank == rank && other.size + size <= fullBatch)
                .findFirst()
                .orElse(null);
        if (leader == null) {
          mayBeJoined = true;
          waiting.add(this);
          return false;
        }
        leader.followers.add(this);
        leader.size += size;
      }
      return await(isServed);
    }

    void lead() {
      try {
        results.complete(lock.inPass(rank, traits.concurrency(), this::withFollowers));
      } catch (RuntimeException | Error e) {
        results.completeExceptionally(new CompletionException(e)); // A cancellation too.
      } finally {
        end();
      }
    }

    /** Followers that have no results yet go on alone. */
    void end() {
      unfinished.addAndGet(-counted.getAndSet(0));
      stopGathering();
      followers.forEach(follower -> follower.isServed.complete(false));
    }

    private void stopGathering() {
      synchronized (waiting) {
        waiting.remove(this);
      }
    }

    /** On a CPU all of a pass needs its core. Beside a GPU, only its operations need the turn. */
    private List<R> withFollowers() {
      if (mayBeJoined || !traits.asynchronous()) {
        lock.awaitTurn();
      }
      stopGathering();
      if (followers.isEmpty()) {
        return inHalvesIfNeeded(inputs);
      }
      List<I> all = new ArrayList<>(inputs);
      followers.forEach(follower -> all.addAll(follower.inputs));
      List<R> found;
      try {
        found = inHalvesIfNeeded(all);
      } catch (RuntimeException _) {
        return inHalvesIfNeeded(inputs); // Each goes alone, so that only the culprit's call fails.
      }
      int first = inputs.size();
      for (Batch follower : followers) {
        follower.results.complete(found.subList(first, first + follower.inputs.size()));
        follower.isServed.complete(true);
        first += follower.inputs.size();
      }
      return found.subList(0, inputs.size());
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

  private static CancellationException interrupted() {
    return new CancellationException("The thread was interrupted");
  }

  private static <T> T await(Future<T> result) {
    try {
      return result.get();
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      throw interrupted();
    } catch (ExecutionException e) {
      switch (e.getCause()) {
        case RuntimeException cause -> throw cause;
        case Error cause -> throw cause;
        case null, default -> throw new IllegalStateException(e);
      }
    }
  }
}
