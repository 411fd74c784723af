package dev.stemma.parser.internal.model;

import dev.stemma.autograd.PairScores;
import dev.stemma.autograd.Step;
import dev.stemma.autograd.Var;
import dev.stemma.tensor.Offsets;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What every head reads: a vector for each word of a batch, with the root's first in each sentence.
 *
 * @param vectors [n, hidden]
 * @param attention for the attentive decoder, how much each word attends to each other: [n, the
 *     longest sentence]
 */
record Words(Var vectors, Offsets sentences, @Nullable Var attention) {
  Step step() {
    return vectors.step();
  }

  /** These vectors as constants of another step, with no attention. */
  Words in(Step other) {
    return new Words(Var.of(other, vectors.tensor()), sentences, null);
  }

  /** Each row of x times each row of y in the same sentence: [n, the longest sentence]. */
  Var allPairs(Var x, Var y) {
    return x.with(PairScores.allPairs(step(), x.tensor(), y.tensor(), sentences));
  }

  /** The sentence of each row. */
  int[] sentenceOfRow() {
    int[] owners = new int[sentences.total()];
    for (int s = 0; s < sentences.count(); s++) {
      Arrays.fill(owners, sentences.start(s), sentences.start(s + 1), s);
    }
    return owners;
  }

  /** All rows but the roots'. */
  IntStream wordRows() {
    return rowsOf(sentences, IntStream.range(0, sentences.count()));
  }

  /** The rows of the words of some sentences. */
  static IntStream rowsOf(Offsets sentences, IntStream chosen) {
    return chosen.flatMap(s -> IntStream.range(sentences.start(s) + 1, sentences.start(s + 1)));
  }

  int[] allRows() {
    return IntStream.range(0, sentences.total()).toArray();
  }
}
