package dev.stemma.kernels.internal.cuda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stemma.kernels.DeviceCases;
import dev.stemma.tensor.DeviceOptions.Precision;
import dev.stemma.tensor.OutOfDeviceMemoryException;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CublasTest {
  private FakeCublas library;

  @ParameterizedTest
  @EnumSource(names = {"BF16", "FP32"})
  void rowMajorProductsComeOutOfAColumnMajorLibrary(Precision precision) {
    try (EmulatedCuda cuda = open(precision)) {
      cuda.driver.launched.clear(); // The trial at start-up has a batched product.
      DeviceCases.small().stream()
          .filter(each -> each.name().matches("(matmul|linear|packedLinear).*"))
          .forEach(each -> cuda.check(each, Tolerances.of(each, precision)));
      cuda.check(TileCases.products(11, 21, 35), DeviceCases.FP32_TOLERANCE);
      if (precision == Precision.BF16) {
        cuda.check(TileCases.narrowProducts(5, 16, 24), DeviceCases.FP32_TOLERANCE);
      }

      assertThat(cuda.driver.launched).noneMatch(name -> name.startsWith("gemm"));
      assertThat(library.mathMode).as("DISALLOW_REDUCED_PRECISION_REDUCTION").isEqualTo(16);
    }
    assertThat(library.alive).isFalse();
  }

  @Test
  void aStatusIsNamedAndLackOfMemoryCanBeMended() {
    try (EmulatedCuda cuda = open(Precision.BF16);
        Scope scope = cuda.device().scope()) {
      Tensor one = scope.filled(1, 1, 1);
      Runnable product = () -> cuda.device().matmul(one, false, one, false, scope.empty(1), false);

      library.failures.put("cublasGemmEx", 13);
      assertThatThrownBy(product::run)
          .hasMessage("cublasGemmEx failed with CUBLAS_STATUS_EXECUTION_FAILED");
      library.failures.put("cublasGemmEx", 3);
      assertThatThrownBy(product::run).isInstanceOf(OutOfDeviceMemoryException.class);
    }
  }

  @Test
  void theLibraryIsSoughtInToolkitsAndWheels(@TempDir Path root) throws IOException {
    String name = "libcublas.so.99";
    String toolkit = touch(root.resolve("cuda/lib64/" + name));
    String wheel = touch(root.resolve("env/lib/python3.12/site-packages/nvidia/cu13/lib/" + name));
    Map<String, String> environment =
        Map.of(
            "CUDA_HOME", root + "/cuda", "PATH", ".::" + root + "/env/bin", "HOME", root + "/none");

    assertThat(new CublasLibraries(environment).candidates(name))
        .containsExactly(name, toolkit, wheel);
  }

  @Test
  void aNamedFolderIsTheOnlyPlaceTried(@TempDir Path root) throws IOException {
    String file = touch(root.resolve("libcublas.so.13"));
    CublasLibraries libraries = new CublasLibraries(Map.of("STEMMA_CUBLAS", root.toString()));

    assertThat(libraries.candidates("libcublas.so.13")).containsExactly(file);
    assertThatThrownBy(() -> libraries.load(12)).hasMessage("no libcublas.so.12 was found");
  }

  private EmulatedCuda open(Precision precision) {
    return new EmulatedCuda(
        precision,
        driver -> {
          library = new FakeCublas(driver);
          return library.provider();
        });
  }

  private static String touch(Path file) throws IOException {
    Files.createDirectories(file.getParent());
    return Files.createFile(file).toString();
  }
}
