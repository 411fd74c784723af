package dev.stemma.kernels.internal.cpu.generated;

import dev.stemma.kernels.internal.cpu.Int8Kernels;
import dev.stemma.kernels.internal.cpu.Kernels;
import dev.stemma.kernels.internal.cpu.Loops;
import dev.stemma.kernels.internal.cpu.MicroKernel;
import dev.stemma.kernels.internal.cpu.Packing;
import dev.stemma.kernels.internal.cpu.PairKernels;
import dev.stemma.kernels.internal.cpu.loop.KernelFailure;
import dev.stemma.tensor.DeviceOptions.Precision;
import dev.stemma.tensor.spi.MemoryPool;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.DoubleSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The kernels of one instruction set, which all threads and devices share. Each is tried as it is
 * generated. Those of low precision wait until they are asked for.
 */
public final class GeneratedKernels implements Kernels {
  private final Target set;
  private final int deepestPass;
  private final Consumer<String> warnings;
  private final Loops loops;
  private final Packing packing;
  private final MicroKernel microKernel;

  /** Some kernels, and the set that they were made for. */
  private record Made<T>(Target set, T kernels) {}

  private interface Maker<T> {
    T make(Target target, Precision precision, MicroKernel tiles);
  }

  private final Supplier<Optional<Made<PairKernels>>> bf16;
  private final Supplier<Optional<Made<PairKernels>>> int16;
  private final Supplier<Optional<Made<Int8Kernels>>> int8;
  private final Supplier<Optional<Made<Int8Kernels>>> int7;

  /**
   * @throws KernelFailure if a kernel of fp32 fails its trial
   */
  public GeneratedKernels(Target set, Consumer<String> warnings) {
    this.set = set;
    deepestPass = set.deepestPass();
    this.warnings = warnings;
    loops = new Loops(set, warnings);
    packing = new GeneratedPacking(set);
    microKernel = new GeneratedMicroKernel(set, Precision.FP32);
    bf16 = later(Precision.BF16, PairKernels::new);
    int16 = later(Precision.INT16, PairKernels::new);
    int8 = later(Precision.INT8, Int8Kernels::new);
    int7 = later(Precision.INT7, Int8Kernels::new);
  }

  @Override
  public String description() {
    return set + " code";
  }

  @Override
  public int tileColumns() {
    return set.tileVectors() * set.lanes();
  }

  @Override
  public int deepestPass() {
    return deepestPass;
  }

  @Override
  public Loops loops() {
    return loops;
  }

  @Override
  public Packing packing(MemoryPool pool) {
    return packing;
  }

  @Override
  public MicroKernel microKernel(MemoryPool pool) {
    return microKernel;
  }

  @Override
  public @Nullable PairKernels pairs(Precision precision) {
    return (precision == Precision.BF16 ? bf16 : int16).get().map(Made::kernels).orElse(null);
  }

  @Override
  public @Nullable Int8Kernels bytes(Precision precision) {
    return (precision == Precision.INT8 ? int8 : int7).get().map(Made::kernels).orElse(null);
  }

  @Override
  public boolean gainsByInt7() {
    return set.tilesFor(Precision.INT7) == Precision.INT7;
  }

  @Override
  public Precision fastest() {
    return set.usesWinograd(Precision.INT16) && int16.get().isPresent()
        ? Precision.INT16
        : fastestShallow();
  }

  @Override
  public Precision fastestShallow() {
    if (bf16.get().filter(made -> made.set.gainsBy(Precision.BF16)).isPresent()) {
      return Precision.BF16;
    }
    return set.gainsBy(Precision.INT16) && int16.get().isPresent()
        ? Precision.INT16
        : Precision.FP32;
  }

  /**
   * For benchmarks: a loop of nothing but the instruction that products in this precision use. Each
   * call returns the operations that it did.
   */
  public DoubleSupplier peak(Precision precision) {
    Optional<? extends Made<?>> made =
        switch (precision) {
          case BF16 -> bf16.get();
          case INT16 -> int16.get();
          case INT8 -> int8.get();
          case INT7 -> int7.get();
          case FP32, AUTO -> Optional.empty();
        };
    return made.map(m -> m.set().peak(m.set().tilesFor(precision)))
        .orElseGet(() -> set.peak(Precision.FP32));
  }

  /** Makes a precision's kernels at the first call, for the best set whose trials pass. */
  private <T> Supplier<Optional<Made<T>>> later(Precision precision, Maker<T> maker) {
    var once = new ConcurrentHashMap<Precision, Optional<Made<T>>>();
    return () -> once.computeIfAbsent(precision, _ -> make(precision, maker));
  }

  private <T> Optional<Made<T>> make(Precision precision, Maker<T> maker) {
    for (Target target = set;
        target != null && target.lanes() == set.lanes() && target.multiplies(precision);
        target = target.base()) {
      try {
        return Optional.of(
            new Made<>(
                target,
                maker.make(target, precision, new GeneratedMicroKernel(target, precision))));
      } catch (KernelFailure e) {
        warnings.accept("Not using " + target + ": " + e.getMessage() + ".");
      }
    }
    return Optional.empty();
  }
}
