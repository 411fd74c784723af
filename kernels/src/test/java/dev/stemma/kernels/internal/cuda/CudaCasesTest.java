package dev.stemma.kernels.internal.cuda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertAll;

import dev.stemma.kernels.DeviceCase;
import dev.stemma.kernels.DeviceCases;
import dev.stemma.tensor.DeviceOptions.Precision;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The shipped kernels and launch code, run by the interpreter, against the reference device. */
class CudaCasesTest {
  @ParameterizedTest
  @EnumSource(names = {"BF16", "FP32"})
  void theSmallCasesPassAndLaunchEveryKernel(Precision precision) {
    List<String> launched = check(precision, DeviceCases.small().stream());

    Set<Kernel> expected = EnumSet.allOf(Kernel.class);
    expected.removeAll(
        precision == Precision.BF16
            ? Set.of(Kernel.GEMM_FP32)
            : Set.of(Kernel.GEMM_BF16, Kernel.ROUND_TO_BF16));
    assertThat(Set.copyOf(launched))
        .isEqualTo(expected.stream().map(Kernel::entryName).collect(Collectors.toSet()));
  }

  @ParameterizedTest
  @EnumSource(names = {"BF16", "FP32"})
  void theLargeProductsPass(Precision precision) {
    check(precision, DeviceCases.large().stream().filter(Tolerances::dependsOnPrecision));
  }

  /** These run the same kernels in both precisions. */
  @Test
  void theOtherLargeCasesPass() {
    check(
        Precision.BF16,
        DeviceCases.large().stream().filter(c -> !Tolerances.dependsOnPrecision(c)));
  }

  @ParameterizedTest
  @EnumSource(names = {"BF16", "FP32"})
  void alignedTensorsPassWithNoPaddedCopy(Precision precision) {
    Stream<DeviceCase> cases =
        Stream.concat(TileCases.all().stream(), Stream.of(TileCases.products(131, 133, 70)));

    assertThat(check(precision, cases)).doesNotContain(Kernel.PAD_ROWS.entryName());
  }

  @Test
  void productsTakeAndGiveBf16() {
    check(Precision.BF16, Stream.of(TileCases.narrowProducts(131, 72, 136)));
  }

  @Test
  void aSumStridesThroughMoreQuadsThanItHasThreads() {
    try (EmulatedCuda cuda = new EmulatedCuda(Precision.FP32);
        Scope scope = cuda.device().scope()) {
      Tensor total = scope.filled(0, 1);

      cuda.device().addSquares(scope.filled(2, 1_050_001), null, total);

      assertThat(total.item()).isEqualTo(4f * 1_050_001);
    }
  }

  private static List<String> check(Precision precision, Stream<DeviceCase> cases) {
    try (EmulatedCuda cuda = new EmulatedCuda(precision)) {
      assertAll(cases.map(each -> () -> cuda.check(each, Tolerances.of(each, precision))));
      return cuda.driver.launched;
    }
  }
}
