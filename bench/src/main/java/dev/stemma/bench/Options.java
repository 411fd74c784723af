package dev.stemma.bench;

import dev.stemma.bench.report.BenchReport;
import dev.stemma.bench.report.Machine;
import dev.stemma.bench.suites.MeasurementOptions;
import dev.stemma.bench.suites.Settings;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions.Precision;
import dev.stemma.tensor.internal.files.Disk;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** The flags that every benchmark takes. */
final class Options {
  private static final String MINI = "sentence-transformers/all-MiniLM-L6-v2";

  @Option(names = "--device", description = "cpu (the default), cuda or reference.")
  String device = "cpu";

  @Option(
      names = "--precision",
      paramLabel = "NAME",
      description = "auto (the default), fp32, bf16, int16, int8 or int7.")
  Precision precision = Precision.AUTO;

  @Option(names = "--threads", paramLabel = "N", description = "Default: all cores.")
  int threads = Runtime.getRuntime().availableProcessors();

  @Option(names = "--encoder", paramLabel = "NAME|DIR", description = "Default: " + MINI + ".")
  String encoder = MINI;

  @Option(
      names = "--treebank",
      paramLabel = "FILE",
      description = "Default: en_ewt/en_ewt-ud-train.conllu in STEMMA_DATA.")
  Path treebank =
      Path.of(System.getenv().getOrDefault("STEMMA_DATA", "."), "en_ewt", "en_ewt-ud-train.conllu");

  @Option(
      names = "--batch-words",
      paramLabel = "N",
      converter = Positive.class,
      description = "Words in a training batch. Default: 500, and 2,000 on a GPU.")
  @Nullable Integer batchWords;

  @Option(
      names = "--rounds",
      paramLabel = "N",
      converter = Positive.class,
      description = "Rounds to take the median of. Default: 3.")
  @Nullable Integer rounds;

  @Option(
      names = "--round-millis",
      paramLabel = "N",
      converter = Positive.class,
      description = "The least time of a round. Default: 200.")
  @Nullable Integer roundMillis;

  @Option(
      names = "--warm-seconds",
      paramLabel = "N",
      converter = Positive.class,
      description = "The most time that the JIT compiler gets before the rounds. Default: 10.")
  @Nullable Integer warmSeconds;

  @Option(
      names = "--quick",
      description = "The least work that shows that it runs. The figures mean nothing.")
  boolean quick;

  @Option(names = "--out", paramLabel = "DIR", description = "Default: target/bench.")
  Path out = Path.of("target", "bench");

  Settings settings() {
    // There, both jobs take bf16, and so should their kernels when timed alone.
    boolean onGpuInAuto = device.startsWith("cuda") && precision == Precision.AUTO;
    int usual = device.startsWith("cuda") ? 2000 : 500;
    return new Settings(
        device,
        onGpuInAuto ? Precision.BF16 : precision,
        threads,
        encoder,
        treebank,
        choose(batchWords, usual, 30));
  }

  MeasurementOptions measurement() {
    return new MeasurementOptions(
        choose(rounds, 3, 1),
        Duration.ofMillis(choose(roundMillis, 200, 10)),
        Duration.ofSeconds(choose(warmSeconds, 10, 0)));
  }

  /** A flag's value, or else its default. */
  int choose(@Nullable Integer given, int usual, int whenQuick) {
    return given != null ? given : quick ? whenQuick : usual;
  }

  Machine machine() {
    try (Device opened = settings().open()) {
      return Machine.of(opened);
    }
  }

  /** Prints a report, and saves it. */
  void publish(String name, BenchReport report) {
    System.out.println(save(name, report).markdown());
  }

  /** Writes a report under a name that tells devices and precisions apart. */
  BenchReport save(String name, BenchReport report) {
    BenchReport noted =
        quick ? report.withNote("A quick run: these figures mean nothing.") : report;
    String suffix =
        Stream.of(
                device,
                System.getProperty("stemma.cpu", ""),
                precision == Precision.AUTO ? "" : precision.toString())
            .filter(part -> !part.isEmpty())
            .collect(Collectors.joining("-"));
    try {
      noted.write(out, name + "-" + suffix);
    } catch (IOException e) {
      throw Disk.cannotWrite(out, e);
    }
    return noted;
  }

  static final class Positive implements ITypeConverter<Integer> {
    @Override
    public Integer convert(String text) {
      if (!text.matches("[1-9][0-9]{0,8}")) {
        throw new TypeConversionException("'" + text + "' is not a positive whole number");
      }
      return Integer.valueOf(text);
    }
  }
}
