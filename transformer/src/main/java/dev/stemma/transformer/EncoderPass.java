package dev.stemma.transformer;

import dev.stemma.autograd.Products;
import dev.stemma.autograd.Rows;
import dev.stemma.autograd.Shapes;
import dev.stemma.autograd.Step;
import dev.stemma.tensor.Offsets;
import dev.stemma.tensor.Tensor;
import dev.stemma.transformer.internal.model.Layer;
import dev.stemma.transformer.internal.model.Network;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;

/** A batch on its way up through an encoder, for models that read more than the last layer. */
public final class EncoderPass {
  private final Step step;
  private final Offsets sequences;
  private final List<Layer> layers;
  private Tensor states;
  private int depth;

  EncoderPass(Step step, Offsets sequences, Network.Stack stack) {
    this.sequences = sequences;
    this.step = step;
    this.layers = stack.layers();
    this.states = stack.embedded();
  }

  /**
   * Goes on until so many layers are done, and returns the states there, [all pieces, hidden].
   *
   * @throws IndexOutOfBoundsException if the pass is further up, or the encoder has fewer layers
   */
  public Tensor advanceTo(int layersDone) {
    Objects.checkFromToIndex(depth, layersDone, layers.size());
    states =
        step.through(
            layers.subList(depth, layersDone), states, (layer, x) -> layer.forward().apply(x));
    depth = layersDone;
    return states;
  }

  /** Where each sequence's pieces are. */
  public Offsets sequences() {
    return sequences;
  }

  /**
   * The attention probabilities of one head of the next layer, with no dropout: [all pieces, the
   * longest length], and zero past the end of a piece's sequence.
   */
  public Tensor attentionWeights(int head) {
    return layers.get(depth).attentionWeights().apply(states, head);
  }

  /**
   * Multiplies the {@link #attentionWeights} with values of the caller's.
   *
   * @param values [all pieces, any width], as is the result
   */
  public Tensor attend(int head, Tensor values) {
    Tensor weights = attentionWeights(head);
    if (values.rows() != weights.rows()) {
      throw new IllegalArgumentException("attend cannot weigh " + values + " by " + weights);
    }
    List<Tensor> parts = new ArrayList<>();
    for (int s = 0; s < sequences.count(); s++) {
      int[] rows = IntStream.range(sequences.start(s), sequences.start(s + 1)).toArray();
      Tensor square = Shapes.slice(step, Rows.gather(step, weights, rows), 0, rows.length);
      parts.add(Products.matmul(step, square, Rows.gather(step, values, rows)));
    }
    return Shapes.concatenate(step, parts, 0);
  }
}
