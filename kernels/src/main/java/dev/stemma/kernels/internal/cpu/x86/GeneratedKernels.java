package dev.stemma.kernels.internal.cpu.x86;

import dev.stemma.kernels.internal.cpu.Bf16Kernels;
import dev.stemma.kernels.internal.cpu.Int8Kernels;
import dev.stemma.kernels.internal.cpu.Kernels;
import dev.stemma.kernels.internal.cpu.Loops;
import dev.stemma.kernels.internal.cpu.MicroKernel;
import dev.stemma.kernels.internal.cpu.Packing;
import dev.stemma.kernels.internal.cpu.loop.KernelFailure;
import dev.stemma.kernels.internal.cpu.loop.LoopEmitter;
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
  private final InstructionSet set;
  private final boolean intel;
  private final Consumer<String> warnings;
  private final LoopEmitter emitter;
  private final Loops loops;
  private final Packing packing;
  private final MicroKernel microKernel;

  // The sets that remain to be tried, or that the kernels were made for.
  private @Nullable InstructionSet bf16Set;
  private @Nullable InstructionSet int8Set;
  private @Nullable Bf16Kernels bf16;
  private volatile @Nullable Int8Kernels int8;

  /**
   * @throws KernelFailure if a kernel of fp32 fails its trial
   */
  public GeneratedKernels(InstructionSet set, boolean intel, Consumer<String> warnings) {
    this.set = set;
    this.intel = intel;
    this.warnings = warnings;
    emitter = LoopGenerator.emitter(set.lanes);
    loops = new Loops(emitter);
    packing = new GeneratedPacking(emitter);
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
    return set.tileVectors() * set.lanes;
  }

  /** A Xeon's wide tile waits for memory in a deeper pass. */
  @Override
  public int deepestPass() {
    return intel && set.lanes == 16 ? 384 : 768;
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
    while (bf16 == null && bf16Set != null && bf16Set.hasBf16()) {
      try {
        bf16 = new Bf16Kernels(emitter, new GeneratedMicroKernel(bf16Set, Precision.BF16));
      } catch (KernelFailure e) {
        bf16Set = fallBack(bf16Set, e);
      }
    }
    return bf16;
  }

  /** Intel's vector instruction for bf16 does no more in a cycle than its multiply-add. */
  @Override
  public synchronized boolean isBf16Faster() {
    return bf16() != null && (!intel || bf16Set == InstructionSet.AMX);
  }

  @Override
  public @Nullable Int8Kernels int8() {
    return int8 != null ? int8 : generateInt8();
  }

  private synchronized @Nullable Int8Kernels generateInt8() {
    while (int8 == null && int8Set != null && int8Set.lanes == set.lanes) {
      try {
        int8 =
            new Int8Kernels(
                emitter,
                new GeneratedMicroKernel(int8Set, Precision.INT8),
                int8Set.digitBits(),
                OutlierSearch.code().load()::call);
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
      return PeakGenerator.peak(Objects.requireNonNull(bf16Set), precision);
    }
    if (precision == Precision.INT8 && int8() != null) {
      return PeakGenerator.peak(Objects.requireNonNull(int8Set), precision);
    }
    return PeakGenerator.peak(set, Precision.FP32);
  }

  private @Nullable InstructionSet fallBack(InstructionSet failed, KernelFailure failure) {
    warnings.accept("Not using " + failed + ": " + failure.getMessage() + ".");
    return failed.base();
  }
}
