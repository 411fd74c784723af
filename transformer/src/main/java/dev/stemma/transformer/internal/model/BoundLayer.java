package dev.stemma.transformer.internal.model;

import dev.stemma.autograd.Var;
import dev.stemma.transformer.Network;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;

/**
 * A block that is made of its two functions.
 *
 * @param layer of the states, and of what picks the rows that are wanted. It picks them as soon as
 *     no row needs another
 */
record BoundLayer(
    BiFunction<Var, UnaryOperator<Var>, Var> layer, BiFunction<Var, Integer, Var> weights)
    implements Network.Block {
  @Override
  public Var forward(Var states) {
    return layer.apply(states, UnaryOperator.identity());
  }

  @Override
  public Var attentionWeights(Var states, int head) {
    return weights.apply(states, head);
  }
}
