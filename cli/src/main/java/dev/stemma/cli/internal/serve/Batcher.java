package dev.stemma.cli.internal.serve;

import dev.stemma.parser.Sentence;
import dev.stemma.parser.internal.model.Decoding;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/**
 * Parses the requests of many threads together. One worker takes all that gathered while it was
 * busy, so a lone request waits for nothing and batches grow with the load. A long request goes a
 * part at a time, and short ones pass between its parts.
 */
final class Batcher implements AutoCloseable {
  static final int PART_WORDS = 1_024;

  private static final int BATCH_WORDS = 8 * PART_WORDS;

  private record Waiting(Job job, CompletableFuture<List<Sentence>> answer) {}

  private record Part(List<Sentence> sentences, CompletableFuture<List<Sentence>> answer) {}

  /** Parts that agree in this can share a pass. */
  private record Kind(ServedModel model, Decoding decoding) {}

  private final BlockingQueue<Waiting> queue = new LinkedBlockingQueue<>(); // Admission bounds it.
  private final AtomicLong batches = new AtomicLong();
  private final ExecutorService worker =
      Executors.newSingleThreadExecutor(
          Thread.ofPlatform().daemon().name("stemma-serve").factory());

  /** Hands all the job's sentences to the output, in order and on this thread. */
  void parse(Job job, Consumer<Sentence> output) {
    List<Sentence> part;
    do {
      part = nextPart(job);
      part.forEach(output);
    } while (words(part) >= PART_WORDS);
  }

  /** How many there have been. */
  long batches() {
    return batches.get();
  }

  /** Finishes the work under way. */
  @Override
  public void close() {
    worker.close();
  }

  private List<Sentence> nextPart(Job job) {
    Waiting waiting = new Waiting(job, new CompletableFuture<>());
    queue.add(waiting);
    worker.execute(this::workOnce); // It finds nothing if an earlier call has taken this part.
    try {
      return waiting.answer.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }

  /** Reading is done here too, since raw text needs the device for it. */
  private void workOnce() {
    Map<Kind, List<Part>> gathered = new LinkedHashMap<>();
    int words = 0;
    while (words < BATCH_WORDS && !queue.isEmpty()) {
      Waiting waiting = queue.remove();
      Job job = waiting.job;
      try {
        Part part = new Part(job.source().take(PART_WORDS), waiting.answer);
        gathered
            .computeIfAbsent(new Kind(job.model(), job.decoding()), _ -> new ArrayList<>())
            .add(part);
        words += words(part.sentences);
      } catch (RuntimeException | Error e) {
        waiting.answer.completeExceptionally(e);
      }
    }
    gathered.forEach(this::parseTogether);
  }

  private void parseTogether(Kind kind, List<Part> parts) {
    batches.incrementAndGet();
    try {
      List<Sentence> all = parts.stream().flatMap(part -> part.sentences.stream()).toList();
      if (!kind.decoding.tasks().isEmpty()) {
        all = kind.model.annotator().annotate(all, kind.decoding);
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
