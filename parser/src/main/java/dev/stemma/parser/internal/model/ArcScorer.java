package dev.stemma.parser.internal.model;

import dev.stemma.autograd.Var;
import dev.stemma.nn.Layer;

/** Scores arcs and their labels, for a tree or for a graph. */
abstract class ArcScorer extends Layer {
  /** Parameters under this name have an equal block of rows for each label, in order. */
  static final String PER_LABEL = "per_label";

  static ArcScorer of(int hidden, ModelSettings settings, int labels) {
    return switch (settings.decoder()) {
      case BIAFFINE, ATTENTIVE -> new BiaffineScorer(hidden, settings, labels);
      case BILINEAR -> new BilinearScorer(hidden, labels);
    };
  }

  /** Every word as the head of every other: [n, the longest sentence]. */
  abstract Var arcs(Words words);

  /** Every label on each of some arcs, given by their words' rows: [arcs, labels]. */
  abstract Var labels(Words words, int[] dependentRows, int[] headRows);
}
