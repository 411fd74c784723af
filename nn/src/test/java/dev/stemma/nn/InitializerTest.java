package dev.stemma.nn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.function.IntBinaryOperator;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class InitializerTest {
  private final RandomGenerator random = new SplittableRandom(1);

  @Test
  void normalHasItsDeviation() {
    float[] elements = Initializer.normal(0.02).sample(100, 100, random);
    double[] values = IntStream.range(0, elements.length).mapToDouble(i -> elements[i]).toArray();
    assertThat(Arrays.stream(values).sum() / elements.length).isCloseTo(0, within(6e-4));
    assertThat(Math.sqrt(Arrays.stream(values).map(v -> v * v).sum() / elements.length))
        .isCloseTo(0.02, within(6e-4));
  }

  /** The last shape is an embedding's, whose full Q would not fit in memory. */
  @ParameterizedTest
  @CsvSource({"1, 1", "1, 5", "40, 40", "7, 20", "20, 7", "100000, 2"})
  void orthogonalHasOrthonormalRowsOrColumns(int rows, int columns) {
    float[] elements = Initializer.orthogonal().sample(rows, columns, random);
    IntBinaryOperator at = rows < columns ? (v, i) -> v * columns + i : (v, i) -> i * columns + v;
    for (int a = 0; a < Math.min(rows, columns); a++) {
      for (int b = 0; b <= a; b++) {
        double product = 0;
        for (int i = 0; i < Math.max(rows, columns); i++) {
          product += elements[at.applyAsInt(a, i)] * elements[at.applyAsInt(b, i)];
        }
        assertThat(product).isCloseTo(a == b ? 1 : 0, within(1e-5));
      }
    }
  }

  @Test
  void orthogonalFavoursNoSign() {
    assertThat(
            IntStream.range(0, 400)
                .filter(_ -> Initializer.orthogonal().sample(3, 3, random)[0] > 0)
                .count())
        .isBetween(170L, 230L);
  }
}
