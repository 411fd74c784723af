package dev.stemma.parser.internal.language;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Names the language of each of a run of texts, in order. One that is too short to tell waits for
 * the next that is not, and leans toward that one's language and toward the last one's.
 */
public final class Neighbours<T> {
  private static final int MOST_WAITING = 32;

  private record Waiting<T>(T item, Evidence evidence) {}

  private final LanguageChoice choice;
  private final BiConsumer<T, Language> output;
  private final List<Waiting<T>> waiting = new ArrayList<>();
  private @Nullable Language before;

  public Neighbours(LanguageChoice choice, BiConsumer<T, Language> output) {
    this.choice = choice;
    this.output = output;
  }

  public void add(T item, Supplier<String> text) {
    if (choice.identifier() == null) {
      output.accept(item, choice.fixed());
      return;
    }
    add(item, choice.identifier().weigh(text.get()));
  }

  /** As {@link #add(Object, Supplier)}, for a text that has been weighed already. */
  public void add(T item, Evidence evidence) {
    if (evidence.isSure()) {
      Language language = evidence.language(before, null);
      release(language);
      before = language;
      output.accept(item, language);
    } else {
      waiting.add(new Waiting<>(item, evidence));
      if (waiting.size() == MOST_WAITING) {
        flush();
      }
    }
  }

  /** Hands over what is waiting, though nothing has followed it. */
  public void flush() {
    release(null);
  }

  /** What follows is no neighbour of what went before. */
  public void endDocument() {
    flush();
    before = null;
  }

  private void release(@Nullable Language after) {
    List<Waiting<T>> taken = List.copyOf(waiting);
    waiting.clear();
    taken.forEach(one -> output.accept(one.item, one.evidence.language(before, after)));
  }
}
