package dev.stemma.spark.internal;

import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions;
import dev.stemma.tensor.InvalidInputException;
import java.io.Serializable;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.SparkContext;
import org.apache.spark.resource.ResourceInformation;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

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

  /** The number of the card that Spark has given a task, unless the user has named a device. */
  @Nullable String cardOf(Map<String, ResourceInformation> resources) {
    ResourceInformation gpu = resources.get("gpu");
    return gpu == null || !Set.of("auto", "cuda").contains(name)
        ? null
        : Stream.of(gpu.addresses())
            .filter(it -> it.matches("[0-9]{1,4}"))
            .findFirst()
            .orElse(null);
  }

  /** Where the task's card fails, {@code auto} takes the CPU, and never another task's card. */
  Device open(@Nullable String card) {
    if (card == null) {
      return Device.open(options());
    }
    try {
      return Device.open(options().withName("cuda:" + card));
    } catch (InvalidInputException e) {
      if (!name.equals("auto")) {
        throw e;
      }
      LoggerFactory.getLogger(DeviceChoice.class).warn("Using the CPU. {}", e.getMessage());
      return Device.open(options().withName("cpu"));
    }
  }

  private DeviceOptions options() {
    DeviceOptions options = DeviceOptions.defaults().withName(name).withPrecision(precision);
    return threads == null ? options : options.withThreads(threads);
  }
}
