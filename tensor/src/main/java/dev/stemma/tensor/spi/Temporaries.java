package dev.stemma.tensor.spi;

import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import java.util.List;
import java.util.function.ToDoubleBiFunction;
import org.jspecify.annotations.Nullable;

/** A device's general operations as functions, whose results live until this closes. */
final class Temporaries implements AutoCloseable {
  final Backend device;
  final Scope scope;

  Temporaries(Backend device) {
    this.device = device;
    this.scope = device.scope();
  }

  Tensor number(float value) {
    return scope.filled(value, 1);
  }

  /** A matrix with a function of the row and the column in each element. */
  Tensor table(int rows, int columns, ToDoubleBiFunction<Integer, Integer> element) {
    float[] values = new float[Math.multiplyExact(rows, columns)];
    for (int i = 0; i < values.length; i++) {
      values[i] = (float) element.applyAsDouble(i / columns, i % columns);
    }
    return scope.of(values, rows, columns);
  }

  Tensor of(Unary f, Tensor x) {
    Tensor y = scope.empty(x.shape());
    device.unary(f, x, y);
    return y;
  }

  Tensor of(Binary f, Tensor a, Tensor b) {
    Tensor y = scope.empty(Math.max(a.rows(), b.rows()), Math.max(a.columns(), b.columns()));
    device.binary(f, a, b, y);
    return y;
  }

  Tensor of(Binary f, Tensor a, float b) {
    return of(f, a, number(b));
  }

  /** [n, width] to [n, 1]. */
  Tensor of(Reduction f, Tensor x) {
    Tensor y = scope.empty(x.rows(), 1);
    device.reduce(f, Unary.IDENTITY.formula(), View.of(y), false, View.matrix(x));
    return y;
  }

  /** x + bias, or x itself with no bias. */
  Tensor biased(Tensor x, @Nullable Tensor bias) {
    return bias == null ? x : of(Binary.ADD, x, bias);
  }

  Tensor rowDots(Tensor a, Tensor b) {
    return of(Reduction.SUM, of(Binary.MULTIPLY, a, b));
  }

  /** Writes each row's softmax to y, and returns the log of its denominator. */
  Tensor softmax(Tensor x, Tensor y) {
    Tensor maxima = of(Reduction.MAX, x);
    Tensor powers = of(Unary.EXP, of(Binary.SUBTRACT, x, maxima));
    Tensor sums = of(Reduction.SUM, powers);
    device.binary(Binary.DIVIDE, powers, sums, y);
    return of(Binary.ADD, of(Unary.LOG, sums), maxima);
  }

  Tensor product(Tensor a, boolean transposeA, Tensor b, boolean transposeB) {
    Tensor c =
        scope.empty(transposeA ? a.columns() : a.rows(), transposeB ? b.rows() : b.columns());
    device.matmul(a, transposeA, b, transposeB, c, false);
    return c;
  }

  Tensor read(Strided from, int rows, int columns) {
    Tensor y = scope.empty(rows, columns);
    device.copy(from, Strided.columnsOf(y, 0), rows, columns);
    return y;
  }

  void write(Tensor x, Strided to) {
    device.copy(Strided.columnsOf(x, 0), to, x.rows(), x.columns());
  }

  /** Runs a part of the work, and takes back the memory that it used. */
  void briefly(Runnable part) {
    long mark = scope.mark();
    part.run();
    scope.releaseSince(mark, List.of());
  }

  @Override
  public void close() {
    scope.close();
  }
}
