package dev.stemma.parser.internal.model;

import dev.stemma.autograd.Step;
import dev.stemma.nn.Names;
import dev.stemma.tensor.Tensor;

/** Scores arcs and their labels, for a tree or for a graph. */
interface ArcScorer {
  /** Parameters under this name have an equal block of rows for each label, in order. */
  String PER_LABEL = "per_label";

  static ArcScorer of(Names names, int hidden, ModelSettings settings, int labels) {
    return switch (settings.decoder()) {
      case BIAFFINE, ATTENTIVE -> new BiaffineScorer(names, hidden, settings, labels);
      case BILINEAR -> new BilinearScorer(names, hidden, labels);
    };
  }

  /** Every word as the head of every other: [n, the longest sentence]. */
  Tensor arcs(Step step, Words words);

  /** Every label on each of some arcs, given by their words' rows: [arcs, labels]. */
  Tensor labels(Step step, Words words, int[] dependentRows, int[] headRows);
}
