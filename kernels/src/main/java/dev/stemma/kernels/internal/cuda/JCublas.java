package dev.stemma.kernels.internal.cuda;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import jcuda.Pointer;
import jcuda.driver.CUstream;
import jcuda.jcublas.JCublas2;
import jcuda.jcublas.cublasHandle;
import jcuda.runtime.cudaStream_t;

/** cuBLAS 12 through JCublas2, which is linked to that version alone. */
final class JCublas implements Cublas {
  private final cublasHandle handle = new cublasHandle();
  // Off the heap: JCuda would hold up the garbage collector to pass an array.
  private final Pointer zero = scalar(0);
  private final Pointer one = scalar(1);

  JCublas(CUstream stream) {
    JCudaLoader.load(JCublas2.class);
    Cublas.check("cublasCreate", JCublas2.cublasCreate(handle));
    try {
      Cublas.check("cublasSetStream", JCublas2.cublasSetStream(handle, new cudaStream_t(stream)));
      Cublas.check(
          "cublasSetMathMode",
          JCublas2.cublasSetMathMode(handle, DISALLOW_REDUCED_PRECISION_REDUCTION));
    } catch (CudaException e) {
      close();
      throw e;
    }
  }

  @Override
  public void gemmEx(Call call) {
    // The method without _new takes the compute type of CUDA 10, and refuses ours.
    int status =
        JCublas2.cublasGemmEx_new(
            handle,
            call.transa(),
            call.transb(),
            call.m(),
            call.n(),
            call.k(),
            one,
            new RawPointer(call.a()),
            call.type(),
            call.lda(),
            new RawPointer(call.b()),
            call.type(),
            call.ldb(),
            call.adds() ? one : zero,
            new RawPointer(call.c()),
            call.cType(),
            call.ldc(),
            call.computeType(),
            GEMM_DEFAULT);
    Cublas.check("cublasGemmEx", status);
  }

  @Override
  public void close() {
    Cublas.check("cublasDestroy", JCublas2.cublasDestroy(handle));
  }

  private static Pointer scalar(float value) {
    return Pointer.to(
        ByteBuffer.allocateDirect(Float.BYTES).order(ByteOrder.nativeOrder()).putFloat(0, value));
  }
}
