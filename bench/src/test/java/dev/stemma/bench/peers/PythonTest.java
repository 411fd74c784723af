package dev.stemma.bench.peers;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;

@DisabledOnOs(OS.WINDOWS)
class PythonTest {
  @Test
  void aPeerThatHangsIsStoppedWithItsChildren() {
    List<String> hangs = List.of("sh", "-c", "sleep 600 & wait");
    try (Python python = new Python(hangs, 1, Duration.ofSeconds(1))) {
      assertThatThrownBy(() -> python.passesPerSecond(Duration.ZERO))
          .isInstanceOf(Python.Unavailable.class)
          .hasMessageContaining("deadline of 1 s");
    }
  }
}
