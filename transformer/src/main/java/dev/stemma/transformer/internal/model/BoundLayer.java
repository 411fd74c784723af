package dev.stemma.transformer.internal.model;

import dev.stemma.autograd.Var;
import dev.stemma.transformer.Network;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;

/** A block that is made of its two functions. */
record BoundLayer(UnaryOperator<Var> layer, BiFunction<Var, Integer, Var> weights)
    implements Network.Block {
  @Override
  public Var forward(Var states) {
    return layer.apply(states);
  }

  @Override
  public Var attentionWeights(Var states, int head) {
    return weights.apply(states, head);
  }
}
