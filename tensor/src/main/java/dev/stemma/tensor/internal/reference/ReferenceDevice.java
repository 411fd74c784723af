package dev.stemma.tensor.internal.reference;

import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Binary;
import dev.stemma.tensor.spi.Dropout;
import dev.stemma.tensor.spi.HostBackend;
import dev.stemma.tensor.spi.Reduction;
import dev.stemma.tensor.spi.RowSegments;
import dev.stemma.tensor.spi.Strided;
import dev.stemma.tensor.spi.Unary;

/**
 * The device that the fast ones are tested against, and the last resort when none of them works. It
 * has the general operations alone, and leaves the fused ones to their composed defaults.
 */
public final class ReferenceDevice extends HostBackend {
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
  public void fill(Tensor x, float value) {
    Elements elements = Elements.of(x);
    for (long i = 0; i < elements.size(); i++) {
      elements.set(i, value);
    }
  }

  @Override
  public void copy(Strided from, Strided to, int matrices, int rows, int columns) {
    Elements source = Elements.of(from.tensor());
    Elements target = Elements.of(to.tensor());
    for (int m = 0; m < matrices; m++) {
      for (int r = 0; r < rows; r++) {
        for (int c = 0; c < columns; c++) {
          target.set(to.offset(m, r, c), source.get(from.offset(m, r, c)));
        }
      }
    }
  }

  @Override
  public void unary(Unary f, Tensor x, Tensor y) {
    Elements in = Elements.of(x);
    Elements out = Elements.of(y);
    for (long i = 0; i < in.size(); i++) {
      out.set(i, ScalarFunctions.apply(f, in.get(i)));
    }
  }

  @Override
  public void unaryBackward(Unary f, Tensor x, Tensor dY, Tensor dX) {
    Elements in = Elements.of(x);
    Elements dOut = Elements.of(dY);
    Elements dIn = Elements.of(dX);
    for (long i = 0; i < in.size(); i++) {
      dIn.set(i, dOut.get(i) * ScalarFunctions.derivative(f, in.get(i)));
    }
  }

  @Override
  public void binary(Binary f, Tensor a, Tensor b, Tensor y) {
    Elements left = Elements.of(a);
    Elements right = Elements.of(b);
    Elements out = Elements.of(y);
    for (int r = 0; r < out.rows(); r++) {
      for (int c = 0; c < out.columns(); c++) {
        out.set(r, c, ScalarFunctions.apply(f, left.broadcast(r, c), right.broadcast(r, c)));
      }
    }
  }

  @Override
  public void reduceRows(Reduction f, Tensor x, Tensor y) {
    Elements in = Elements.of(x);
    Elements out = Elements.of(y);
    for (int r = 0; r < in.rows(); r++) {
      double result = in.get(r, 0);
      for (int c = 1; c < in.columns(); c++) {
        result = f == Reduction.SUM ? result + in.get(r, c) : Math.max(result, in.get(r, c));
      }
      out.set(r, result);
    }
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
  public void addColumnSums(Tensor x, Tensor y) {
    Elements in = Elements.of(x);
    Elements out = Elements.of(y);
    for (int c = 0; c < in.columns(); c++) {
      double sum = 0;
      for (int r = 0; r < in.rows(); r++) {
        sum += in.get(r, c);
      }
      out.add(c, sum);
    }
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
