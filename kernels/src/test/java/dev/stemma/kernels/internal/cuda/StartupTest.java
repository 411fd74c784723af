package dev.stemma.kernels.internal.cuda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stemma.tensor.DeviceOptions;
import dev.stemma.tensor.DeviceOptions.Precision;
import dev.stemma.tensor.ElementType;
import dev.stemma.tensor.internal.Devices;
import dev.stemma.tensor.spi.Backend;
import dev.stemma.tensor.spi.DeviceProvider;
import dev.stemma.tensor.spi.DeviceProvider.Unavailable;
import dev.stemma.tensor.spi.Unary;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each way in which the device can fail to open gets one line, and leaves nothing behind. */
class StartupTest {
  private static final CudaGemm.Provider ABSENT =
      new CudaGemm.Provider(
          "absent",
          _ -> {
            throw new Unavailable("no file");
          });

  private static final CudaGemm.Provider UNLINKED =
      new CudaGemm.Provider(
          "unlinked", gpu -> new CublasGemm(gpu, new ForeignCublas(_ -> Optional.empty(), 0)));

  /** Always overwrites, where it is asked to add. */
  private static final CudaGemm.Provider WRONG =
      new CudaGemm.Provider(
          "wrong",
          gpu ->
              (a, b, c, m, n, depth, _) -> new PtxGemm(gpu).multiply(a, b, c, m, n, depth, false));

  private final EmulatedDriver driver = new EmulatedDriver();

  @Test
  void autoTriesCudaFirst() {
    assertThat(Devices.providers().getFirst()).isInstanceOf(CudaProvider.class);
  }

  @Test
  void anotherPlatform() {
    refused(() -> CudaProvider.requirePlatform("Linux", "aarch64"), "not Linux on aarch64");
    refused(() -> CudaProvider.requirePlatform("Mac OS X", "amd64"), "needs Linux on x86-64");
  }

  @Test
  void noDriver(@TempDir Path present) {
    List<Path> absent = List.of(present.resolve("nvidiactl"));

    refused(() -> CudaProvider.requireDriver(absent, "libc.so.6"), "no NVIDIA driver");
    refused(() -> CudaProvider.requireDriver(List.of(present), "libnone.so.1"), "libnone.so.1");
  }

  /** A library user need not have JCuda, so the provider must load and answer without it. */
  @Test
  void noJCuda() throws Exception {
    URL[] withoutJCuda =
        Stream.of(CudaProvider.class, DeviceProvider.class)
            .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
            .toArray(URL[]::new);
    try (URLClassLoader loader = new URLClassLoader(withoutJCuda, null)) {
      Class<?> provider = loader.loadClass(CudaProvider.class.getName());
      Class<?> options = loader.loadClass(DeviceOptions.class.getName());
      Object defaults = options.getMethod("defaults").invoke(null);
      Object instance = provider.getConstructor().newInstance();

      assertThatThrownBy(() -> provider.getMethod("open", options).invoke(instance, defaults))
          .cause()
          .satisfies(
              e -> assertThat(e.getClass().getName()).isEqualTo(Unavailable.class.getName()));
      refused(() -> CudaProvider.requireJCuda(loader), "org.jcuda:jcuda");
    }
  }

  @Test
  void noCard() {
    driver.failures.put("findCard", "CUDA_ERROR_NO_DEVICE");

    refused(() -> open(PtxGemm.PROVIDER), "shows no card");
  }

  @Test
  void anOldCard() {
    driver.card = new Driver.Card("Tesla P100", 6, 0);

    refused(() -> open(PtxGemm.PROVIDER), "Tesla P100 (sm_60) is too old");
  }

  @ParameterizedTest
  @EnumSource(names = {"AUTO", "BF16"})
  void aCardBeforeAmpereComputesInFp32(Precision asked) throws Unavailable {
    driver.card = new Driver.Card("Tesla T4", 7, 5);
    try (Backend device =
        new Startup(driver, asked, EmulatedCuda::module, List.of(PtxGemm.PROVIDER)).open()) {
      assertThat(device.description()).startsWith("Tesla T4 (sm_75), fp32, matrix");
      assertThat(device.withArithmetic(asked).activationType()).isEqualTo(ElementType.F32);
    }
  }

