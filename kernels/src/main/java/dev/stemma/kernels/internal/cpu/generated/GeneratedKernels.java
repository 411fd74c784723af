package dev.stemma.kernels.internal.cpu.generated;

import dev.stemma.kernels.internal.cpu.Bf16Kernels;
import dev.stemma.kernels.internal.cpu.Int8Kernels;
import dev.stemma.kernels.internal.cpu.Kernels;
import dev.stemma.kernels.internal.cpu.Loops;
import dev.stemma.kernels.internal.cpu.MicroKernel;
import dev.stemma.kernels.internal.cpu.Packing;
import dev.stemma.kernels.internal.cpu.loop.KernelFailure;
import dev.stemma.tensor.DeviceOptions.Precision;
import dev.stemma.tensor.spi.MemoryPool;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.DoubleSupplier;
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

  // The sets that remain to be tried, or that the kernels were made for.
  private @Nullable Target bf16Set;
  private @Nullable Target int8Set;
  private @Nullable Bf16Kernels bf16;
  private boolean bf16Faster;
  private volatile @Nullable Int8Kernels int8;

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
    bf16Set = set;
    int8Set = set;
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
  public synchronized @Nullable Bf16Kernels bf16() {
    while (bf16 == null && bf16Set != null && bf16Set.multiplies(Precision.BF16)) {
      try {
        bf16 = new Bf16Kernels(bf16Set, new GeneratedMicroKernel(bf16Set, Precision.BF16));
        bf16Faster = bf16Set.isBf16Faster();
      } catch (KernelFailure e) {
        bf16Set = fallBack(bf16Set, e);
      }
    }
    return bf16;
  }

  @Override
  public synchronized boolean isBf16Faster() {
    return bf16() != null && bf16Faster;
  }

  @Override
  public @Nullable Int8Kernels int8() {
    return int8 != null ? int8 : generateInt8();
  }

  private synchronized @Nullable Int8Kernels generateInt8() {
    while (int8 == null
        && int8Set != null
        && int8Set.lanes() == set.lanes()
        && int8Set.multiplies(Precision.INT8)) {
      try {
        int8 = new Int8Kernels(int8Set, new GeneratedMicroKernel(int8Set, Precision.INT8));
      } catch (KernelFailure e) {
        int8Set = fallBack(int8Set, e);
      }
    }
    return int8;
  }

  /**
   * For benchmarks: a loop of nothing but the instruction that products in this precision use. Each
   * call returns the operations that it did.
   */
  public synchronized DoubleSupplier peak(Precision precision) {
    if (precision == Precision.BF16 && bf16() != null) {
      return Objects.requireNonNull(bf16Set).peak(precision);
    }
    if (precision == Precision.INT8 && int8() != null) {
      return Objects.requireNonNull(int8Set).peak(precision);
    }
    return set.peak(Precision.FP32);
  }

  private @Nullable Target fallBack(Target failed, KernelFailure failure) {
    warnings.accept("Not using " + failed + ": " + failure.getMessage() + ".");
    return failed.base();
  }
}
