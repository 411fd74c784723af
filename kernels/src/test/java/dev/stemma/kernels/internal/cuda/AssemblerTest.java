package dev.stemma.kernels.internal.cuda;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stemma.tensor.Expression;
import dev.stemma.tensor.Formula;
import dev.stemma.tensor.spi.Primitive;
import dev.stemma.tensor.spi.Unary;
import java.nio.charset.StandardCharsets;
import java.util.EnumSet;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import jcuda.nvptxcompiler.JNvPTXCompiler;
import jcuda.nvptxcompiler.nvPTXCompilerHandle;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** NVIDIA's own assembler, which JCuda carries, on the module that the driver is given. */
@EnabledOnOs(value = OS.LINUX, architectures = "amd64")
class AssemblerTest {
  private record Outcome(int status, String errors, String report) {}

  @BeforeAll
  static void load() {
    JCudaLoader.load(JNvPTXCompiler.class);
  }

  @ParameterizedTest
  @CsvSource({"FP32, sm_70", "BF16, sm_90", "BF16_OPERANDS, sm_80", "BF16_OPERANDS, sm_90"})
  void everyKernelAssemblesWithNoSpill(Ptx.Variant variant, String target) {
    List<String> kernels =
        Stream.of(Kernel.values()).filter(variant::has).map(Kernel::entryName).toList();
    requireNoSpill(assemble(EmulatedCuda.module(variant), target), kernels);
  }

  /** The formula has every primitive. */
  @ParameterizedTest
  @CsvSource({"FP32, sm_70", "BF16, sm_90"})
  void theKernelsOfAFormulaAssembleWithNoSpill(Ptx.Variant variant, String target) {
    Formula everything =
        Formula.of(
            "everything",
            5,
            x -> {
              Expression y =
                  x.get(0).gelu().add(x.get(1)).mul(x.get(2)).sub(x.get(3)).div(x.get(4));
              for (Primitive op : EnumSet.range(Primitive.SQRT, Primitive.TO_INT)) {
                y = Expression.primitive(op, 1, y, x.get(1), Expression.of(2), x.get(2));
              }
              return y;
            });
    for (Kernel kernel : Kernel.values()) {
      if (kernel.template != null) {
        Formula f = kernel.template.equals("bias") ? Unary.GELU.formula() : everything.with(1);
        requireNoSpill(
            assemble(Ptx.module(Ptx.sources(variant, kernel, f)), target),
            List.of(kernel.entryName()));
      }
    }
  }

  private static void requireNoSpill(Outcome outcome, List<String> kernels) {
    assertThat(outcome.errors).isEmpty();
    assertThat(outcome.status).isZero();
    // A function that was still called would be listed too.
    assertThat(all("Function properties for (\\w+)", outcome.report))
        .containsExactlyInAnyOrderElementsOf(kernels);
    assertThat(all("(\\d+ bytes stack frame.*)", outcome.report))
        .hasSameSizeAs(kernels)
        .containsOnly("0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads");
  }

  /** With those above, all the discrete cards that this assembler knows. */
  @Tag("external")
  @ParameterizedTest
  @CsvSource({
    "FP32, sm_75", "FP32, sm_80", "FP32, sm_86", "FP32, sm_89", "FP32, sm_90",
    "BF16, sm_80", "BF16, sm_86", "BF16, sm_89", "BF16_OPERANDS, sm_86", "BF16_OPERANDS, sm_89"
  })
  void soItDoesForTheOtherCards(Ptx.Variant variant, String target) {
    everyKernelAssemblesWithNoSpill(variant, target);
  }

  @Test
  void aBadLineIsNamed() {
    String module =
        """
        .version 7.0
        .target sm_80
        .address_size 64
        .visible .entry wrong() { .reg .b64 %wide;
          add.f32 %wide, %wide, 1.0; }
        """;

    Outcome outcome = assemble(module, "sm_80");

    assertThat(outcome.status).isNotZero();
    assertThat(outcome.errors).contains("line 5");
  }

  private static Outcome assemble(String module, String target) {
    byte[] text = (module + '\0').getBytes(StandardCharsets.US_ASCII);
    nvPTXCompilerHandle assembler = new nvPTXCompilerHandle();
    assertThat(JNvPTXCompiler.nvPTXCompilerCreate(assembler, module.length(), text)).isZero();
    String[] options = {"--gpu-name=" + target, "--verbose"};
    int status = JNvPTXCompiler.nvPTXCompilerCompile(assembler, options.length, options);
    long[] size = new long[1];
    JNvPTXCompiler.nvPTXCompilerGetErrorLogSize(assembler, size);
    byte[] errors = new byte[(int) size[0] + 1];
    JNvPTXCompiler.nvPTXCompilerGetErrorLog(assembler, errors);
    JNvPTXCompiler.nvPTXCompilerGetInfoLogSize(assembler, size);
    byte[] report = new byte[(int) size[0] + 1];
    JNvPTXCompiler.nvPTXCompilerGetInfoLog(assembler, report);
    JNvPTXCompiler.nvPTXCompilerDestroy(assembler);
    return new Outcome(status, text(errors), text(report));
  }

  private static String text(byte[] log) {
    return new String(log, StandardCharsets.US_ASCII).replace("\0", "");
  }

  private static List<String> all(String pattern, String report) {
    return Pattern.compile(pattern).matcher(report).results().map(found -> found.group(1)).toList();
  }
}
