package dev.stemma.spark.internal;

import dev.stemma.tensor.DeviceOptions;
import java.io.Serializable;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/**
 * {@link DeviceOptions} that can be sent to an executor.
 *
 * @param threads if absent, all the cores of the executor's machine
 */
public record DeviceChoice(
    String name, @Nullable Integer threads, DeviceOptions.Precision precision)
    implements Serializable {
  public static DeviceChoice of(DeviceOptions options) {
    return new DeviceChoice(options.name(), options.threads(), options.precision());
  }

  public static DeviceChoice defaults(SparkSession spark) {
    DeviceOptions defaults = DeviceOptions.defaults();
    return new DeviceChoice(defaults.name(), executorCores(spark), defaults.precision());
  }

  /** Unless told otherwise, a standalone executor takes all cores, and any other takes one. */
  public static @Nullable Integer executorCores(SparkSession spark) {
    SparkContext context = spark.sparkContext();
    if (context.isLocal()) {
      return Math.min(context.defaultParallelism(), Runtime.getRuntime().availableProcessors());
    }
    if (context.master().startsWith("spark://")
        && !context.getConf().contains("spark.executor.cores")) {
      return null;
    }
    return context.getConf().getInt("spark.executor.cores", 1);
  }

  public DeviceOptions options() {
    DeviceOptions options = DeviceOptions.defaults().withName(name).withPrecision(precision);
    return threads == null ? options : options.withThreads(threads);
  }
}
