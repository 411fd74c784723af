package dev.stemma.tensor.internal.reference;

import dev.stemma.tensor.Formula;
import dev.stemma.tensor.spi.Instruction;
import dev.stemma.tensor.spi.Primitive;
import dev.stemma.tensor.spi.View;
import java.util.Arrays;

/** One place in some views of one shape, which moves through them in row-major order. */
final class Cursor {
  private final View[] views;
  private final Elements[] memory;
  private final int[] place;
  private final long[] offsets;

  Cursor(View... views) {
    this.views = views;
    memory = new Elements[views.length];
    place = new int[views[0].rank()];
    offsets = new long[views.length];
    for (int i = 0; i < views.length; i++) {
      memory[i] = Elements.of(views[i].tensor());
      offsets[i] = views[i].first();
    }
  }

  /** False after the last place. */
  boolean next() {
    for (int axis = place.length - 1; axis >= 0; axis--) {
      int step = place[axis] + 1 < views[0].size(axis) ? 1 : -place[axis];
      place[axis] += step;
      for (int i = 0; i < views.length; i++) {
        offsets[i] += step * views[i].stride(axis);
      }
      if (step > 0) {
        return true;
      }
    }
    return false;
  }

  long offset(int view) {
    return offsets[view];
  }

  float get(int view) {
    return memory[view].bits(offsets[view]);
  }

  void set(int view, float value) {
    memory[view].setBits(offsets[view], value);
  }

  /** A formula whose operands are the views after the first. */
  final class Evaluation {
    private final Instruction[] lines;
    private final int[][] operands;
    private final float[] numbers;
    private final float[] values;

    Evaluation(Formula f) {
      lines = f.instructions().toArray(new Instruction[0]);
      operands = new int[lines.length][];
      for (int i = 0; i < lines.length; i++) {
        int[] given = lines[i].operands().stream().mapToInt(Integer::intValue).toArray();
        operands[i] = Arrays.copyOf(given, 4);
      }
      numbers = f.numbers();
      values = new float[lines.length];
    }

    float here() {
      for (int i = 0; i < lines.length; i++) {
        int number = lines[i].number();
        int[] x = operands[i];
        if (lines[i].op() == Primitive.INPUT) {
          values[i] =
              number + 1 < views.length ? get(number + 1) : numbers[number + 1 - views.length];
        } else {
          values[i] =
              Interpreter.apply(
                  lines[i].op(), number, values[x[0]], values[x[1]], values[x[2]], values[x[3]]);
        }
      }
      return values[values.length - 1];
    }
  }
}
