package dev.stemma.bench.suites;

import dev.stemma.bench.limits.Limit;
import dev.stemma.kernels.internal.EventTimer;
import dev.stemma.tensor.DeviceOptions.Precision;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.DoubleSupplier;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.AuxCounters;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.IterationParams;

/** Times one case of a suite. {@link SuiteRunner} gives the parameters and reads the counters. */
@State(Scope.Thread)
@BenchmarkMode(Mode.Throughput)
@OutputTimeUnit(TimeUnit.SECONDS)
public class CaseBenchmark {
  /** A GPU's queue is filled with so many calls between two readings of its clock. */
  private static final int QUEUED_CALLS = 20;

  private static final Set<Measure> WARM_LIMITS = ConcurrentHashMap.newKeySet();

  @Param("GEMM")
  Suite suite;

  /** The case's place in the suite. */
  @Param("0")
  int index;

  @Param("cpu")
  String device;

  @Param("AUTO")
  String precision;

  @Param("1")
  int threads;

  @Param("")
  String encoder;

  @Param("")
  String treebank;

  @Param("500")
  int batchWords;

  @Param("5000")
  long warmUpMillis;

  private Fixture fixture;
  private DoubleSupplier call;
  private Limit limit;
  private @Nullable EventTimer clock;

  /** What a round did. JMH clears the fields before it and reads them after it. */
  @State(Scope.Thread)
  @AuxCounters(AuxCounters.Type.EVENTS)
  public static class Round {
    public double amount;
    public long invocations;
    public double deviceMillis;
    public double limit;

    @TearDown(Level.Iteration)
    public void measureLimit(CaseBenchmark benchmark, IterationParams round) {
      long nanos = round.getTime().convertTo(TimeUnit.NANOSECONDS);
      limit = benchmark.limit.measure(Duration.ofNanos(nanos / 2));
    }
  }

  @Setup
  public void open() {
    Settings settings =
        new Settings(
            device, Precision.valueOf(precision), threads, encoder, Path.of(treebank), batchWords);
    Case chosen = suite.cases(settings).get(index);
    fixture = new Fixture(settings);
    call = chosen.setUp().apply(fixture);
    fixture.callAndCheck(chosen, call);
    limit = fixture.limit(chosen.measure());
    // Words a second include the host's work; a kernel's rate does not.
    clock = chosen.measure() != Measure.WORDS && fixture.device instanceof EventTimer t ? t : null;
    MeasurementOptions measurement =
        new MeasurementOptions(0, Duration.ZERO, Duration.ofMillis(warmUpMillis));
    if (WARM_LIMITS.add(chosen.measure())) {
      measurement.warmLimit(limit);
    }
    measurement.warm(() -> run(new Round()));
  }

  @Benchmark
  public void run(Round round) {
    round.invocations++;
    if (clock == null) {
      round.amount += call.getAsDouble();
      return;
    }
    round.deviceMillis +=
        clock.elapsedMillis(
            () -> {
              for (int i = 0; i < QUEUED_CALLS; i++) {
                round.amount += call.getAsDouble();
              }
            });
  }

  @TearDown
  public void close() {
    fixture.close();
  }
}
