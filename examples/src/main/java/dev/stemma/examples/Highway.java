package dev.stemma.examples;

import dev.stemma.autograd.Var;
import dev.stemma.nn.Layer;
import dev.stemma.nn.Linear;

/**
 * A highway layer (Srivastava, Greff and Schmidhuber, 2015): a gate chooses, cell by cell, how far
 * to go from the input towards a proposal. It is made of operations that know their own gradients,
 * so it needs no backward pass and no kernel.
 */
final class Highway extends Layer {
  private final Linear proposal;
  private final Linear gate;

  Highway(int width) {
    proposal = add("proposal", new Linear(width, width));
    gate = add("gate", new Linear(width, width));
  }

  /** [n, width] to [n, width]. */
  Var forward(Var x) {
    return x.add(gate.forward(x).sigmoid().mul(proposal.forward(x).tanh().sub(x)));
  }
}
