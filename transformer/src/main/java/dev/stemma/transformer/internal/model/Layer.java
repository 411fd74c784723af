package dev.stemma.transformer.internal.model;

import dev.stemma.autograd.Shapes;
import dev.stemma.autograd.Step;
import dev.stemma.tensor.Tensor;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;

/**
 * One layer of an encoder, bound to a step and a batch.
 *
 * @param forward from [n, width] to [n, width]
 * @param attentionWeights from its input and a head to [n, the longest length], with no dropout
 */
public record Layer(
    UnaryOperator<Tensor> forward, BiFunction<Tensor, Integer, Tensor> attentionWeights) {
  /** Part 0, 1 or 2 of queries, keys and values that lie side by side. */
  static Tensor third(Step step, Tensor qkv, int part) {
    return Shapes.slice(step, qkv, part * qkv.columns() / 3, qkv.columns() / 3);
  }
}
