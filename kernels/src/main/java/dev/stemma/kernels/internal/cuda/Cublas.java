package dev.stemma.kernels.internal.cuda;

/** A cuBLAS handle that works on the device's stream. */
public interface Cublas extends AutoCloseable {
  // From cublas_api.h and library_types.h.
  int OP_N = 0;
  int OP_T = 1;
  int R_32F = 0;
  int R_16BF = 14;
  int COMPUTE_32F = 68;
  int COMPUTE_32F_PEDANTIC = 69;
  int GEMM_DEFAULT = -1;

  /** Without this math mode, the parts of a split product may be summed in the result's bf16. */
  int DISALLOW_REDUCED_PRECISION_REDUCTION = 16;

  /**
   * The arguments of {@code cublasGemmEx} that vary, in its order. It makes C [m, n] = op(A) ·
   * op(B) + beta · C, where all are column-major.
   *
   * @param type of A's and B's elements
   * @param adds whether beta is 1 rather than 0
   */
  record Call(
      int transa,
      int transb,
      int m,
      int n,
      int k,
      long a,
      int type,
      int lda,
      long b,
      int ldb,
      boolean adds,
      long c,
      int cType,
      int ldc,
      int computeType) {}

  void gemmEx(Call call);

  @Override
  void close();

  static void check(String call, int status) {
    if (status != 0) {
      throw new CudaException(
          call,
          switch (status) {
            case 1 -> "CUBLAS_STATUS_NOT_INITIALIZED";
            case 3 -> CudaException.CUBLAS_OUT_OF_MEMORY;
            case 7 -> "CUBLAS_STATUS_INVALID_VALUE";
            case 8 -> "CUBLAS_STATUS_ARCH_MISMATCH";
            case 11 -> "CUBLAS_STATUS_MAPPING_ERROR";
            case 13 -> "CUBLAS_STATUS_EXECUTION_FAILED";
            case 14 -> "CUBLAS_STATUS_INTERNAL_ERROR";
            case 15 -> "CUBLAS_STATUS_NOT_SUPPORTED";
            default -> "cuBLAS status " + status;
          });
    }
  }
}
