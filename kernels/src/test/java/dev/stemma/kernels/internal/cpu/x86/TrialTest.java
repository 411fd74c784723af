package dev.stemma.kernels.internal.cpu.x86;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stemma.kernels.internal.cpu.MicroKernel;
import dev.stemma.kernels.internal.cpu.Pages;
import dev.stemma.kernels.internal.cpu.loop.KernelFailure;
import dev.stemma.kernels.internal.cpu.loop.Loop;
import dev.stemma.kernels.internal.cpu.loop.LoopTrial;
import dev.stemma.kernels.internal.cpu.loop.Routine;
import dev.stemma.tensor.DeviceOptions.Precision;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What stands between generated code and a user's numbers. */
@EnabledIf("dev.stemma.kernels.internal.cpu.x86.Processor#runsGeneratedCode")
class TrialTest {
  @Test
  void aLoopThatIsOneBitOutFails() {
    Loop right = Loop.ofRun("right");
    right.output(right.input().mul(3));
    Loop wrong = Loop.ofRun("wrong");
    wrong.output(wrong.input().mul(Math.nextUp(3f)));
    Routine loop = LoopGenerator.emitter(8).emit(wrong);
    LoopTrial.require(wrong, 8, loop);
    assertThatThrownBy(() -> LoopTrial.require(right, 8, loop))
        .isInstanceOf(KernelFailure.class)
        .hasMessageContaining("'right'");
  }

  @ParameterizedTest
  @EnumSource(
      value = Precision.class,
      names = {"FP32", "INT8"})
  void aProductThatWritesPastItsRaggedEndFails(Precision precision) {
    MicroKernel right = new GeneratedMicroKernel(InstructionSet.AVX2, precision);
    MicroKernel wrong =
        product -> {
          product.columns += product.columns % 8 == 0 ? 0 : 1;
          right.multiply(product);
        };
    assertThatThrownBy(() -> TileTrial.require(InstructionSet.AVX2, precision, wrong))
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
