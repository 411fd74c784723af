package dev.stemma.parser.internal;

import dev.stemma.parser.Sentence;

/** Takes sentences, and hands them on annotated and in order, on the caller's thread. */
public interface Pipeline extends AutoCloseable {
  void add(Sentence sentence);

  /** Delivers all that has been added. */
  default void drain() {}

  /** Waits for work under way, and drops what has not been delivered. */
  @Override
  default void close() {}

  /** This and the one that it delivers to, as one. */
  default Pipeline before(Pipeline second) {
    Pipeline first = this;
    return new Pipeline() {
      @Override
      public void add(Sentence sentence) {
        first.add(sentence);
      }

      @Override
      public void drain() {
        first.drain();
        second.drain();
      }

      @Override
      public void close() {
        try (second) {
          first.close();
        }
      }
    };
  }
}
