package dev.stemma.tensor;

import dev.stemma.tensor.internal.Launcher;
import java.util.Locale;

/** Which device to open, and how. Immutable. */
public final class DeviceOptions {
  /** The arithmetic of matrix products. Results, and the weights of a training, are always fp32. */
  public enum Precision {
    /** Operands are rounded to 16 bits. A processor that cannot multiply them uses fp32. */
    BF16,
    /** Operands are left as they are. */
    FP32,
    /**
     * In inference on the CPU, weights and activations are rounded to 8 bits, with a scale for each
     * row. A GPU uses bf16.
     */
    INT8,
    /**
     * The fastest that keeps the job's accuracy: 16 bits in training, and in parsing the int8 or
     * int7 that the model was found to bear. All else is computed in fp32.
     */
    AUTO,
    /**
     * On x86-64, operands are rounded to integers of 16 bits, with a scale for each row and column.
     * Arm uses fp32, and a GPU bf16.
     */
    INT16,
    /**
     * As {@link #INT8}, with one bit less. That is faster on Zen 4 and 5 and on x86-64 without
     * VNNI, and gains nothing elsewhere.
     */
    INT7;

    /** Whether it is too coarse to train in. */
    public boolean isForInference() {
      return this == INT8 || this == INT7;
    }

    /** The name in lower case. */
    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  private final String name;
  private final int threads;
  private final Precision precision;

  private DeviceOptions(String name, int threads, Precision precision) {
    this.name = name;
    this.threads = threads;
    this.precision = precision;
  }

  /**
   * The fastest device that works, all cores, and {@link Precision#AUTO}. Under {@code mpirun} or
   * {@code srun}, the ranks of a machine share its cores.
   */
  public static DeviceOptions defaults() {
    int cores = Runtime.getRuntime().availableProcessors();
    return new DeviceOptions("auto", Launcher.shareOf(cores), Precision.AUTO);
  }

  /**
   * Chooses {@code auto}, {@code cpu}, {@code cuda} or the slow {@code reference}. Of several
   * cards, {@code cuda:1} is the second.
   */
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

  /** Sets the arithmetic of matrix products. */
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

  /** The arithmetic asked for. */
  public Precision precision() {
    return precision;
  }
}
