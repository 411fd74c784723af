package dev.stemma.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class HeapSweeperTest {
  private static final long MIB = 1 << 20;

  private long live;
  private long garbage;
  private int sweeps;
  private final HeapSweeper sweeper =
      new HeapSweeper(
          () -> live + garbage,
          () -> {
            garbage = 0;
            sweeps++;
          });

  @Test
  void garbageStaysWithinTheSlackHoweverLongTheRun() {
    live = 60 * MIB;
    for (int i = 0; i < 10_000; i++) {
      garbage += MIB;
      sweeper.sweepIfGrown();
      assertThat(garbage).isLessThanOrEqualTo(HeapSweeper.SLACK_BYTES);
    }
    assertThat(sweeps).isBetween(150, 157);
  }

  @Test
  void liveDataCostsOneSweepForEachDoubling() {
    for (live = 0; live <= 8192 * MIB; live += MIB) {
      sweeper.sweepIfGrown();
    }
    assertThat(sweeps).isEqualTo(7);
  }
}
