package dev.stemma.bench.race;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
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
  void aPeerMustGiveAboutTheSameVectors() throws IOException {
    float[][] ours = {{3, 0}, {0, 2}};

    assertThat(Peers.agreement(ours, Worker.JSON.readTree("[[1, 0], [0, 1]]"))).isEmpty();
    assertThat(Peers.agreement(ours, Worker.JSON.readTree("[[1, 0], [0.6, 0.8]]")))
        .isEqualTo(" (cosine 0.90)");
    assertThatThrownBy(() -> Peers.agreement(ours, Worker.JSON.readTree("[[0, 1], [1, 0]]")))
        .hasMessageContaining("not Stemma's");
    assertThatThrownBy(() -> Peers.agreement(ours, Worker.JSON.readTree("[]")))
        .hasMessageContaining("not Stemma's");
  }
}
