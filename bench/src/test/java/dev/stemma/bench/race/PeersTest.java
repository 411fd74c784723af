package dev.stemma.bench.race;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;

class PeersTest {
  @Test
  @DisabledOnOs(OS.WINDOWS)
  void aPeerThatHangsIsStoppedWithItsChildren() {
    List<String> hangs = List.of("sh", "-c", "sleep 600 & wait");
    try (Worker worker = new Worker(hangs, 1, Duration.ofSeconds(1))) {
      assertThatThrownBy(() -> worker.ask(Map.of()))
          .isInstanceOf(Worker.Failure.class)
          .hasMessageContaining("deadline of 1 s");
      assertThat(worker.isAlive()).isFalse();
    }
  }

  @Test
  void aPeerMustGiveAboutTheSameVectors() {
    float[][] ours = {{3, 0}, {0, 2}};

    assertThat(Peers.agreement(ours, new float[][] {{1, 0}, {0, 3}})).isEqualTo(" (cosine 1.0000)");
    assertThat(Peers.agreement(ours, new float[][] {{1, 0}, {0.6f, 0.8f}}))
        .isEqualTo(" (cosine 0.9000)");
    assertThatThrownBy(() -> Peers.agreement(ours, new float[][] {{0, 1}, {1, 0}}))
        .hasMessageContaining("not those of Stemma");
    assertThatThrownBy(() -> Peers.agreement(ours, new float[0][]))
        .hasMessageContaining("not those of Stemma");
  }
}
