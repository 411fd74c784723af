package dev.stemma.nn;

import dev.stemma.autograd.Var;
import java.util.List;

/** Gated recurrent units (Cho et al., 2014), as {@code nn.GRU} has them. */
public final class Gru extends Recurrent {
  /** One layer that reads forwards. */
  public Gru(int inputs, int hidden) {
    this(inputs, hidden, 1, false, 0);
  }

  /** Several layers, with dropout between them in training. */
  public Gru(int inputs, int hidden, int layers, boolean bidirectional, float dropout) {
    super(3, 1, inputs, hidden, layers, bidirectional, dropout);
  }

  @Override
  List<Var> advance(Var ofInput, Var ofHidden, List<Var> state) {
    List<Var> x = ofInput.chunk(3, 1); // Reset, update and new.
    List<Var> h = ofHidden.chunk(3, 1);
    Var reset = x.get(0).add(h.get(0)).sigmoid();
    Var update = x.get(1).add(h.get(1)).sigmoid();
    Var fresh = x.get(2).add(reset.mul(h.get(2))).tanh();
    return List.of(fresh.add(update.mul(state.getFirst().sub(fresh))));
  }
}
