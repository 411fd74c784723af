package dev.stemma.kernels.internal.cuda;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;

/** cuBLAS 13, which JCublas2 cannot load, through {@code java.lang.foreign}. */
final class ForeignCublas implements Cublas {
  private final MethodHandle gemmEx;
  private final MethodHandle destroy;
  private final MemorySegment handle;
  private final MemorySegment zero = Arena.ofAuto().allocateFrom(JAVA_FLOAT, 0f);
  private final MemorySegment one = Arena.ofAuto().allocateFrom(JAVA_FLOAT, 1f);

  ForeignCublas(SymbolLookup library, long stream) {
    gemmEx =
        bind(
            library,
            "cublasGemmEx",
            ADDRESS, // handle
            JAVA_INT, // transa
            JAVA_INT, // transb
            JAVA_INT, // m
            JAVA_INT, // n
            JAVA_INT, // k
            ADDRESS, // alpha
            ADDRESS, // A
            JAVA_INT, // Atype
            JAVA_INT, // lda
            ADDRESS, // B
            JAVA_INT, // Btype
            JAVA_INT, // ldb
            ADDRESS, // beta
            ADDRESS, // C
            JAVA_INT, // Ctype
            JAVA_INT, // ldc
            JAVA_INT, // computeType
            JAVA_INT); // algo
    // cublas_v2.h turns these three names into the ones that the library exports.
    destroy = bind(library, "cublasDestroy_v2", ADDRESS);
    MethodHandle create = bind(library, "cublasCreate_v2", ADDRESS);
    MethodHandle setStream = bind(library, "cublasSetStream_v2", ADDRESS, ADDRESS);
    MethodHandle setMathMode = bind(library, "cublasSetMathMode", ADDRESS, JAVA_INT);

    MemorySegment created = Arena.ofAuto().allocate(ADDRESS);
    Cublas.check("cublasCreate", call(create, created));
    handle = created.get(ADDRESS, 0);
    try {
      Cublas.check("cublasSetStream", call(setStream, handle, MemorySegment.ofAddress(stream)));
      Cublas.check(
          "cublasSetMathMode", call(setMathMode, handle, DISALLOW_REDUCED_PRECISION_REDUCTION));
    } catch (CudaException e) {
      close();
      throw e;
    }
  }

  @Override
  public void gemmEx(Call call) {
    MemorySegment beta = call.adds() ? one : zero;
    int status;
    try {
      status =
          (int)
              gemmEx.invokeExact(
                  handle,
                  call.transa(),
                  call.transb(),
                  call.m(),
                  call.n(),
                  call.k(),
                  one,
                  MemorySegment.ofAddress(call.a()),
                  call.type(),
                  call.lda(),
                  MemorySegment.ofAddress(call.b()),
                  call.type(),
                  call.ldb(),
                  beta,
                  MemorySegment.ofAddress(call.c()),
                  call.cType(),
                  call.ldc(),
                  call.computeType(),
                  GEMM_DEFAULT);
    } catch (Throwable e) {
      throw new IllegalStateException("Could not call cublasGemmEx", e);
    }
    Cublas.check("cublasGemmEx", status);
  }

  @Override
  public void close() {
    Cublas.check("cublasDestroy", call(destroy, handle));
  }

  private static MethodHandle bind(SymbolLookup library, String name, MemoryLayout... parameters) {
    MemorySegment function =
        library.find(name).orElseThrow(() -> new UnsatisfiedLinkError("it lacks " + name));
    return Linker.nativeLinker()
        .downcallHandle(function, FunctionDescriptor.of(JAVA_INT, parameters));
  }

  private static int call(MethodHandle function, Object... arguments) {
    try {
      return (int) function.invokeWithArguments(arguments);
    } catch (Throwable e) {
      throw new IllegalStateException("Could not call cuBLAS", e);
    }
  }
}
