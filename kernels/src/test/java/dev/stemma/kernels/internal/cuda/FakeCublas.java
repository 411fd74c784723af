package dev.stemma.kernels.internal.cuda;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandles;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A cuBLAS library as its manual describes it, called through real native stubs. It is written from
 * cublas_api.h, with that header's numbers and none of the device's.
 */
final class FakeCublas implements SymbolLookup {
  static final long STREAM = 0x5712EA;

  private static final long HANDLE = 0xC0B1A5;
  private static final int SUCCESS = 0;
  private static final int NOT_INITIALIZED = 1;
  private static final int INVALID_VALUE = 7;
  private static final int NOT_SUPPORTED = 15;
  private static final int CUDA_R_32F = 0;
  private static final int CUDA_R_16BF = 14;

  /** The status with which a function of this name fails. */
  final Map<String, Integer> failures = new HashMap<>();

  /** It multiplies fp32 as TF32, as an environment can ask, unless it heeds a pedantic call. */
  boolean heedsPedantic = true;

  boolean alive;
  int mathMode;

  private final EmulatedDriver driver;
  private long stream;

  FakeCublas(EmulatedDriver driver) {
    this.driver = driver;
  }

  CudaGemm.Provider provider() {
    return new CudaGemm.Provider(
        "fake cuBLAS", gpu -> new CublasGemm(gpu, new ForeignCublas(this, STREAM)));
  }

  @Override
  public Optional<MemorySegment> find(String name) {
    return Stream.of(FakeCublas.class.getDeclaredMethods())
        .filter(method -> method.getName().equals(name))
        .findFirst()
        .map(this::stub);
  }

  int cublasCreate_v2(MemorySegment handle) {
    handle.reinterpret(8).set(JAVA_LONG, 0, HANDLE);
    alive = !failures.containsKey("cublasCreate");
    return failures.getOrDefault("cublasCreate", SUCCESS);
  }

  int cublasSetStream_v2(MemorySegment handle, MemorySegment streamId) {
    stream = streamId.address();
    return isValid(handle) ? failures.getOrDefault("cublasSetStream", SUCCESS) : NOT_INITIALIZED;
  }

  int cublasSetMathMode(MemorySegment handle, int mode) {
    mathMode = mode;
    return isValid(handle) ? SUCCESS : NOT_INITIALIZED;
  }

  int cublasDestroy_v2(MemorySegment handle) {
    int status = isValid(handle) ? SUCCESS : NOT_INITIALIZED;
    alive = false;
    return status;
  }

  /** C = alpha · op(A) · op(B) + beta · C, column-major. With beta 0, C need not be valid. */
  int cublasGemmEx(
      MemorySegment handle,
      int transa,
      int transb,
      int m,
      int n,
      int k,
      MemorySegment alpha,
      MemorySegment a,
      int aType,
      int lda,
      MemorySegment b,
      int bType,
      int ldb,
      MemorySegment beta,
      MemorySegment c,
      int cType,
      int ldc,
      int computeType,
      int algo) {
    if (!isValid(handle) || stream != STREAM) {
      return NOT_INITIALIZED;
    }
    if ((transa | transb) >>> 1 != 0
        || lda < (transa == 0 ? m : k)
        || ldb < (transb == 0 ? k : n)
        || ldc < m) {
      return INVALID_VALUE;
    }
    if (aType != bType
        || (aType != CUDA_R_32F && aType != CUDA_R_16BF)
        || (cType != CUDA_R_32F && cType != aType)
        || (computeType != 68 && computeType != 69)
        || algo != -1) {
      return NOT_SUPPORTED;
    }
    if (failures.containsKey("cublasGemmEx")) {
      return failures.get("cublasGemmEx");
    }
    float scale = alpha.reinterpret(4).get(JAVA_FLOAT, 0);
    float keep = beta.reinterpret(4).get(JAVA_FLOAT, 0);
    int bits = heedsPedantic && computeType == 69 ? -1 : -1 << 13;
    Matrix left = new Matrix(a.address(), aType, lda, transa == 1, bits);
    Matrix right = new Matrix(b.address(), bType, ldb, transb == 1, bits);
    Matrix out = new Matrix(c.address(), cType, ldc, false, -1);
    driver.enqueue(
        "cublasGemmEx",
        () -> {
          for (int i = 0; i < m; i++) {
            for (int j = 0; j < n; j++) {
              float sum = 0;
              for (int l = 0; l < k; l++) {
                sum += element(left, i, l) * element(right, l, j);
              }
              sum = scale * sum + (keep == 0 ? 0 : keep * element(out, i, j));
              set(out, i + (long) j * ldc, sum);
            }
          }
        });
    return SUCCESS;
  }

  private record Matrix(long address, int type, int leading, boolean transposed, int bits) {}

  private float element(Matrix x, long row, long column) {
    long index = x.transposed ? column + row * x.leading : row + column * x.leading;
    if (x.type == CUDA_R_32F) {
      return Float.intBitsToFloat(driver.memory.get(x.address + 4 * index) & x.bits);
    }
    int pair = driver.memory.get(x.address + 4 * (index / 2));
    return Float.intBitsToFloat(index % 2 == 0 ? pair << 16 : pair & 0xffff0000);
  }

  /** Elements come in order, so the low half of a word is written before its high half. */
  private void set(Matrix c, long index, float value) {
    int bits = Float.floatToIntBits(value);
    if (c.type == CUDA_R_32F) {
      driver.memory.set(c.address + 4 * index, bits);
      return;
    }
    int half = (bits + 0x7fff + (bits >>> 16 & 1)) >>> 16;
    long word = c.address + 4 * (index / 2);
    driver.memory.set(word, index % 2 == 0 ? half : driver.memory.get(word) | half << 16);
  }

  private boolean isValid(MemorySegment handle) {
    return alive && handle.address() == HANDLE;
  }

  private MemorySegment stub(java.lang.reflect.Method method) {
    MemoryLayout[] parameters =
        Stream.of(method.getParameterTypes())
            .map(type -> type == int.class ? JAVA_INT : ADDRESS)
            .toArray(MemoryLayout[]::new);
    try {
      return Linker.nativeLinker()
          .upcallStub(
              MethodHandles.lookup().unreflect(method).bindTo(this),
              FunctionDescriptor.of(JAVA_INT, parameters),
              Arena.global());
    } catch (IllegalAccessException e) {
      throw new LinkageError(method.getName(), e);
    }
  }
}
