package dev.stemma.parser.internal;

import dev.stemma.parser.Entry;
import dev.stemma.parser.Rejected;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.internal.io.ConlluFormat;
import dev.stemma.parser.internal.model.Decoding;
import dev.stemma.parser.internal.model.Example;
import dev.stemma.parser.internal.model.ParserModel;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Batches a stream of entries, and hands them on parsed, in order and in bounded memory. The
 * caller's thread reads, tokenizes and writes. Two batches at a time take turns at the device, each
 * on a thread of its own, so that one decodes while the other encodes. Beside a GPU there are four,
 * and all cores tokenize and decode.
 */
public final class ParsingPipeline implements AutoCloseable {
  private static final int UNDER_WAY = 2;
  private static final int UNDER_WAY_ON_A_GPU = 4;

  /** Beside a GPU, entries are tokenized together once they have about so many characters. */
  private static final int CHARS_AT_ONCE = 1 << 16;

  /** Comments and MISC take memory too, though the encoder never sees them. */
  private static final int CHARS_PER_PIECE = 1_024;

  /** A batch's arc scores are [its positions, those of its longest sentence]. */
  private static final int MOST_PAIRS = 2 << 20;

  private static final Executor NEW_THREAD =
      work -> Thread.ofPlatform().daemon().name("stemma-parse").start(work);

  private static final class Batch {
    final List<Entry> entries = new ArrayList<>();
    final List<Example> examples = new ArrayList<>();
    long cost;
    long positions;
    int longest;
  }

  /** An entry, cut into pieces if it is a sentence. */
  private record Prepared(Entry entry, @Nullable Example example, long chars) {}

  private final Annotator annotator;
  private final Decoding decoding;
  private final Guard guard;
  private final Consumer<Entry> output;
  private final Queue<CompletableFuture<List<Entry>>> underWay = new ArrayDeque<>();
  private final List<Entry> unprepared = new ArrayList<>();
  private long unpreparedChars;
  private Batch open = new Batch();

  /** The output is called on the thread that calls {@link #add} and {@link #drain}. */
  public ParsingPipeline(
      Annotator annotator, Decoding decoding, Guard guard, Consumer<Entry> output) {
    this.annotator = annotator;
    this.decoding = decoding;
    this.guard = guard;
    this.output = output;
  }

  public static List<Sentence> parseAll(
      ParserModel model, Decoding decoding, List<Sentence> sentences) {
    return parseAll(new Annotator(null, model, null), decoding, sentences);
  }

  public static List<Sentence> parseAll(
      Annotator annotator, Decoding decoding, List<Sentence> sentences) {
    List<Sentence> parsed = new ArrayList<>();
    try (var pipeline =
        new ParsingPipeline(annotator, decoding, Guard.NONE, e -> parsed.add(e.sentence()))) {
      sentences.forEach(pipeline::add);
      pipeline.drain();
    }
    return parsed;
  }

  public void add(Entry entry) {
    if (!annotator.leavesCoresFree()) {
      add(prepare(entry));
      return;
    }
    unprepared.add(entry);
    unpreparedChars += leastChars(entry);
    if (unpreparedChars > CHARS_AT_ONCE) {
      addUnprepared();
    }
  }

  private Prepared prepare(Entry entry) {
    return new Prepared(
        entry, entry instanceof Sentence s ? annotator.prepare(s, decoding) : null, chars(entry));
  }

  private void addUnprepared() {
    List<Entry> taken = List.copyOf(unprepared);
    unprepared.clear();
    unpreparedChars = 0;
    if (!taken.isEmpty()) {
      taken.parallelStream().map(this::prepare).toList().forEach(this::add);
    }
  }

  private void add(Prepared prepared) {
    Entry entry = prepared.entry;
    Example example = prepared.example;
    int positions = example == null ? 0 : example.sentence().words().size() + 1;
    long cost =
        Math.max(positions + 1, example == null ? 0 : example.pieces())
            + prepared.chars / CHARS_PER_PIECE;
    if (!open.entries.isEmpty()
        && (open.cost + cost > annotator.piecesPerPass()
            || (open.positions + positions) * Math.max(open.longest, positions) > MOST_PAIRS)) {
      Batch full = takeBatch();
      List<Entry> oldest =
          underWay.size() < (annotator.leavesCoresFree() ? UNDER_WAY_ON_A_GPU : UNDER_WAY)
              ? List.of()
              : awaitOldest();
      underWay.add(CompletableFuture.supplyAsync(() -> parse(full), NEW_THREAD));
      oldest.forEach(output);
    }
    open.entries.add(entry);
    if (example != null) {
      open.examples.add(example);
    }
    open.cost += cost;
    open.positions += positions;
    open.longest = Math.max(open.longest, positions);
    if (cost > 2L * annotator.piecesPerPass() || (long) positions * positions > MOST_PAIRS) {
      drain(); // Two such at a time would double the peak of memory.
    }
  }

  /** Delivers all that has been added. The last batch, often the only one, needs no thread. */
  public void drain() {
    addUnprepared();
    List<Entry> last = parse(takeBatch());
    while (!underWay.isEmpty()) {
      awaitOldest().forEach(output);
    }
    last.forEach(output);
  }

  /** Waits for work under way, and drops what has not been delivered. */
  @Override
  public void close() {
    underWay.forEach(batch -> batch.exceptionally(_ -> List.of()).join());
  }

  private List<Entry> parse(Batch batch) {
    Iterator<Sentence> parsed =
        guard.run(() -> annotator.annotate(batch.examples, decoding)).iterator();
    return batch.entries.stream().map(e -> e instanceof Sentence ? parsed.next() : e).toList();
  }

  private Batch takeBatch() {
    Batch taken = open;
    open = new Batch();
    return taken;
  }

  private List<Entry> awaitOldest() {
    try {
      return underWay.remove().join();
    } catch (CompletionException e) {
      switch (e.getCause()) {
        case RuntimeException cause -> throw cause;
        case Error cause -> throw cause;
        case null, default -> throw e;
      }
    }
  }

  /** Quicker than {@link #chars}, and never 0. */
  private static long leastChars(Entry entry) {
    if (entry instanceof Rejected rejected) {
      return 1L + rejected.lines().length();
    }
    Sentence sentence = entry.sentence();
    return sentence.comments().stream().mapToLong(String::length).sum()
        + sentence.words().stream()
            .mapToLong(word -> 1L + word.form().length() + word.misc().length())
            .sum();
  }

  private static long chars(Entry entry) {
    if (entry instanceof Rejected rejected) {
      return rejected.lines().length();
    }
    long[] chars = {0};
    ConlluFormat.writePlain(entry.sentence(), text -> chars[0] += text.length());
    return chars[0];
  }
}
