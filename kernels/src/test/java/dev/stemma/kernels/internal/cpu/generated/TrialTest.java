package dev.stemma.kernels.internal.cpu.generated;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stemma.kernels.internal.cpu.KernelChoice;
import dev.stemma.kernels.internal.cpu.MicroKernel;
import dev.stemma.kernels.internal.cpu.Pages;
import dev.stemma.kernels.internal.cpu.Product;
import dev.stemma.kernels.internal.cpu.loop.KernelFailure;
import dev.stemma.kernels.internal.cpu.loop.Loop;
import dev.stemma.kernels.internal.cpu.loop.LoopTrial;
import dev.stemma.kernels.internal.cpu.loop.Routine;
import dev.stemma.kernels.internal.cpu.loop.Slots;
import dev.stemma.tensor.DeviceOptions.Precision;
import dev.stemma.tensor.Formula;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What stands between generated code and a user's numbers. */
@EnabledIf("runsGeneratedCode")
class TrialTest {
  private final Target target = KernelChoice.targets().getLast();

  static boolean runsGeneratedCode() {
    return !KernelChoice.targets().isEmpty();
  }

  @Test
  void aLoopThatIsOneBitOutFails() {
    Loop right = Loop.ofRun("right");
    right.output(right.input().mul(3));
    Loop wrong = Loop.ofRun("wrong");
    wrong.output(wrong.input().mul(Math.nextUp(3f)));
    Routine loop = target.emit(wrong);
    LoopTrial.require(wrong, target.lanes(), loop);
    assertThatThrownBy(() -> LoopTrial.require(right, target.lanes(), loop))
        .isInstanceOf(KernelFailure.class)
        .hasMessageContaining("'right'");
  }

  /** With 16 registers some of its values lie on the stack. */
  @Test
  void theGradientOfALongFormulaIsMachineCode() {
    Formula focal = Formula.of("focal", (x, p) -> x.neg().sigmoid().pow(p).mul(x.sigmoid().log()));
    Loop f = Loop.ofRows("focal's gradient");
    f.output(focal.gradient(0).apply(List.of(f.input(), f.input(), f.scalar())));
    assertThat(new Slots(f).count()).isGreaterThan(10);
    KernelChoice.targets().forEach(each -> LoopTrial.compile(each, f));
  }

  @ParameterizedTest
  @EnumSource(names = {"FP32", "BF16", "INT16", "INT8", "INT7"})
  void aProductThatWritesPastItsRaggedEndFails(Precision wanted) {
    Precision precision = target.multiplies(wanted) ? wanted : Precision.FP32;
    MicroKernel right = new GeneratedMicroKernel(target, precision);
    MicroKernel wrong =
        new MicroKernel() {
          @Override
          public void multiply(Product product) {
            product.columns += product.columns % target.lanes() == 0 ? 0 : 1;
            right.multiply(product);
          }

          @Override
          public void arrange(long panel, int steps, long terms) {
            right.arrange(panel, steps, terms);
          }

          @Override
          public void arrangeDigits(long rows, long stride, int steps) {
            right.arrangeDigits(rows, stride, steps);
          }
        };
    assertThatThrownBy(() -> TileTrial.require(target, target.tilesFor(precision), wrong))
        .isInstanceOf(KernelFailure.class);
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void codeCannotBeWrittenTo() throws IOException {
    long address = Pages.executable(new byte[] {(byte) 0xC3}).address();
    assertThat(
            Files.readAllLines(Path.of("/proc/self/maps")).stream()
                .map(line -> line.split("[- ]", 3))
                .filter(
                    map ->
                        Long.parseUnsignedLong(map[0], 16) <= address
                            && address < Long.parseUnsignedLong(map[1], 16))
                .map(map -> map[2].substring(0, 3)))
        .containsExactly("r-x");
  }
}
