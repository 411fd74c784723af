package dev.stemma.nn;

import java.util.Arrays;
import java.util.random.RandomGenerator;
import org.apache.commons.math3.linear.Array2DRowRealMatrix;
import org.apache.commons.math3.linear.QRDecomposition;

/** Gives a new parameter its first values. */
@FunctionalInterface
public interface Initializer {
  /** The elements of a matrix, row by row. */
  float[] sample(int rows, int columns, RandomGenerator random);

  /** One value in every element. */
  static Initializer constant(float value) {
    return (rows, columns, _) -> {
      float[] elements = new float[Math.multiplyExact(rows, columns)];
      Arrays.fill(elements, value);
      return elements;
    };
  }

  /** Zero in every element. */
  static Initializer zeros() {
    return constant(0);
  }

  /** Independent Gaussian elements with mean zero and this standard deviation. */
  static Initializer normal(double deviation) {
    return (rows, columns, random) -> {
      float[] elements = new float[Math.multiplyExact(rows, columns)];
      for (int i = 0; i < elements.length; i++) {
        elements[i] = (float) random.nextGaussian(0, deviation);
      }
      return elements;
    };
  }

  /** Independent elements, uniform between -bound and bound. */
  static Initializer uniform(double bound) {
    return (rows, columns, random) -> {
      float[] elements = new float[Math.multiplyExact(rows, columns)];
      for (int i = 0; i < elements.length; i++) {
        elements[i] = (float) ((2 * random.nextDouble() - 1) * bound);
      }
      return elements;
    };
  }

  /** PyTorch's default for a layer that sums so many inputs: uniform within 1 / √inputs. */
  static Initializer fanIn(int inputs) {
    return uniform(1 / Math.sqrt(inputs));
  }

  /** Orthonormal rows or columns, whichever are fewer (Saxe et al., 2014). */
  static Initializer orthogonal() {
    return (rows, columns, random) -> {
      double[][] tall = new double[Math.max(rows, columns)][Math.min(rows, columns)];
      for (double[] row : tall) {
        Arrays.setAll(row, _ -> random.nextGaussian());
      }
      // Q = tall · R⁻¹, row by row: the decomposition's own Q is square in the longer side.
      double[][] r = new QRDecomposition(new Array2DRowRealMatrix(tall, false)).getR().getData();
      float[] elements = new float[rows * columns];
      for (int i = 0; i < tall.length; i++) {
        double[] rest = tall[i];
        for (int j = 0; j < rest.length; j++) {
          double q = rest[j] / r[j][j];
          for (int k = j + 1; k < rest.length; k++) {
            rest[k] -= q * r[j][k];
          }
          // R's signs make the result uniform over all orthogonal matrices.
          double value = q * Math.signum(r[j][j]);
          elements[rows >= columns ? i * columns + j : j * columns + i] = (float) value;
        }
      }
      return elements;
    };
  }
}
