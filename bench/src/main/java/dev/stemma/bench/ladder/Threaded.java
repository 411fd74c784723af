package dev.stemma.bench.ladder;

import java.util.concurrent.ForkJoinPool;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** Bands of rows go to whichever thread is free. They share the packed b, and no element of c. */
final class Threaded {
  private static final int BAND = 8 * Packed.ROWS;

  private Threaded() {}

  static void multiply(LadderProduct p, ForkJoinPool threads) {
    float[][] panels = Packed.packB(p);
    IntStream bands = IntStream.range(0, Math.ceilDiv(p.m(), BAND)).map(band -> band * BAND);
    IntConsumer band =
        first -> Packed.multiplyRows(p, panels, first, Math.min(first + BAND, p.m()));
    threads.submit(() -> bands.parallel().forEach(band)).join();
  }
}
