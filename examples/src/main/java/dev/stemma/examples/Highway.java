package dev.stemma.examples;

import dev.stemma.autograd.Activation;
import dev.stemma.autograd.Elementwise;
import dev.stemma.autograd.Step;
import dev.stemma.nn.Initializer;
import dev.stemma.nn.Linear;
import dev.stemma.nn.Names;
import dev.stemma.tensor.Tensor;

/**
 * A highway layer (Srivastava, Greff and Schmidhuber, 2015): a gate chooses, cell by cell, how far
 * to go from the input towards a proposal. It is made of operations that know their own gradients,
 * so it needs no backward pass and no kernel.
 */
final class Highway {
  private final Linear proposal;
  private final Linear gate;

  /** Only declares the parameters. Their owner fills them afterwards. */
  Highway(Names names, int width) {
    proposal = new Linear(names.under("proposal"), width, width, Initializer.orthogonal());
    gate = new Linear(names.under("gate"), width, width, Initializer.orthogonal());
  }

  /** x + sigmoid(G x + g) · (tanh(P x + p) - x), from [n, width] to [n, width]. */
  Tensor apply(Step step, Tensor x) {
    Tensor change = Elementwise.subtract(step, proposal.apply(step, x, Activation.TANH), x);
    Tensor open = gate.apply(step, x, Activation.SIGMOID);
    return Elementwise.add(step, x, Elementwise.multiply(step, open, change));
  }
}
