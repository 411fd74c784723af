package dev.stemma.kernels.internal.cpu.arm;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stemma.kernels.internal.cpu.MicroKernel;
import dev.stemma.kernels.internal.cpu.generated.MachineCode;
import dev.stemma.kernels.internal.cpu.generated.TileShape;
import dev.stemma.tensor.DeviceOptions.Precision;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * An emulator cannot time, so llvm-mca estimates the cycles of each whole tile's inner loop, and of
 * that loop's products alone. It takes every load for a hit in the first-level cache.
 */
@Tag("external")
class PeakShareTest {
  private static final int ITERATIONS = 300;

  @ParameterizedTest
  @CsvSource({
    "neoverse-n1, NEON, FP32",
    "neoverse-n1, NEON_DOTPROD, INT8",
    "neoverse-v1, NEON, FP32",
    "neoverse-v1, NEON_DOTPROD, INT8",
    "neoverse-v1, NEON_I8MM, INT8",
    "neoverse-v1, NEON_BF16, BF16",
    "apple-m1, NEON, FP32",
    "apple-m1, NEON_DOTPROD, INT8",
    "apple-m2, NEON_I8MM, INT8",
    "apple-m2, NEON_BF16, BF16"
  })
  void aTileKeepsTheMultipliersBusy(String core, ArmInstructionSet set, Precision precision)
      throws Exception {
    List<String> loop =
        innerLoop(set.tile(new TileShape(precision, MicroKernel.ROWS, set.tileVectors(), false)));
    String product = set.multiply(precision).syntax.split(" ", 2)[0];
    List<String> products = loop.stream().filter(line -> line.startsWith(product)).toList();
    double cycles = cycles(core, loop);
    double share = cycles(core, products) / cycles;
    System.out.printf("| %s | %s | %.2f cycles | %.0f%% |%n", core, product, cycles, 100 * share);

    assertThat(products).hasSize(MicroKernel.ROWS * set.tileVectors());
    assertThat(share).isGreaterThan(0.85);
  }

  /** The last jump back goes to the next tile, and the one before it to the next step. */
  private static List<String> innerLoop(MachineCode code) throws Exception {
    String bytes =
        HexFormat.ofDelimiter(" ")
            .withPrefix("0x")
            .formatHex(code.bytes(), code.entry(), code.bytes().length);
    List<String> lines =
        Llvm.run("llvm-mc", List.of(bytes), "-triple=aarch64", "-disassemble")
            .lines()
            .map(String::strip)
            .toList();
    int[] jumps =
        IntStream.range(0, lines.size()).filter(i -> lines.get(i).matches("b.gt\\s#-.*")).toArray();
    int last = jumps[jumps.length - 2];
    int distance = Integer.parseInt(lines.get(last).replaceAll("\\D", "")) / Integer.BYTES;
    return lines.subList(last - distance, last + 1);
  }

  private static double cycles(String core, List<String> loop) throws Exception {
    MatchResult total =
        Pattern.compile("Total Cycles: +(\\d+)")
            .matcher(
                Llvm.run(
                    "llvm-mca",
                    loop,
                    "-mtriple=aarch64",
                    "-mcpu=" + core,
                    "-iterations=" + ITERATIONS))
            .results()
            .findFirst()
            .orElseThrow();
    return Double.parseDouble(total.group(1)) / ITERATIONS;
  }
}
