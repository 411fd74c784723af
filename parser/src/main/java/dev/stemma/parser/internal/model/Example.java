package dev.stemma.parser.internal.model;

import dev.stemma.parser.Sentence;
import java.util.List;

/** A sentence that has been cut into pieces for one model. */
public final class Example {
  private final Sentence sentence;
  private final Sentence seen;
  private final List<Window> windows;

  Example(Sentence sentence, Sentence seen, List<Window> windows) {
    this.seen = seen;
    this.sentence = sentence;
    this.windows = windows;
  }

  /** One that no model is to read. */
  public static Example uncut(Sentence sentence) {
    return new Example(sentence, sentence, List.of());
  }

  public Sentence sentence() {
    return sentence;
  }

  /** The sentence as the model reads it. */
  Sentence seen() {
    return seen;
  }

  /** What the sentence costs in time and memory: the rows that it gives the encoder. */
  public int pieces() {
    return windows.stream().mapToInt(window -> window.ids().length).sum();
  }

  /** The words and the root. */
  int positions() {
    return sentence.words().size() + 1;
  }

  List<Window> windows() {
    return windows;
  }
}
