package dev.stemma.spark.internal;

import dev.stemma.parser.Sentence;
import dev.stemma.parser.internal.Annotator;
import dev.stemma.parser.internal.model.Decoding;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.function.Function;

/** Parses a task's items batch by batch, in order and in bounded memory, as Spark pulls them. */
public final class ParsedItems<T> implements Iterator<T> {
  /** Where the items come from. */
  public interface Source {
    /** Hands over the next few items, which may be none, or returns false at the end. */
    boolean read(Consumer<Item> items);
  }

  private static final int BATCH_WORDS = 8_192;

  /** What the shortest sentence or a refusal counts for, which bounds the rows that are held. */
  private static final int LEAST_WORDS = 8;

  private final ExecutorParser parser;
  private final Source source;
  private final Function<Item, T> result;
  private final Queue<Item> waiting = new ArrayDeque<>();
  private final Queue<Item> parsed = new ArrayDeque<>();
  private boolean ended;

  public ParsedItems(ExecutorParser parser, Source source, Function<Item, T> result) {
    this.parser = parser;
    this.source = source;
    this.result = result;
  }

  @Override
  public boolean hasNext() {
    if (parsed.isEmpty()) {
      parser.use(this::parseBatch);
    }
    return !parsed.isEmpty();
  }

  @Override
  public T next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    return result.apply(parsed.remove());
  }

  private void parseBatch(Annotator annotator) {
    List<Item> batch = new ArrayList<>();
    List<Sentence> sentences = new ArrayList<>();
    int words = 0;
    while (words < BATCH_WORDS && hasWaiting()) {
      batch.add(waiting.remove());
      Sentence sentence = batch.getLast().sentence();
      if (sentence != null) {
        sentences.add(sentence);
      }
      words += Math.max(LEAST_WORDS, sentence == null ? 0 : sentence.words().size());
    }
    Iterator<Sentence> annotated = annotator.annotate(sentences, Decoding.DEFAULT).iterator();
    for (Item item : batch) {
      parsed.add(
          item.sentence() == null
              ? item
              : Item.of(item.origin(), item.position(), annotated.next()));
    }
  }

  private boolean hasWaiting() {
    while (waiting.isEmpty() && !ended) {
      ended = !source.read(waiting::add);
    }
    return !waiting.isEmpty();
  }
}
