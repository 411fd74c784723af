package dev.stemma.nn;

import dev.stemma.autograd.Rows;
import dev.stemma.autograd.Step;
import dev.stemma.tensor.Tensor;
import java.util.Arrays;

/** A learned vector for each id. It notes the rows that training uses, for lazy {@link AdamW}. */
public final class Embedding {
  private final Parameter table;

  /** Declares {@code weight} [ids, width]. */
  public Embedding(Names names, int ids, int width, Initializer initializer) {
    this.table = names.declare("weight", Parameter.Kind.TABLE, initializer, ids, width);
  }

  /** The table, for {@link Linear#tiedTo} or any other use. */
  public Parameter weight() {
    return table;
  }

  /** [ids.length, width]. */
  public Tensor apply(Step step, int... ids) {
    Tensor vectors =
        Rows.gather(step, table.owner.isFrozen() ? table.asStored() : table.watched(step), ids);
    if (step.isTraining()) {
      Arrays.stream(ids).forEach(table.touchedRows::set);
    }
    return vectors;
  }
}
