package dev.stemma.parser.internal.model;

import dev.stemma.autograd.PairScores;
import dev.stemma.autograd.Rows;
import dev.stemma.autograd.Shapes;
import dev.stemma.autograd.Step;
import dev.stemma.nn.Initializer;
import dev.stemma.nn.Linear;
import dev.stemma.nn.Names;
import dev.stemma.tensor.Tensor;

/** The plain decoder of Tian, Song and Xia, which leaves the learning to the encoder. */
final class BilinearScorer implements ArcScorer {
  private final Linear arcProduct;
  private final Linear labels;

  BilinearScorer(Names names, int hidden, int labels) {
    Initializer zeros = Initializer.zeros();
    this.arcProduct = Linear.withoutBias(names.under("arcs"), hidden, hidden, zeros);
    this.labels = new Linear(names.under(PER_LABEL), 2 * hidden, labels, zeros);
  }

  /** (W dependent) · head. */
  @Override
  public Tensor arcs(Step step, Words words) {
    Tensor left = arcProduct.apply(step, words.vectors());
    return PairScores.allPairs(step, left, words.vectors(), words.sentences());
  }

  /** W (dependent ⊕ head) + b. */
  @Override
  public Tensor labels(Step step, Words words, int[] dependentRows, int[] headRows) {
    Tensor dependents = Rows.gather(step, words.vectors(), dependentRows);
    Tensor heads = Rows.gather(step, words.vectors(), headRows);
    return labels.apply(step, Shapes.concatenate(step, dependents, heads));
  }
}
