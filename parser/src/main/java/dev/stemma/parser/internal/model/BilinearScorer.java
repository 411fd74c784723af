package dev.stemma.parser.internal.model;

import dev.stemma.autograd.Var;
import dev.stemma.nn.Initializer;
import dev.stemma.nn.Linear;

/** The plain decoder of Tian, Song and Xia, which leaves the learning to the encoder. */
final class BilinearScorer extends ArcScorer {
  private final Linear arcProduct;
  private final Linear labels;

  BilinearScorer(int hidden, int labels) {
    this.arcProduct = add("arcs", Linear.withoutBias(hidden, hidden, Initializer.zeros()));
    this.labels = add(PER_LABEL, new Linear(2 * hidden, labels, Initializer.zeros()));
  }

  /** (W dependent) · head. */
  @Override
  Var arcs(Words words) {
    return words.allPairs(arcProduct.forward(words.vectors()), words.vectors());
  }

  /** W (dependent ⊕ head) + b. */
  @Override
  Var labels(Words words, int[] dependentRows, int[] headRows) {
    Var x = words.vectors();
    return labels.forward(Var.cat(1, x.rows(dependentRows), x.rows(headRows)));
  }
}
