package dev.stemma.kernels.internal.cpu.portable;

import static dev.stemma.kernels.internal.cpu.portable.Vectors.FLOATS;

import dev.stemma.kernels.internal.cpu.ColumnSoftmax;
import dev.stemma.kernels.internal.cpu.Kernels;
import dev.stemma.kernels.internal.cpu.MicroKernel;
import dev.stemma.kernels.internal.cpu.Packing;
import dev.stemma.kernels.internal.cpu.VectorMath;
import dev.stemma.kernels.internal.cpu.VectorOps;
import dev.stemma.tensor.spi.MemoryPool;

/** The Vector API's kernels, which compute in fp32 only. */
public final class PortableKernels implements Kernels {
  @Override
  public String description() {
    return "the Vector API with " + FLOATS.vectorBitSize() + "-bit vectors";
  }

  @Override
  public int tileColumns() {
    return PortableMicroKernel.TILE_COLUMNS;
  }

  @Override
  public VectorOps ops() {
    return new PortableOps();
  }

  @Override
  public VectorMath math(MemoryPool pool) {
    return new PortableMath(pool);
  }

  @Override
  public ColumnSoftmax softmax(MemoryPool pool) {
    return new PortableSoftmax(new PortableMath(pool));
  }

  @Override
  public Packing packing(MemoryPool pool) {
    return new PortablePacking(pool);
  }

  @Override
  public MicroKernel microKernel(MemoryPool pool) {
    return new PortableMicroKernel(pool);
  }
}
