package dev.stemma.parser.internal.model;

import dev.stemma.autograd.Activation;
import dev.stemma.autograd.Elementwise;
import dev.stemma.autograd.PairScores;
import dev.stemma.autograd.Rows;
import dev.stemma.autograd.Shapes;
import dev.stemma.autograd.Step;
import dev.stemma.nn.Initializer;
import dev.stemma.nn.Linear;
import dev.stemma.nn.Names;
import dev.stemma.nn.Parameter;
import dev.stemma.tensor.Offsets;
import dev.stemma.tensor.Tensor;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Deep biaffine attention (Dozat and Manning, 2017). */
final class BiaffineScorer implements ArcScorer {
  private final Linear arcDependent;
  private final Linear arcHead;
  private final Linear labelDependent;
  private final Linear labelHead;
  private final Linear arcProduct;
  private final Linear labelProducts;
  private final @Nullable Parameter hintWeight;
  private final float dropout;

  BiaffineScorer(Names names, int hidden, ModelSettings settings, int labels) {
    int arc = settings.arcSize();
    int label = settings.labelSize();
    Initializer orthogonal = Initializer.orthogonal();
    this.arcDependent = new Linear(names.under("arc_dependent"), hidden, arc, orthogonal);
    this.arcHead = new Linear(names.under("arc_head"), hidden, arc, orthogonal);
    this.labelDependent = new Linear(names.under("label_dependent"), hidden, label, orthogonal);
    this.labelHead = new Linear(names.under("label_head"), hidden, label, orthogonal);
    this.arcProduct = new Linear(names.under("arcs"), arc, arc, Initializer.zeros());
    int outputs = labels * (label + 1);
    this.labelProducts = new Linear(names.under(PER_LABEL), label, outputs, Initializer.zeros());
    this.hintWeight =
        settings.decoder() == Decoder.ATTENTIVE
            ? names.bias("hint_weight", Initializer.constant(1), 1, 1)
            : null;
    this.dropout = settings.dropout();
  }

  /** (W dependent + b) · head, and for the attentive decoder + α · attention. */
  @Override
  public Tensor arcs(Step step, Words words) {
    Tensor dependents = project(step, arcDependent, words); // [n, arcSize]
    Tensor heads = project(step, arcHead, words); // [n, arcSize]
    Tensor scores =
        PairScores.allPairs(step, arcProduct.apply(step, dependents), heads, words.sentences());
    Tensor attention = words.attention();
    return hintWeight == null || attention == null
        ? scores
        : Elementwise.add(step, scores, Elementwise.multiply(step, attention, hintWeight.in(step)));
  }

  /** (W dependent + b) · (head ⊕ 1), with a W and a b for each label. */
  @Override
  public Tensor labels(Step step, Words words, int[] dependentRows, int[] headRows) {
    Tensor dependents = Rows.gather(step, project(step, labelDependent, words), dependentRows);
    Tensor heads =
        Rows.gather(step, project(step, labelHead, words), headRows); // [arcs, labelSize]
    Tensor ones = step.scope().filled(1, headRows.length, 1);
    return PairScores.allLabels(
        step, labelProducts.apply(step, dependents), Shapes.concatenate(step, heads, ones));
  }

  /** An MLP of one layer, whose dropout has one mask for all words of a sentence. */
  private Tensor project(Step step, Linear layer, Words words) {
    Tensor features = layer.apply(step, words.vectors(), Activation.LEAKY_RELU);
    if (!step.isTraining() || dropout == 0) {
      return features;
    }
    int count = words.sentences().count();
    Offsets rowEach = Offsets.of(step.scope(), IntStream.range(0, count).map(_ -> 1).toArray());
    Tensor ones = step.scope().filled(1, count, features.columns());
    Tensor masks = Elementwise.dropout(step.over(rowEach), ones, dropout);
    return Elementwise.multiply(step, features, Rows.gather(step, masks, words.sentenceOfRow()));
  }
}
