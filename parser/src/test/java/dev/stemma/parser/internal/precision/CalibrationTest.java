package dev.stemma.parser.internal.precision;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stemma.parser.internal.store.PrecisionRecord.Finding;
import dev.stemma.tensor.DeviceOptions.Precision;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The search, on networks whose answers are made up. */
class CalibrationTest {
  private static final int WORDS = 10_000;

  /**
   * The first 9,000 answers are right. In int8, a weight turns answers that no other one turns, and
   * in int7 thrice as many.
   */
  private static Calibration.Network network(int weights, Map<Integer, Integer> lost, int gained) {
    return arithmetic -> {
      BitSet right = new BitSet();
      right.set(0, 9_000);
      for (int i = 0; i < weights; i++) {
        if (arithmetic.apply("w" + i) == Precision.INT8) {
          right.clear(100 * i, 100 * i + lost.getOrDefault(i, 0));
          right.set(9_000, 9_000 + gained);
        } else if (arithmetic.apply("w" + i) == Precision.INT7) {
          right.clear(100 * i, 100 * i + 3 * lost.getOrDefault(i, 0));
          right.set(9_000, 9_000 + gained);
        }
      }
      return new Answers(List.of(right));
    };
  }

  @Test
  void aLossWithinTheNoiseKeepsNothingAbove() {
    assertThat(Calibration.search(network(40, Map.of(3, 30), 20), WORDS))
        .isEqualTo(new Finding(List.of(), WORDS, 30, 20, false));
  }

  @Test
  void onlyTheHarmfulWeightsStayAbove() {
    assertThat(Calibration.search(network(40, Map.of(3, 60, 31, 45), 0), WORDS))
        .isEqualTo(new Finding(List.of("w3", "w31"), WORDS, 0, 0, true));
  }

  @Test
  void whatIsInDoubtWhenTheTrialsEndStaysAbove() {
    Map<Integer, Integer> lost = new HashMap<>();
    IntStream.range(0, 40).forEach(i -> lost.put(2 * i, 50));
    assertThat(Calibration.search(network(80, lost, 0), WORDS).higherPrecision()).hasSize(80);
  }

  @Test
  void aSampleWithNoRightAnswerProvesNothing() {
    assertThat(Calibration.search(_ -> new Answers(List.of(new BitSet())), WORDS)).isNull();
  }
}
