package dev.stemma.parser.internal;

import dev.stemma.parser.Sentence;
import dev.stemma.parser.internal.io.ConlluWriter;
import dev.stemma.parser.internal.model.Decoding;
import dev.stemma.parser.internal.model.Example;
import dev.stemma.parser.internal.model.ParserModel;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;

/**
 * Parses a stream of sentences in order and in bounded memory. The caller's thread reads, tokenizes
 * and writes; two workers take turns at the device, so that one decodes while the other encodes.
 */
public final class ParsingPipeline implements Pipeline {
  private static final int WORKERS = 2;

  /** Comments and MISC take memory too, though the encoder never sees them. */
  private static final int CHARS_PER_PIECE = 1_024;

  /** A batch's arc scores are [its positions, those of its longest sentence]. */
  private static final int MOST_PAIRS = 2 << 20;

  private final ParserModel model;
  private final Decoding decoding;
  private final Consumer<Sentence> output;
  private final ExecutorService workers =
      Executors.newFixedThreadPool(
          WORKERS, Thread.ofPlatform().daemon().name("stemma-parse-", 0).factory());
  private final Queue<CompletableFuture<List<Sentence>>> underWay = new ArrayDeque<>();
  private List<Example> batch = new ArrayList<>();
  private long batchCost;
  private int batchPositions;
  private int longest;

  /** The output is called on the thread that calls {@link #add} and {@link #drain}. */
  public ParsingPipeline(ParserModel model, Decoding decoding, Consumer<Sentence> output) {
    this.model = model;
    this.decoding = decoding;
    this.output = output;
  }

  public static List<Sentence> parseAll(
      ParserModel model, Decoding decoding, List<Sentence> sentences) {
    return new Annotator(null, model, null).annotate(sentences, decoding);
  }

  @Override
  public void add(Sentence sentence) {
    Example example = model.prepare(sentence);
    long cost = example.pieces() + chars(sentence) / CHARS_PER_PIECE;
    int positions = sentence.words().size() + 1;
    boolean fits =
        batchCost + cost <= model.piecesPerPass()
            && (long) (batchPositions + positions) * Math.max(longest, positions) <= MOST_PAIRS;
    if (!batch.isEmpty() && !fits) {
      List<Example> full = takeBatch();
      underWay.add(CompletableFuture.supplyAsync(() -> model.parse(full, decoding), workers));
      deliverUntil(WORKERS);
    }
    batch.add(example);
    batchCost += cost;
    batchPositions += positions;
    longest = Math.max(longest, positions);
    if (cost > 2L * model.piecesPerPass() || (long) positions * positions > MOST_PAIRS) {
      drain(); // Two such at a time would double the peak of memory.
    }
  }

  /** The last batch, often the only one, needs no worker. */
  @Override
  public void drain() {
    List<Sentence> last = model.parse(takeBatch(), decoding);
    deliverUntil(0);
    last.forEach(output);
  }

  @Override
  public void close() {
    workers.close();
  }

  private static long chars(Sentence sentence) {
    long[] chars = {0};
    ConlluWriter.write(sentence, text -> chars[0] += text.length());
    return chars[0];
  }

  private List<Example> takeBatch() {
    List<Example> taken = batch;
    batch = new ArrayList<>();
    batchCost = 0;
    batchPositions = 0;
    longest = 0;
    return taken;
  }

  private void deliverUntil(int batchesLeft) {
    while (underWay.size() > batchesLeft) {
      try {
        underWay.remove().join().forEach(output);
      } catch (CompletionException e) {
        switch (e.getCause()) {
          case RuntimeException cause -> throw cause;
          case Error cause -> throw cause;
          case null, default -> throw e;
        }
      }
    }
  }
}
