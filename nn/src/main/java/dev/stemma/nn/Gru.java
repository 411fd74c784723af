package dev.stemma.nn;

import dev.stemma.autograd.Var;
import dev.stemma.tensor.Formula;
import java.util.List;

/** Gated recurrent units (Cho et al., 2014), as {@code nn.GRU} has them. */
public final class Gru extends Recurrent {
  /** Of the reset gate, and the input's and the state's parts of the proposal. */
  private static final Formula PROPOSAL =
      Formula.of("gru proposal", 3, x -> x.get(1).add(x.get(0).sigmoid().mul(x.get(2))).tanh());

  /** Of the update gate, the proposal and the state so far. */
  private static final Formula OUTPUT =
      Formula.of(
          "gru output", 3, x -> x.get(1).add(x.get(0).sigmoid().mul(x.get(2).sub(x.get(1)))));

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
    int width = ofInput.size(1) / 3;
    List<Var> gates = ofInput.add(ofHidden).narrow(1, 0, 2 * width).chunk(2, 1);
    Var proposal =
        gates
            .get(0)
            .apply(PROPOSAL, ofInput.narrow(1, -width, width), ofHidden.narrow(1, -width, width));
    return List.of(gates.get(1).apply(OUTPUT, proposal, state.getFirst()));
  }
}
