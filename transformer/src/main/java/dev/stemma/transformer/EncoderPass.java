package dev.stemma.transformer;

import dev.stemma.autograd.Elementwise;
import dev.stemma.autograd.Shapes;
import dev.stemma.autograd.Step;
import dev.stemma.tensor.Tensor;
import dev.stemma.transformer.internal.model.Layer;
import dev.stemma.transformer.internal.model.Network;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;

/** A batch on its way up through an encoder, for models that read more than the last layer. */
public final class EncoderPass {
  private final Step step;
  private final List<Layer> layers;
  private Tensor states;
  private int depth;

  EncoderPass(Step step, Network.Stack stack) {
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

  /**
   * Multiplies the attention probabilities of one head of the next layer with values of the
   * caller's. One-hot values give the probabilities themselves. No dropout applies.
   *
   * @param values [all pieces, any width], as is the result
   */
  public Tensor attend(int head, Tensor values) {
    Layer layer = layers.get(depth);
    int size = states.columns() / layer.heads();
    int start = Objects.checkIndex(head, layer.heads()) * size;
    List<Integer> blocks =
        IntStream.iterate(0, first -> first < values.columns(), first -> first + size)
            .boxed()
            .toList();
    // A head carries only `size` columns at a time.
    return step.through(
        blocks,
        step.scope().filled(0, values.shape()),
        (first, soFar) -> {
          int columns = Math.min(size, values.columns() - first);
          Tensor block = Shapes.slice(step, values, first, columns);
          Tensor attended = layer.attention().apply(states, padded(block, start, states.columns()));
          Tensor result = Shapes.slice(step, attended, start, columns);
          return Elementwise.add(step, soFar, padded(result, first, values.columns()));
        });
  }

  /** Puts x at a column of a wider matrix of zeros. */
  private Tensor padded(Tensor x, int firstColumn, int width) {
    Tensor zeros = step.scope().filled(0, x.rows(), width);
    return Shapes.slice(
        step, Shapes.concatenate(step, zeros, x, zeros), width - firstColumn, width);
  }
}
