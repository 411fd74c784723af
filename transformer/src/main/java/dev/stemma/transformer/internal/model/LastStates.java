package dev.stemma.transformer.internal.model;

import dev.stemma.autograd.Var;
import dev.stemma.transformer.Network;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An encoder's states after its last layer, which waits to hear which rows are wanted. */
public final class LastStates {
  private final Var input;

  /** That layer, if the encoder has any. */
  private final List<Network.Block> last;

  private @Nullable Var all;

  LastStates(Var embedded, List<Network.Block> blocks) {
    int before = Math.max(0, blocks.size() - 1);
    input = embedded.through(blocks.subList(0, before), Network.Block::forward);
    last = blocks.subList(before, blocks.size());
  }

  /** [all pieces, width]. */
  public Var all() {
    if (all == null) {
      all = input.through(last, Network.Block::forward);
    }
    return all;
  }

  /** Those rows of {@link #all}. A training computes all, since dropout goes by a row's place. */
  public Var rows(int... rows) {
    if (all == null
        && !input.step().isTraining()
        && rows.length < input.size(0)
        && !last.isEmpty()
        && last.getFirst() instanceof BoundLayer bound) {
      return input.through(last, (_, x) -> bound.layer().apply(x, y -> y.rows(rows)));
    }
    return all().rows(rows);
  }
}
