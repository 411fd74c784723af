package dev.stemma.nn;

import dev.stemma.autograd.Var;
import dev.stemma.tensor.Formula;
import java.util.List;

/** Long short-term memory (Hochreiter and Schmidhuber, 1997), as {@code nn.LSTM} has it. */
public final class Lstm extends Recurrent {
  /** Of the input gate, the forget gate, the proposal and the cell so far. */
  private static final Formula CELL =
      Formula.of(
          "lstm cell",
          4,
          x -> x.get(0).sigmoid().mul(x.get(2).tanh()).add(x.get(1).sigmoid().mul(x.get(3))));

  private static final Formula OUTPUT =
      Formula.of("lstm output", (gate, cell) -> gate.sigmoid().mul(cell.tanh()));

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
    List<Var> gates = ofInput.add(ofHidden).chunk(4, 1);
    Var cell = gates.get(0).apply(CELL, gates.get(1), gates.get(2), state.get(1));
    return List.of(gates.get(3).apply(OUTPUT, cell), cell);
  }
}