  @Test
  void aCardByItsNumber() {
    assertThat(CudaProvider.cardNumber("auto", 3, 4)).isEqualTo(3);
    assertThat(CudaProvider.cardNumber("auto", 3, 1)).as("a rank that sees only its own").isZero();
    assertThat(
            Stream.of("auto", "cuda", "cuda:0", "cuda:3")
                .map(name -> CudaProvider.cardNumber(name, 0, 4)))
        .containsExactly(0, 0, 0, 3);
    driver.failures.put("findCard", "CUDA_ERROR_INVALID_DEVICE");

    refused(() -> open(PtxGemm.PROVIDER), "no card of that number");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "findCard",
        "open",
        "makeCurrent",
        "loadModule",
        "entry",
        "allocatePinned",
        "createEvent",
        "freeBytes",
        "allocate",
        "copyToDevice",
        "launch",
        "copyToHost"
      })
  void anyCallThatFails(String call) {
    driver.failures.put(call, "CUDA_ERROR_UNKNOWN");

    refused(() -> open(PtxGemm.PROVIDER), call + " failed with CUDA_ERROR_UNKNOWN");
  }

  @Test
  void aCardThatOthersHaveFilled() {
    driver.capacity = Gpu.HEADROOM;

    refused(() -> open(PtxGemm.PROVIDER), "no room");
  }

  @Test
  void noWorkingProduct() {
    refused(
        () -> open(ABSENT, WRONG),
        "no matrix product works on Interpreter (sm_80) (absent: no file; wrong: a trial");
  }

  @ParameterizedTest
  @ValueSource(strings = {"cublasCreate", "cublasSetStream", "cublasGemmEx"})
  void theDescriptionSaysWhyProvidersWerePassedOver(String call) throws Unavailable {
    FakeCublas library = new FakeCublas(driver);
    library.failures.put(call, 15);

    try (Backend device = open(ABSENT, UNLINKED, library.provider(), WRONG, PtxGemm.PROVIDER)) {
      assertThat(device.description())
          .isEqualTo(
              "Interpreter (sm_80), fp32, matrix products by Stemma's PTX (absent: no file;"
                  + " unlinked: it lacks cublasGemmEx; fake cuBLAS: "
                  + call
                  + " failed with CUBLAS_STATUS_NOT_SUPPORTED;"
                  + " wrong: a trial product came out wrong)");
      assertThat(library.alive).isFalse();
    }
  }

  @Test
  void theTrialProductNoticesTf32() {
    FakeCublas library = new FakeCublas(driver);
    library.heedsPedantic = false;

    refused(() -> open(library.provider()), "came out wrong");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "attention.ptx | BF16 | %s.x, 0fFF800000 | %s.x, 0.0 | attention with a window and a bias",
        "attention_backward.ptx | BF16 | (%termScale, %dTop) | (0.0, %dTop) | attention with a window and a bias",
        "common.ptx | BF16 | shfl.sync.bfly | shfl.sync.idx | attention",
        "operands_bf16.ptx | BF16_OPERANDS | add4 | sub4 | attention on bf16",
        "attention_relative.ptx | BF16 | add4 | sub4 | relative attention",
        "pairwise_dots.ptx | BF16 | %top, %bottom, %others | %bottom, %top, %others | arc scores",
        "bias.ptx | BF16 | %column, %g) | %column, %sum) | bias and activation",
        "norm.ptx | BF16 | %column, %v) | %column, %gains) | LayerNorm",
        "optimizer.ptx | BF16 | (%rounded, %offset, %count, %w) | (%rounded, %offset, %count, %m) | AdamW",
        "top_k.ptx | BF16 | setp.gt.or | setp.ge.or | losses and maxima"
      })
  void kernelsThatTheDriverCompilesWrongly(
      String file, Ptx.Variant variant, String right, String wrong, String trial) {
    List<Ptx.Source> sources =
        file.equals("bias.ptx")
            ? Ptx.sources(variant, Kernel.BIAS_ACTIVATION_BACKWARD, Unary.GELU.formula())
            : Ptx.sources(variant);
    driver.miscompiled.put(
        Ptx.module(sources),
        Ptx.module(
            sources.stream()
                .map(
                    source ->
                        source.name().equals(file)
                            ? new Ptx.Source(file, source.text().replace(right, wrong))
                            : source)
                .toList()));
    FakeCublas library = new FakeCublas(driver);

    refused(
        new Startup(driver, Precision.BF16, EmulatedCuda::module, List.of(library.provider()))
            ::open,
        "a trial of " + trial + " came out wrong");
    assertThat(library.alive).isFalse();
  }

  private Backend open(CudaGemm.Provider... providers) throws Unavailable {
    return new Startup(driver, Precision.FP32, EmulatedCuda::module, List.of(providers)).open();
  }

  private void refused(ThrowingCallable opening, String reason) {
    assertThatThrownBy(opening)
        .isInstanceOf(Unavailable.class)
        .hasMessageContaining(reason)
        .hasMessageNotContaining("\n");
    assertThat(driver.isOpen()).isFalse();
    assertThat(driver.memory.bytesAllocated()).isZero();
  }
}
