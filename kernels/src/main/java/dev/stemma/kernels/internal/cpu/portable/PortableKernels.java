package dev.stemma.kernels.internal.cpu.portable;

import static dev.stemma.kernels.internal.cpu.portable.Vectors.FLOATS;

import dev.stemma.kernels.internal.cpu.Kernels;
import dev.stemma.kernels.internal.cpu.Loops;
import dev.stemma.kernels.internal.cpu.MicroKernel;
import dev.stemma.kernels.internal.cpu.Packing;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.spi.MemoryPool;
import org.slf4j.LoggerFactory;

/** The Vector API's kernels, which compute in fp32 only. */
public final class PortableKernels implements Kernels {
  private final Loops loops =
      new Loops(new PortableEmitter(), LoggerFactory.getLogger(Device.class)::warn);

  @Override
  public String description() {
    return "the Vector API with " + FLOATS.vectorBitSize() + "-bit vectors";
  }

  @Override
  public int tileColumns() {
    return PortableMicroKernel.TILE_COLUMNS;
  }

  @Override
  public Loops loops() {
    return loops;
  }

  @Override
  public Packing packing(MemoryPool pool) {
    return new PortablePacking(loops.ops, pool);
  }

  @Override
  public MicroKernel microKernel(MemoryPool pool) {
    return new PortableMicroKernel(loops.ops, pool);
  }
}
