package dev.stemma.nn;

import dev.stemma.autograd.Var;
import dev.stemma.tensor.Offsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * What {@link Lstm} and {@link Gru} share: layers that read each sequence of a packed batch row by
 * row, in one direction or in both. The weights have PyTorch's names, such as {@code
 * weight_ih_l0_reverse}, and its first values.
 */
public abstract sealed class Recurrent extends Layer implements Transform permits Lstm, Gru {
  /**
   * A pass's result.
   *
   * @param output [rows, directions * hidden], of the last layer
   * @param state after each sequence's last row: h, and for an LSTM c. Each is [layers *
   *     directions, sequences, hidden]
   */
  public record Result(Var output, List<Var> state) {}

  private record Cell(Parameter input, Parameter hidden, Parameter inputBias, Parameter bias) {}

  private final List<Cell> cells = new ArrayList<>();
  private final int hidden;
  private final int directions;
  private final int states;
  private final float dropout;

  Recurrent(
      int gates, int states, int inputs, int hidden, int layers, boolean both, float dropout) {
    if (layers < 1) {
      throw new IllegalArgumentException("A recurrent network cannot have " + layers + " layers");
    }
    this.hidden = hidden;
    this.directions = both ? 2 : 1;
    this.states = states;
    this.dropout = dropout;
    Initializer small = Initializer.fanIn(hidden);
    for (int i = 0; i < layers * directions; i++) {
      String suffix = "_l" + i / directions + (i % directions == 0 ? "" : "_reverse");
      int width = i < directions ? inputs : directions * hidden;
      cells.add(
          new Cell(
              weight("weight_ih" + suffix, small, gates * hidden, width),
              weight("weight_hh" + suffix, small, gates * hidden, hidden),
              bias("bias_ih" + suffix, small, gates * hidden),
              bias("bias_hh" + suffix, small, gates * hidden)));
    }
  }

  /** [rows, inputs] {@linkplain Var#over over} sequences to [rows, directions * hidden]. */
  @Override
  public final Var forward(Var x) {
    return run(x).output();
  }

  /** The output and the last state, from a state of zeros. */
  public final Result run(Var x) {
    Var zeros = Var.full(x.step(), 0, cells.size(), x.sequences().count(), hidden);
    return run(x, Collections.nCopies(states, zeros));
  }

  /** Goes on from a state, such as an earlier {@link Result}'s. */
  public final Result run(Var x, List<Var> state) {
    Offsets sequences = x.sequences();
    int[] shape = {cells.size(), sequences.count(), hidden};
    if (state.size() != states || !state.stream().allMatch(s -> Arrays.equals(s.shape(), shape))) {
      throw new IllegalArgumentException(
          "The state must be %d of %s, not %s".formatted(states, Arrays.toString(shape), state));
    }
    int[] longestFirst =
        IntStream.range(0, sequences.count())
            .boxed()
            .sorted(Comparator.comparingInt(s -> -sequences.length(s)))
            .mapToInt(s -> s)
            .toArray();
    List<Result> passes = new ArrayList<>();
    Var rows = x;
    for (int layer = 0; layer < cells.size(); layer += directions) {
      Var input = layer == 0 ? rows : rows.dropout(dropout);
      for (int i = layer; i < layer + directions; i++) {
        passes.add(scan(i, input, longestFirst, state));
      }
      rows = Var.cat(1, passes.stream().skip(layer).map(Result::output).toList());
    }
    return new Result(
        rows,
        IntStream.range(0, states)
            .mapToObj(s -> Var.stack(0, passes.stream().map(pass -> pass.state.get(s)).toList()))
            .toList());
  }

  /** The next state, whose first part is the output, from the two products with their biases. */
  abstract List<Var> advance(Var ofInput, Var ofHidden, List<Var> state);

  /** One cell over all sequences at once. Those that have ended drop off the end of the state. */
  private Result scan(int index, Var x, int[] order, List<Var> initial) {
    Cell cell = cells.get(index);
    Offsets sequences = x.sequences();
    Var ofInputs = x.linear(cell.input.in(x), cell.inputBias.in(x)); // One product for all rows.
    Var weight = cell.hidden.in(x);
    Var bias = cell.bias.in(x);
    List<Var> state = initial.stream().map(s -> s.select(0, index).rows(order)).toList();
    List<List<Var>> history = new ArrayList<>();
    int[] placeOfRow = new int[sequences.total()];
    int[] lastPlace = new int[order.length];
    for (int time = 0, place = 0, alive = order.length; time < sequences.longest(); time++) {
      while (sequences.length(order[alive - 1]) <= time) {
        alive--;
      }
      int[] rows = new int[alive];
      for (int i = 0; i < alive; i++, place++) {
        int s = order[i];
        rows[i] =
            sequences.start(s) + (index % directions == 0 ? time : sequences.length(s) - 1 - time);
        placeOfRow[rows[i]] = place;
        lastPlace[s] = place;
      }
      state =
          state.stream()
              .map(s -> s.size(0) == rows.length ? s : s.narrow(0, 0, rows.length))
              .toList();
      state = advance(ofInputs.rows(rows), state.getFirst().linear(weight, bias), state);
      history.add(state);
    }
    List<Var> all =
        IntStream.range(0, states)
            .mapToObj(s -> Var.cat(0, history.stream().map(each -> each.get(s)).toList()))
            .toList();
    return new Result(
        x.with(all.getFirst().rows(placeOfRow).tensor()),
        all.stream().map(each -> each.rows(lastPlace)).toList());
  }
}
