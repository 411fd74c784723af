package dev.stemma.cli.internal.serve;

import dev.stemma.parser.ParseOptions;
import dev.stemma.parser.Parser;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.Task;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/**
 * Parses the requests of many threads together. A lane's worker takes all that gathered while it
 * was busy, so a lone request waits for nothing and batches grow with the load. Requests are sorted
 * into lanes by size, and each lane gives way to those of shorter ones.
 */
final class Batcher implements AutoCloseable {
  private static final int PART_WORDS = 1_024;
  private static final int BATCH_WORDS = 8 * PART_WORDS;

  /** What a lane gets of the device between two breaks, however busy the shorter ones are. */
  private static final long SLICE_NANOS = 10_000_000;

  /** What one request wants parsed, and about how many characters its words have. */
  record Job(ServedModel model, Set<Task> tasks, boolean scores, Source source, int size) {}

  private record Waiting(Job job, CompletableFuture<List<Sentence>> answer) {}

  private record Part(List<Sentence> sentences, CompletableFuture<List<Sentence>> answer) {}

  /** Parts that agree in this can share a pass. */
  private record Kind(ServedModel model, Set<Task> tasks, boolean scores) {}

  private final List<Lane> lanes =
      List.of(new Lane(512), new Lane(16_384), new Lane(Integer.MAX_VALUE));
  private final Set<Thread> served = ConcurrentHashMap.newKeySet();
  private final AtomicLong batches = new AtomicLong();

  /** Hands all the job's sentences to the output, in order and on this thread. */
  void parse(Job job, Consumer<Sentence> output) {
    Lane lane = lanes.stream().filter(l -> job.size <= l.largest).findFirst().orElseThrow();
    List<Sentence> part;
    do {
      part = lane.nextPart(job);
      part.forEach(output);
    } while (words(part) >= PART_WORDS);
  }

  boolean isParsingFor(Thread client) {
    return served.contains(client);
  }

  /** How many there have been. */
  long batches() {
    return batches.get();
  }

  /** Finishes the work under way. */
  @Override
  public void close() {
    lanes.forEach(lane -> lane.worker.close());
  }

  private final class Lane {
    private final int largest;
    private final Queue<Waiting> queue = new ConcurrentLinkedQueue<>(); // Admission bounds it.
    private final ExecutorService worker =
        Executors.newSingleThreadExecutor(
            Thread.ofPlatform().daemon().name("stemma-serve").factory());
    private volatile CompletableFuture<?> batch = CompletableFuture.completedFuture(null);
    private volatile long sliceStart = System.nanoTime();

    Lane(int largest) {
      this.largest = largest;
    }

    List<Sentence> nextPart(Job job) {
      Waiting waiting = new Waiting(job, new CompletableFuture<>());
      served.add(Thread.currentThread());
      try {
        queue.add(waiting);
        worker.execute(this::work); // It finds nothing if an earlier call has taken this part.
        return waiting.answer.join();
      } catch (CompletionException e) {
        throw e.getCause() instanceof RuntimeException cause ? cause : e;
      } finally {
        served.remove(Thread.currentThread());
      }
    }

    private void work() {
      if (lanes.indexOf(this) > 0) {
        Parser.giveWayTo(this::shorterBatches);
      }
      batch = new CompletableFuture<>();
      try {
        gather(queue).forEach(Batcher.this::parseTogether);
      } finally {
        batch.complete(null);
      }
    }

    private Future<?> shorterBatches() {
      if (System.nanoTime() - sliceStart < SLICE_NANOS) {
        return CompletableFuture.completedFuture(null);
      }
      var underWay = lanes.stream().filter(lane -> lane.largest < largest).map(lane -> lane.batch);
      return CompletableFuture.allOf(underWay.toArray(CompletableFuture<?>[]::new))
          .thenRun(() -> sliceStart = System.nanoTime());
    }
  }

  /** Reading is done by the worker too, since raw text needs the device for it. */
  private static Map<Kind, List<Part>> gather(Queue<Waiting> queue) {
    Map<Kind, List<Part>> gathered = new LinkedHashMap<>();
    int words = 0;
    while (words < BATCH_WORDS && !queue.isEmpty()) {
      Waiting waiting = queue.remove();
      Job job = waiting.job;
      try {
        Part part = new Part(job.source().take(PART_WORDS), waiting.answer);
        gathered
            .computeIfAbsent(
                new Kind(job.model(), job.tasks(), job.scores()), _ -> new ArrayList<>())
            .add(part);
        words += words(part.sentences);
      } catch (RuntimeException | Error e) {
        waiting.answer.completeExceptionally(e);
      }
    }
    return gathered;
  }

  private void parseTogether(Kind kind, List<Part> parts) {
    batches.incrementAndGet();
    try {
      List<Sentence> all = parts.stream().flatMap(part -> part.sentences.stream()).toList();
      if (!kind.tasks.isEmpty()) {
        ParseOptions options =
            ParseOptions.defaults().withTasks(kind.tasks).withScores(kind.scores);
        all = kind.model.parser().with(options).parseAll(all);
      }
      int first = 0;
      for (Part part : parts) {
        part.answer.complete(List.copyOf(all.subList(first, first + part.sentences.size())));
        first += part.sentences.size();
      }
    } catch (RuntimeException | Error e) {
      if (parts.size() == 1) {
        parts.getFirst().answer.completeExceptionally(e);
      } else {
        parts.forEach(part -> parseTogether(kind, List.of(part))); // Only the culprit is to fail.
      }
    }
  }

  private static int words(List<Sentence> sentences) {
    return sentences.stream().mapToInt(sentence -> sentence.words().size()).sum();
  }
}
