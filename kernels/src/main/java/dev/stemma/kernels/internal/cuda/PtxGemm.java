package dev.stemma.kernels.internal.cuda;

import dev.stemma.tensor.ElementType;
import java.security.Provider;

/** Our own matrix products, which need nothing but the driver. */
record PtxGemm(Gpu gpu) implements CudaGemm {
  static final Provider PROVIDER = new Provider("Stemma's PTX", PtxGemm::new);

  @Override
  public void multiply(Operand a, Operand b, Result c, int m, int n, int depth, boolean add) {
    multiply(a, b, c, m, n, depth, add, 1);
  }

  /** So many products, whose matrices follow one another. */
  void multiply(Operand a, Operand b, Result c, int m, int n, int depth, boolean add, int count) {
    long aBytes = (long) (a.transposed() ? depth : m) * a.pitch() * a.type().bytes();
    long bBytes = (long) (b.transposed() ? n : depth) * b.pitch() * b.type().bytes();
    long cBytes = (long) m * n * c.type().bytes();
    if (a.type() == ElementType.BF16) {
      gpu.launch(Kernel.GEMM_BF16)
          .address(a.address())
          .ints(a.pitch())
          .flag(a.transposed())
          .address(b.address())
          .ints(b.pitch())
          .flag(b.transposed())
          .address(c.address())
          .ints(c.type().bytes(), m, n, depth)
          .flag(add)
          .address(aBytes)
          .address(bBytes)
          .address(cBytes)
          .run(squares(count, m, n, 128));
    } else {
      gpu.launch(Kernel.GEMM_FP32)
          .address(a.address())
          .ints(a.transposed() ? 1 : a.pitch(), a.transposed() ? a.pitch() : 1)
          .address(b.address())
          .ints(b.transposed() ? b.pitch() : 1, b.transposed() ? 1 : b.pitch())
          .address(c.address())
          .ints(m, n, depth)
          .flag(add)
          .address(aBytes)
          .address(bBytes)
          .address(cBytes)
          .run(squares(count, m, n, 64));
    }
  }

  private static Grid squares(int count, int m, int n, int side) {
    return Grid.ofBlocks(
        Math.toIntExact((long) count * Math.ceilDiv(m, side) * Math.ceilDiv(n, side)));
  }
}
