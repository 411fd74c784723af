package dev.stemma.kernels.internal.cpu;

/**
 * Softmax down the columns of a dense block [rows, width], whose width is whole vectors. Each
 * column has a lane to itself, so nothing is summed across a vector and no row has a ragged end.
 */
public interface ColumnSoftmax {
  /** Replaces x by softmax(scale · x), and writes the log of each column's denominator. */
  void forward(long x, int rows, int width, float scale, long logSums, long spare);

  /** As {@link #forward}, given what that wrote. */
  void again(long x, int rows, int width, float scale, long logSums);

  /**
   * Turns the gradient of the probabilities into that of x.
   *
   * @param expected each column's sum of probability · gradient
   */
  void backward(long probabilities, long gradient, int rows, int width, float scale, long expected);
}
