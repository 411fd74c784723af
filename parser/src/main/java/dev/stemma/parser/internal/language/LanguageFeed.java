package dev.stemma.parser.internal.language;

import dev.stemma.tensor.Device;
import dev.stemma.tensor.Runner;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Supplier;

/** {@link Neighbours} for a long run of texts, which are weighed on the device's threads. */
public final class LanguageFeed<T> implements AutoCloseable {
  /** So much is weighed on the caller's thread, which spares a short call a turn at the device. */
  private static final int FIRST_CHARS = 4_096;

  /** Makes a batch about a millisecond's work. */
  private static final int CHARS_PER_PIECE = 64;

  /** Gives, on any thread, what tells the neighbours. */
  private record Step(int chars, Supplier<Runnable> work) {}

  private final LanguageChoice choice;
  private final Neighbours<T> neighbours;
  private final Runner<Step, Runnable>.Feed feed;
  private long charsSinceFlush;

  /** The output is called in order, on the thread that adds and flushes. */
  public LanguageFeed(Device device, LanguageChoice choice, BiConsumer<T, Language> output) {
    this.choice = choice;
    this.neighbours = new Neighbours<>(choice, output);
    this.feed =
        new Runner<Step, Runnable>(
                device, step -> 1 + step.chars / CHARS_PER_PIECE, LanguageFeed::run)
            .open(Runnable::run);
  }

  public void add(T item, String text) {
    LanguageIdentifier identifier = choice.identifier();
    charsSinceFlush += identifier == null ? 0 : text.length();
    if (identifier == null || charsSinceFlush <= FIRST_CHARS) {
      neighbours.add(item, () -> text);
      return;
    }
    feed.add(
        new Step(
            text.length(),
            () -> {
              Evidence evidence = identifier.weigh(text);
              return () -> neighbours.add(item, evidence);
            }));
  }

  /** As {@link Neighbours#endDocument}, in its place among the texts. */
  public void endDocument() {
    if (charsSinceFlush <= FIRST_CHARS) {
      neighbours.endDocument();
    } else {
      feed.add(new Step(0, () -> neighbours::endDocument));
    }
  }

  /** Hands over all that has been added. */
  public void flush() {
    feed.flush();
    neighbours.flush();
    charsSinceFlush = 0;
  }

  @Override
  public void close() {
    feed.close();
  }

  private static List<Runnable> run(List<Step> batch) {
    return batch.stream().map(step -> step.work.get()).toList();
  }
}
