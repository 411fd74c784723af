package dev.stemma.nn;

import dev.stemma.autograd.Rows;
import dev.stemma.autograd.Step;
import dev.stemma.autograd.Var;
import dev.stemma.tensor.Tensor;
import java.util.Arrays;

/** A learned vector for each id. It notes the rows that training uses, for lazy {@link AdamW}. */
public final class Embedding extends Layer {
  private final Parameter table;

  /** Has {@code weight} [ids, width], which starts as PyTorch's does: standard normal. */
  public Embedding(int ids, int width) {
    this(ids, width, Initializer.normal(1));
  }

  /** With other first values. */
  public Embedding(int ids, int width, Initializer initializer) {
    table = add("weight", new Parameter("weight", Parameter.Kind.TABLE, initializer, ids, width));
  }

  /** A table that is at once {@linkplain Names#add added} under these names. */
  public Embedding(Names names, int ids, int width, Initializer initializer) {
    this(ids, width, initializer);
    names.add(this);
  }

  /** The table, for {@link Linear#tiedTo} or any other use. */
  public Parameter weight() {
    return table;
  }

  /** [ids.length, width]. */
  public Var forward(Step step, int... ids) {
    return Var.of(step, apply(step, ids));
  }

  /** [all ids, width], {@linkplain Var#over over} these sequences, none of which may be empty. */
  public Var forward(Step step, int[][] sequences) {
    int[] ids = Arrays.stream(sequences).flatMapToInt(Arrays::stream).toArray();
    return forward(step, ids)
        .over(Arrays.stream(sequences).mapToInt(each -> each.length).toArray());
  }

  /** The vectors of these ids as a tensor. */
  public Tensor apply(Step step, int... ids) {
    Tensor vectors =
        Rows.gather(
            step, table.isTrainable() ? table.watched(step) : table.storage().asStored(), ids);
    if (step.isTraining() && table.isTrainable()) {
      Arrays.stream(ids).forEach(table.touchedRows::set);
    }
    return vectors;
  }
}
