package dev.stemma.autograd;

import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.RowSegments;
import java.util.Arrays;
import java.util.function.Consumer;

/** Means of groups of rows. In both passes each target row has one sum, so none needs a lock. */
final class RowMeans {
  private RowMeans() {}

  static Tensor means(Step step, Tensor x, int[][] groups) {
    // Each member, as its group and its row in the halves of a long.
    long[] members = new long[Arrays.stream(groups).mapToInt(group -> group.length).sum()];
    boolean fillsAll = true;
    for (int group = 0, member = 0; group < groups.length; group++) {
      fillsAll &= groups[group].length > 0;
      for (int row : groups[group]) {
        members[member++] = (long) group << 32 | row;
      }
    }
    Tensor y = step.empty(groups.length, x.columns());
    if (!fillsAll) {
      step.backend().fill(y, 0);
    }
    if (members.length > 0) {
      step.backend().segmentSum(x, segments(step.scope(), members, groups, false), y, false);
    }
    Consumer<Tensor> backward =
        dY -> {
          Tensor dX = step.tape().gradient(x);
          long[] byRow = Arrays.stream(members).map(m -> Long.rotateLeft(m, 32)).sorted().toArray();
          if (members.length > 0) {
            step.backend().segmentSum(dY, segments(step.scope(), byRow, groups, true), dX, true);
          }
        };
    return step.tape().record(y, backward, x);
  }

  /** Each entry holds a target and then a source, and equal targets are neighbours. */
  private static RowSegments segments(
      Scope scope, long[] entries, int[][] groups, boolean backward) {
    int[] targets = new int[entries.length];
    int[] starts = new int[entries.length + 1];
    int[] sources = new int[entries.length];
    float[] weights = new float[entries.length];
    int count = 0;
    for (int i = 0; i < entries.length; i++) {
      int target = (int) (entries[i] >> 32);
      if (count == 0 || targets[count - 1] != target) {
        targets[count++] = target;
      }
      starts[count] = i + 1;
      sources[i] = (int) entries[i];
      weights[i] = 1f / groups[backward ? sources[i] : target].length;
    }
    return new RowSegments(
        scope.ofInts(Arrays.copyOf(targets, count)),
        scope.ofInts(Arrays.copyOf(starts, count + 1)),
        scope.ofInts(sources),
        scope.of(weights, entries.length));
  }
}
