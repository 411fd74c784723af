package dev.stemma.train.internal.data;

import dev.stemma.parser.Sentence;
import dev.stemma.parser.internal.tags.Lexicon;
import java.util.function.Predicate;

/** Trees that can be gone through any number of times. */
public interface Corpus {
  CorpusStats stats();

  /** Hands out each tree once, in an order that the seed fixes, until the taker says false. */
  void shuffled(long seed, Predicate<Sentence> taker);

  /** A corpus that streams keeps no words, so that memory does not grow with it. */
  default Lexicon lexicon() {
    return Lexicon.EMPTY;
  }
}
