package dev.stemma.tensor;

/** Which device to open, and how. Immutable. */
public final class DeviceOptions {
  /** The arithmetic of a GPU's matrix products. Weights and sums are always fp32. */
  public enum Precision {
    /** Operands are rounded to 16 bits and multiplied on tensor cores. */
    BF16,
    /** Operands are left as they are. */
    FP32,
/** Whole numbers, with a scale for each row. For inference. */
INT8,
    /** The fastest arithmetic that keeps the accuracy of the job at hand. */
    AUTO
  }

  private final String name;
  private final int threads;
  private final Precision precision;

  private DeviceOptions(String name, int threads, Precision precision) {
    this.name = name;
    this.threads = threads;
    this.precision = precision;
  }

  /** The fastest device that works, all cores, and bf16 on a GPU. */
  public static DeviceOptions defaults() {
    return new DeviceOptions("auto", Runtime.getRuntime().availableProcessors(), Precision.AUTO);
  }

  /** Chooses {@code auto}, {@code cpu}, {@code cuda} or the slow {@code reference}. */
  public DeviceOptions withName(String name) {
    return new DeviceOptions(name, threads, precision);
  }

  /** Sets how many threads compute on the CPU, the caller's included: from 1 to 1,024. */
  public DeviceOptions withThreads(int threads) {
    if (threads < 1 || threads > 1024) {
      throw new InvalidInputException("Threads must number from 1 to 1024, not " + threads + ".");
    }
    return new DeviceOptions(name, threads, precision);
  }

  /** Sets a GPU's arithmetic. The CPU's is always fp32. */
  public DeviceOptions withPrecision(Precision precision) {
    return new DeviceOptions(name, threads, precision);
  }

  /** The device asked for, which may be {@code auto}. */
  public String name() {
    return name;
  }

  /** How many threads compute on the CPU. */
  public int threads() {
    return threads;
  }

  /** The arithmetic asked of a GPU. */
  public Precision precision() {
    return precision;
  }
}
