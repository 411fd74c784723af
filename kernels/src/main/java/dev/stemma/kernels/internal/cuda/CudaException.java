package dev.stemma.kernels.internal.cuda;

import dev.stemma.tensor.OutOfDeviceMemoryException;

/** A status other than success, from the driver or from cuBLAS. */
final class CudaException extends RuntimeException {
  static final String OUT_OF_MEMORY = "CUDA_ERROR_OUT_OF_MEMORY";
  static final String NO_DEVICE = "CUDA_ERROR_NO_DEVICE";
  static final String INVALID_DEVICE = "CUDA_ERROR_INVALID_DEVICE";
  static final String CUBLAS_OUT_OF_MEMORY = "CUBLAS_STATUS_ALLOC_FAILED";

  private static final long serialVersionUID = 1L;

  private final String status;

  CudaException(String call, String status) {
    super(call + " failed with " + status);
    this.status = status;
  }

  boolean is(String name) {
    return status.equals(name);
  }

  /** What a caller should see. Running out of memory is the one failure that it can mend. */
  RuntimeException forCaller() {
    return is(OUT_OF_MEMORY) || is(CUBLAS_OUT_OF_MEMORY)
        ? new OutOfDeviceMemoryException("The GPU's memory is full: " + getMessage() + ".")
        : this;
  }
}
