package dev.stemma.kernels.internal.cpu;

import dev.stemma.kernels.internal.cpu.loop.Loop;
import dev.stemma.kernels.internal.cpu.loop.Loop.Pointer;
import dev.stemma.tensor.Expression;
import dev.stemma.tensor.Formula;
import dev.stemma.tensor.spi.Primitive;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A formula's loop over rows. Its pointers are the result's and then each operand's, and the
 * formula's numbers follow them.
 *
 * @param repeated a bit for each operand that has one number for a whole row
 * @param join if given, the elements are joined by it: those of a row to one number if {@code
 *     along}, and otherwise each to what the result holds
 */
record MapLoop(Formula f, int repeated, @Nullable Primitive join, boolean along)
    implements Loops.Description {
  MapLoop(Formula f, int repeated) {
    this(f, repeated, null, false);
  }

  @Override
  public Loop loop() {
    Loop loop = Loop.ofRows(f.toString());
    Pointer y = loop.pointer();
    List<Expression> inputs = new ArrayList<>();
    for (int i = 0; i < f.operands(); i++) {
      inputs.add((repeated >> i & 1) != 0 ? loop.pointer().perRow() : loop.input());
    }
    for (int i = f.numbers().length; i > 0; i--) {
      inputs.add(loop.scalar());
    }
    Expression value = f.apply(inputs);
    if (join != null && along) {
      y.reduce(join, value);
    } else {
      y.store(join == null ? value : value.apply(join, y.load()));
    }
    return loop;
  }
}
