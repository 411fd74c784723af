package dev.stemma.parser.internal.model;

import dev.stemma.autograd.Activation;
import dev.stemma.autograd.PairScores;
import dev.stemma.autograd.Step;
import dev.stemma.autograd.Var;
import dev.stemma.nn.Initializer;
import dev.stemma.nn.Linear;
import dev.stemma.nn.Parameter;
import dev.stemma.tensor.Offsets;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Deep biaffine attention (Dozat and Manning, 2017). */
final class BiaffineScorer extends ArcScorer {
  private static final Activation ACTIVATION = Activation.LEAKY_RELU_TENTH;

  private final Linear arcDependent;
  private final Linear arcHead;
  private final Linear labelDependent;
  private final Linear labelHead;
  private final Linear arcProduct;
  private final Linear labelProducts;
  private final @Nullable Parameter hintWeight;
  private final float dropout;

  BiaffineScorer(int hidden, ModelSettings settings, int labels) {
    int arc = settings.arcSize();
    int label = settings.labelSize();
    Initializer orthogonal = Initializer.orthogonal();
    arcDependent = add("arc_dependent", new Linear(hidden, arc, orthogonal));
    arcHead = add("arc_head", new Linear(hidden, arc, orthogonal));
    labelDependent = add("label_dependent", new Linear(hidden, label, orthogonal));
    labelHead = add("label_head", new Linear(hidden, label, orthogonal));
    arcProduct = add("arcs", new Linear(arc, arc, Initializer.zeros()));
    labelProducts = add(PER_LABEL, new Linear(label, labels * (label + 1), Initializer.zeros()));
    hintWeight =
        settings.decoder() == Decoder.ATTENTIVE
            ? bias("hint_weight", Initializer.constant(1), 1, 1)
            : null;
    dropout = settings.dropout();
  }

  /** (W dependent + b) · head, and for the attentive decoder + α · attention. */
  @Override
  Var arcs(Words words) {
    Var dependents = project(arcDependent, words); // [n, arcSize]
    Var heads = project(arcHead, words); // [n, arcSize]
    Var scores = words.allPairs(arcProduct.forward(dependents), heads);
    Var attention = words.attention();
    return hintWeight == null || attention == null
        ? scores
        : scores.add(attention.mul(hintWeight.in(scores)));
  }

  /** (W dependent + b) · (head ⊕ 1), with a W and a b for each label. */
  @Override
  Var labels(Words words, int[] dependentRows, int[] headRows) {
    Var dependents = project(labelDependent, words, dependentRows); // [arcs, labelSize]
    Var heads = project(labelHead, words, headRows);
    Var left = labelProducts.forward(dependents);
    Var right = Var.cat(1, heads, Var.full(words.step(), 1, headRows.length, 1));
    return left.with(PairScores.allLabels(words.step(), left.tensor(), right.tensor()));
  }

  /** Those rows. Dropout goes by a row's place, so a training computes all. */
  private Var project(Linear layer, Words words, int[] rows) {
    return words.step().isTraining() || rows.length >= words.sentences().total()
        ? project(layer, words).rows(rows)
        : layer.forward(words.vectors().rows(rows)).activate(ACTIVATION);
  }

  /** An MLP of one layer, whose dropout has one mask for all words of a sentence. */
  private Var project(Linear layer, Words words) {
    Step step = words.step();
    Var features = layer.forward(words.vectors()).activate(ACTIVATION);
    if (!step.isTraining() || dropout == 0) {
      return features;
    }
    int count = words.sentences().count();
    Offsets rowEach = Offsets.of(step.scope(), IntStream.range(0, count).map(_ -> 1).toArray());
    Var masks = Var.full(step, 1, count, features.size(1)).over(rowEach).dropout(dropout);
    return features.mul(masks.rows(words.sentenceOfRow()));
  }
}
