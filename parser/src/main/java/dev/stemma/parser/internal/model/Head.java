package dev.stemma.parser.internal.model;

import dev.stemma.autograd.Var;
import dev.stemma.nn.Layer;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.Task;
import dev.stemma.parser.internal.io.Column;
import dev.stemma.parser.internal.tags.Lexicon;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One task on top of the word vectors: its layers, its loss and its decoding. */
abstract class Head extends Layer {
  /** Makes a head, or null for a model that lacks its task. */
  interface Factory {
    @Nullable Head of(int hidden, ModelSettings settings, Lexicon lexicon);
  }

  /** What its parameters' names begin with. */
  abstract String name();

  abstract Task task();

  /** Those that it fills. */
  abstract Set<Column> columns();

  /** Whether the other heads must run too, even if their own columns are not wanted. */
  boolean readsOthers() {
    return false;
  }

  /** Weighted, and summed over words. A layer that a sentence lacks adds nothing. */
  abstract Var loss(Words words, List<Sentence> gold);

  /**
   * Scores a batch, and drafts its best guesses.
   *
   * @return what writes its columns, once all heads have drafted
   */
  abstract Runnable draft(BatchParse batch);
}
