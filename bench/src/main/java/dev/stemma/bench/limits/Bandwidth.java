package dev.stemma.bench.limits;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.Arrays;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorSpecies;

/**
 * The GB/s, read plus written, of negating a buffer in place. The buffer's size decides which cache
 * it measures, so an operation is set against one as large as its own tensors.
 */
public final class Bandwidth implements Limit {
  private static final VectorSpecies<Float> SPECIES = FloatVector.SPECIES_PREFERRED;
  private static final int PAGE = 4096;

  private final MemorySegment[] parts;

  public Bandwidth(int threads, long bytes) {
    long each = Math.ceilDiv(bytes, (long) threads * PAGE) * PAGE;
    parts = new MemorySegment[threads];
    Arrays.setAll(parts, _ -> Arena.ofAuto().allocate(each, PAGE));
  }

  @Override
  public double measure(Duration duration) {
    return Cores.rate(parts.length, duration, thread -> negate(parts[thread]));
  }

  private static double negate(MemorySegment elements) {
    for (long page = 0; page < elements.byteSize(); page += PAGE) {
      negatePage(elements, page);
    }
    return 2.0 * elements.byteSize();
  }

  private static void negatePage(MemorySegment elements, long page) {
    ByteOrder order = ByteOrder.nativeOrder();
    for (int i = 0; i < PAGE; i += SPECIES.vectorByteSize()) {
      FloatVector.fromMemorySegment(SPECIES, elements, page + i, order)
          .neg()
          .intoMemorySegment(elements, page + i, order);
    }
  }
}
