package dev.stemma.tensor.internal.reference;

import dev.stemma.tensor.Formula;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Dropout;
import dev.stemma.tensor.spi.HostBackend;
import dev.stemma.tensor.spi.Reduction;
import dev.stemma.tensor.spi.RowSegments;
import dev.stemma.tensor.spi.View;
import java.util.Arrays;

/**
 * The device that the fast ones are tested against, and the last resort when none of them works. It
 * has the general operations alone, and leaves the fused ones to their composed defaults.
 */
public class ReferenceDevice extends HostBackend {
  public static final String NAME = "reference";

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public String description() {
    return "scalar Java on one thread";
  }

  @Override
  public void map(Formula f, View y, View... x) {
    Cursor at = new Cursor(View.broadcast(y, x));
    Cursor.Evaluation value = at.new Evaluation(f);
    do {
      at.set(0, value.here());
    } while (at.next());
  }

  /** In double precision. */
  @Override
  public void reduce(Reduction reduction, Formula f, View y, boolean add, View... x) {
    boolean sums = reduction == Reduction.SUM;
    double[] totals = new double[Math.toIntExact(y.distinct())];
    Arrays.fill(totals, sums ? 0 : Double.NEGATIVE_INFINITY);
    Cursor at = new Cursor(View.broadcast(View.of(y.tensor(), y.shape()), x));
    Cursor.Evaluation value = at.new Evaluation(f);
    do {
      int i = (int) at.offset(0);
      totals[i] = sums ? totals[i] + value.here() : Math.max(totals[i], value.here());
    } while (at.next());
    Cursor out = new Cursor(y);
    for (double total : totals) {
      out.set(0, (float) (add ? out.get(0) + total : total));
      out.next();
    }
  }

  @Override
  public void gather(View x, int axis, View indices, View y) {
    Elements table = Elements.of(x.tensor());
    Cursor at = new Cursor(View.broadcast(y, indices, x.narrow(axis, 0, 1)));
    do {
      int index = Float.floatToRawIntBits(at.get(1));
      boolean exists = index >= 0 && index < x.size(axis);
      at.set(0, exists ? (float) table.get(at.offset(2) + index * x.stride(axis)) : 0);
    } while (at.next());
  }

  @Override
  public void scatterAdd(View x, int axis, View indices, View y) {
    Elements table = Elements.of(y.tensor());
    Cursor at = new Cursor(View.broadcast(x, indices, y.narrow(axis, 0, 1)));
    do {
      int index = Float.floatToRawIntBits(at.get(1));
      if (index >= 0 && index < y.size(axis)) {
        table.add(at.offset(2) + index * y.stride(axis), at.get(0));
      }
    } while (at.next());
  }

  @Override
  public void argmaxRows(Tensor x, Tensor y) {
    Elements in = Elements.of(x);
    int[] best = new int[in.rows()];
    for (int r = 0; r < in.rows(); r++) {
      for (int c = 1; c < in.columns() && !Double.isNaN(in.get(r, best[r])); c++) {
        if (in.get(r, c) > in.get(r, best[r]) || Double.isNaN(in.get(r, c))) {
          best[r] = c;
        }
      }
    }
    y.setInts(best);
  }

  @Override
  public void dropout(Tensor x, Dropout dropout, Tensor y) {
    Elements in = Elements.of(x);
    Elements out = Elements.of(y);
    Elements rowIndices = dropout.rowIndices() == null ? null : Elements.of(dropout.rowIndices());
    for (int r = 0; r < in.rows(); r++) {
      int first = rowIndices == null ? r * in.columns() : rowIndices.index(r);
      for (int c = 0; c < in.columns(); c++) {
        out.set(r, c, in.get(r, c) * dropout.factor(first + c));
      }
    }
  }

  @Override
  public void segmentSum(Tensor source, RowSegments segments, Tensor target, boolean add) {
    Elements in = Elements.of(source);
    Elements out = Elements.of(target);
    Elements starts = Elements.of(segments.starts());
    Elements sources = Elements.of(segments.sources());
    Elements weights = Elements.of(segments.weights());
    for (int group = 0; group < segments.groups(); group++) {
      int row = Elements.of(segments.targets()).index(group);
      for (int c = 0; c < out.columns(); c++) {
        double sum = add ? out.get(row, c) : 0;
        for (int entry = starts.index(group); entry < starts.index(group + 1L); entry++) {
          sum += weights.get(entry) * in.get(sources.index(entry), c);
        }
        out.set(row, c, sum);
      }
    }
  }

  @Override
  public void matmul(
      Tensor a, boolean transposeA, Tensor b, boolean transposeB, Tensor c, boolean add) {
    Elements left = Elements.of(a);
    Elements right = Elements.of(b);
    Elements out = Elements.of(c);
    int depth = transposeA ? left.rows() : left.columns();
    for (int i = 0; i < out.rows(); i++) {
      for (int j = 0; j < out.columns(); j++) {
        double sum = add ? out.get(i, j) : 0;
        for (int k = 0; k < depth; k++) {
          sum +=
              (transposeA ? left.get(k, i) : left.get(i, k))
                  * (transposeB ? right.get(j, k) : right.get(k, j));
        }
        out.set(i, j, sum);
      }
    }
  }
}
