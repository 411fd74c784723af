package dev.stemma.parser.internal.model;

import dev.stemma.autograd.Step;
import dev.stemma.nn.Names;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.Task;
import dev.stemma.parser.internal.io.Column;
import dev.stemma.parser.internal.tags.Lexicon;
import dev.stemma.tensor.Tensor;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One task on top of the word vectors: its layers, its loss and its decoding. */
interface Head {
  /** Makes a head, or null for a model that lacks its task. */
  interface Factory {
    @Nullable Head of(Names names, int hidden, ModelSettings settings, Lexicon lexicon);
  }

  Task task();

  /** Those that it fills. */
  Set<Column> columns();

  /** Whether the other heads must run too, even if their own columns are not wanted. */
  default boolean readsOthers() {
    return false;
  }

  /** Weighted, and summed over words. A layer that a sentence lacks adds nothing. */
  Tensor loss(Step step, Words words, List<Sentence> gold);

  /**
   * Scores a batch, and drafts its best guesses.
   *
   * @return what writes its columns, once all heads have drafted
   */
  Runnable draft(Prediction batch);
}
