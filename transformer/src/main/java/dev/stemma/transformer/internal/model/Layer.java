package dev.stemma.transformer.internal.model;

import dev.stemma.autograd.Shapes;
import dev.stemma.autograd.Step;
import dev.stemma.tensor.Tensor;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;

/**
 * One layer of an encoder, bound to a step and a batch. All tensors are [n, width].
 *
 * @param attention the layer's attention on its input, with other values and no dropout
 */
public record Layer(int heads, UnaryOperator<Tensor> forward, BinaryOperator<Tensor> attention) {
  /** The queries and keys of qkv, with other values after them. */
  static Tensor withValues(Step step, Tensor qkv, Tensor values) {
    return Shapes.concatenate(step, Shapes.slice(step, qkv, 0, 2 * values.columns()), values);
  }
}
