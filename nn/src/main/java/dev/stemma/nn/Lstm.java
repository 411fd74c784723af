package dev.stemma.nn;

import dev.stemma.autograd.Var;
import java.util.List;

/** Long short-term memory (Hochreiter and Schmidhuber, 1997), as {@code nn.LSTM} has it. */
public final class Lstm extends Recurrent {
  /** One layer that reads forwards. */
  public Lstm(int inputs, int hidden) {
    this(inputs, hidden, 1, false, 0);
  }

  /** Several layers, with dropout between them in training. */
  public Lstm(int inputs, int hidden, int layers, boolean bidirectional, float dropout) {
    super(4, 2, inputs, hidden, layers, bidirectional, dropout);
  }

  @Override
  List<Var> advance(Var ofInput, Var ofHidden, List<Var> state) {
    List<Var> gates = ofInput.add(ofHidden).chunk(4, 1); // Input, forget, cell and output.
    Var kept = gates.get(1).sigmoid().mul(state.get(1));
    Var cell = kept.add(gates.get(0).sigmoid().mul(gates.get(2).tanh()));
    return List.of(gates.get(3).sigmoid().mul(cell.tanh()), cell);
  }
}
