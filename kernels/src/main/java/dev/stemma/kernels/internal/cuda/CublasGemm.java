package dev.stemma.kernels.internal.cuda;

import dev.stemma.tensor.ElementType;

/**
 * Matrix products by cuBLAS. It is column-major, so it sees each of our matrices transposed. Since
 * (A · B)ᵀ = Bᵀ · Aᵀ, handing it the operands in reverse order gives our C with nothing moved.
 */
record CublasGemm(Gpu gpu, Cublas cublas) implements CudaGemm {
  @Override
  public void multiply(Operand a, Operand b, Result c, int m, int n, int depth, boolean add) {
    boolean bf16 = a.type() == ElementType.BF16;
    Cublas.Call call =
        new Cublas.Call(
            b.transposed() ? Cublas.OP_T : Cublas.OP_N,
            a.transposed() ? Cublas.OP_T : Cublas.OP_N,
            /* m= */ n,
            /* n= */ m,
            depth,
            /* a= */ b.address(),
            bf16 ? Cublas.R_16BF : Cublas.R_32F,
            /* lda= */ b.pitch(),
            /* b= */ a.address(),
            /* ldb= */ a.pitch(),
            add,
            c.address(),
            c.type() == ElementType.BF16 ? Cublas.R_16BF : Cublas.R_32F,
            /* ldc= */ n,
            // Pedantic forbids TF32 and emulation, whatever the environment asks for.
            bf16 ? Cublas.COMPUTE_32F : Cublas.COMPUTE_32F_PEDANTIC);
    gpu.enter();
    gpu.queue().submit(() -> cublas.gemmEx(call));
  }

  @Override
  public void close() {
    gpu.enter();
    cublas.close();
  }
}
