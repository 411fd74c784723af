package dev.stemma.kernels.internal.cpu;

import static dev.stemma.kernels.internal.cpu.NativeMemory.FLOAT;
import static dev.stemma.kernels.internal.cpu.Packing.GROUP;

import dev.stemma.tensor.spi.MemoryPool;
import dev.stemma.tensor.spi.Unary;

/**
 * The functions of one element, and their derivatives, on runs of any length. A run goes through in
 * pieces that stay in the nearest cache, and a ragged end is copied out to a whole vector.
 */
final class Activations {
  private static final int PIECE = 512;

  private final VectorOps ops;
  private final VectorMath math;
  private final long spare;
  private final long slopes;
  private final long ragged;

  Activations(VectorOps ops, VectorMath math, MemoryPool pool) {
    this.ops = ops;
    this.math = math;
    spare = pool.allocate((2 * PIECE + GROUP) * FLOAT).address();
    slopes = spare + PIECE * FLOAT;
    ragged = slopes + PIECE * FLOAT;
  }

  /** y = f(x), in place if wished. */
  void apply(Unary f, long x, long y, int n) {
    int whole = n & -GROUP;
    for (int i = 0; i < whole; i += PIECE) {
      values(f, x + i * FLOAT, y + i * FLOAT, Math.min(PIECE, whole - i));
    }
    if (whole < n) {
      values(f, pad(x + whole * FLOAT, n - whole), ragged, GROUP);
      ops.copy(ragged, y + whole * FLOAT, n - whole);
    }
  }

  /** dX = dY · f′(x), in place if wished. */
  void backward(Unary f, long x, long dY, long dX, int n) {
    int whole = n & -GROUP;
    for (int i = 0; i < whole; i += PIECE) {
      int elements = Math.min(PIECE, whole - i);
      gradients(f, x + i * FLOAT, dY + i * FLOAT, dX + i * FLOAT, elements);
    }
    if (whole < n) {
      derivatives(f, pad(x + whole * FLOAT, n - whole), slopes, GROUP);
      ops.multiply(dY + whole * FLOAT, slopes, dX + whole * FLOAT, n - whole);
    }
  }

  /** Turns the logarithms of probabilities into probabilities. */
  void probabilities(long x, int n) {
    int whole = n & -GROUP;
    math.exp(x, VectorMath.LOWEST_LOG_PROBABILITY, x, whole);
    if (whole < n) {
      math.exp(pad(x + whole * FLOAT, n - whole), VectorMath.LOWEST_LOG_PROBABILITY, ragged, GROUP);
      ops.copy(ragged, x + whole * FLOAT, n - whole);
    }
  }

  private long pad(long x, int n) {
    ops.fill(1, ragged, GROUP);
    ops.copy(x, ragged, n);
    return ragged;
  }

  private void values(Unary f, long x, long y, int n) {
    switch (f) {
      case IDENTITY -> ops.copy(x, y, n);
      case GELU -> math.gelu(x, y, n);
      case RELU -> math.rectify(x, 0, y, n);
      case LEAKY_RELU -> math.rectify(x, Unary.LEAK, y, n);
      case TANH -> math.tanh(x, expOfMultiple(2, x, n), y, n);
      case SIGMOID -> math.reciprocal(1, expOfMultiple(-1, x, n), 1, y, n);
      case EXP -> math.exp(x, VectorMath.LOWEST_EXPONENT, y, n);
      case LOG -> math.log(x, y, n);
      case SQRT -> math.sqrt(x, y, n);
    }
  }

  private void gradients(Unary f, long x, long dY, long dX, int n) {
    if (f == Unary.GELU) {
      math.geluBackward(x, dY, dX, n);
    } else {
      derivatives(f, x, slopes, n);
      ops.multiply(dY, slopes, dX, n);
    }
  }

  private void derivatives(Unary f, long x, long y, int n) {
    switch (f) {
      case IDENTITY -> ops.fill(1, y, n);
      case GELU -> {
        ops.fill(1, y, n);
        math.geluBackward(x, y, y, n);
      }
      case RELU -> math.step(x, 0, y, n);
      case LEAKY_RELU -> math.step(x, Unary.LEAK, y, n);
      case TANH -> {
        values(f, x, y, n);
        ops.multiply(y, y, y, n);
        ops.shiftAndScale(y, -1, -1, y, n);
      }
      case SIGMOID -> {
        values(f, x, y, n);
        ops.shiftAndScale(y, -1, -1, spare, n);
        ops.multiply(y, spare, y, n);
      }
      case EXP -> values(f, x, y, n);
      case LOG -> math.reciprocal(1, x, 0, y, n);
      case SQRT -> {
        values(f, x, y, n);
        math.reciprocal(0.5f, y, 0, y, n);
      }
    }
  }

  private long expOfMultiple(float factor, long x, int n) {
    ops.scale(x, factor, spare, n);
    math.exp(spare, VectorMath.LOWEST_EXPONENT, spare, n);
    return spare;
  }
}
