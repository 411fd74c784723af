package dev.stemma.bench.counts;

import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * What the CUDA device asked of its driver.
 *
 * @param kernels by name, with all matrix products as {@link #PRODUCTS}
 * @param drains waits that left the card with no work queued
 */
public record DriverCounts(
    Map<String, Work> kernels, long uploads, long uploadBytes, long downloadBytes, long drains) {
  public static final String PRODUCTS = "matrix products";

  private static final Set<String> OPTIMIZER = Set.of("add_squares", "adam_w");

  // As measured on an H100 SXM: bf16 products by cuBLAS, and a copy.
  private static final double FLOPS_PER_MILLI = 798e9;
  private static final double BYTES_PER_MILLI = 3e9;

  /**
   * Some launches.
   *
   * @param bytes those of their operands, each read or written once
   * @param flops counted for matrix products alone
   * @param millis the least time that an H100's arithmetic and memory allow
   */
  public record Work(long launches, long bytes, long flops, double millis) {
    static final Work NONE = new Work(0, 0, 0, 0);

    static Work ofLaunch(long bytes, long flops) {
      return new Work(
          1,
          bytes,
          flops,
          Math.max((double) bytes / BYTES_PER_MILLI, (double) flops / FLOPS_PER_MILLI));
    }

    Work plus(Work other) {
      return new Work(
          launches + other.launches,
          bytes + other.bytes,
          flops + other.flops,
          millis + other.millis);
    }
  }

  public Work total() {
    return sum(_ -> true);
  }

  /** All but the matrix products and the optimiser. */
  public Work others() {
    return sum(name -> !name.equals(PRODUCTS) && !OPTIMIZER.contains(name));
  }

  private Work sum(Predicate<String> names) {
    return kernels.entrySet().stream()
        .filter(kernel -> names.test(kernel.getKey()))
        .map(Map.Entry::getValue)
        .reduce(Work.NONE, Work::plus);
  }
}
