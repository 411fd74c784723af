package dev.stemma.transformer;

import dev.stemma.autograd.Var;
import dev.stemma.tensor.Offsets;
import dev.stemma.tensor.Tensor;
import dev.stemma.transformer.internal.model.Backbone;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;

/** A batch on its way up through an encoder, for models that read more than the last layer. */
public final class EncoderPass {
  private final Offsets sequences;
  private final List<Network.Block> layers;
  private Var states;
  private int depth;

  EncoderPass(Backbone backbone, EncoderInput input) {
    sequences = input.sequences();
    layers = backbone.blocks(input);
    states = backbone.network.embed(input);
  }

  /**
   * Goes on until so many layers are done, and returns the states there, [all pieces, hidden].
   *
   * @throws IndexOutOfBoundsException if the pass is further up, or the encoder has fewer layers
   */
  public Tensor advanceTo(int layersDone) {
    Objects.checkFromToIndex(depth, layersDone, layers.size());
    states = states.through(layers.subList(depth, layersDone), Network.Block::forward);
    depth = layersDone;
    return states.tensor();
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
    return layers.get(depth).attentionWeights(states, head).tensor();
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
    List<Var> parts = new ArrayList<>();
    for (int s = 0; s < sequences.count(); s++) {
      int[] rows = IntStream.range(sequences.start(s), sequences.start(s + 1)).toArray();
      Var square = states.with(weights).rows(rows).narrow(1, 0, rows.length);
      parts.add(square.matmul(states.with(values).rows(rows)));
    }
    return Var.cat(0, parts).tensor();
  }
}
