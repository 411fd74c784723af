package dev.stemma.kernels.internal.cuda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stemma.kernels.DeviceCase;
import dev.stemma.kernels.DeviceCases;
import dev.stemma.tensor.DeviceOptions.Precision;
import dev.stemma.tensor.spi.Unary;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The cases have teeth: any one change to the arithmetic of these files makes them fail. */
class MutationTest {
  /** Each line that holds one of these is changed in turn. */
  private static final Map<String, String> CHANGES =
      Map.ofEntries(
          Map.entry(" add.f32", " sub.f32"),
          Map.entry("sub.f32", "add.f32"),
          Map.entry("mul.f32", "add.f32"),
          Map.entry("rcp.rn.f32", "sqrt.rn.f32"),
          Map.entry("set.ne.f32.b32", "and.b32"),
          Map.entry(" add4,", " sub4,"),
          Map.entry(" sub4,", " add4,"),
          Map.entry(" mul4,", " add4,"),
          Map.entry(" sum4,", " max4,"),
          Map.entry("(%v), activation4, (%v)", "(%v), add4, (%v, %v)"),
          Map.entry("gradient4, (%g, %v)", "gradient4, (%v, %g)"),
          Map.entry(" natural_exp,", " natural_log,"),
          Map.entry(" natural_log,", " natural_exp,"),
          Map.entry(" warp_sum,", " warp_max,"),
          Map.entry(" scale4, (%scale", " scale4, (1.0"),
          Map.entry(" scale4, (%termScale", " scale4, (1.0"),
          Map.entry("%products, %termScale,", "%products, 1.0,"),
          Map.entry(" scale4, (%dScore", " scale4, (1.0"),
          Map.entry("(%sum, %dependent", "(0.0, %dependent"),
          Map.entry("(%sum, %gradients", "(0.0, %gradients"),
          Map.entry(" add_scaled4, (%dHead", " add_scaled4, (%head"),
          Map.entry("mask4, (%top, %count", "mask4, (%top, 4"),
          Map.entry("0, %pitch, %heads, %size)", "0, %pitch, %heads, 4)"),
          Map.entry("%top, %bottom, %others", "%bottom, %top, %others"),
          Map.entry("pack_bf16, (%v.x, %v.y)", "pack_bf16, (%v.x, %v.x)"),
          Map.entry("(%v, %bias, %column", "(%v, 0, %column"),
          Map.entry("(%v, %xBias, %column", "(%v, 0, %column"),
          Map.entry("add_block_sums, (%dXBias", "add_block_sums, (0"),
          Map.entry("%columns, %column, %g)", "%columns, %column, %sum)"),
          Map.entry("%columns, %column, %v);\n  add", "%columns, %column, %gains);\n  add"),
          Map.entry("(%rounded, %offset, %count, %w)", "(%rounded, %offset, %count, %m)"),
          Map.entry("setp.lt.s32 %more, %warp, 8", "setp.lt.s32 %more, %warp, 7"),
          Map.entry(
              "selp.b32 %bestColumn, %bestColumn, %columns",
              "selp.b32 %bestColumn, %bestColumn, %bestColumn"),
          Map.entry("and.b32 %leads, %leads, %follows", "and.b32 %leads, %leads, %leads"),
          Map.entry("%bits, %bits, 0x7FFF", "%bits, %bits, 0x7FFFF"),
          Map.entry("%first, %a, %b;", "%first, %b, %a;"),
          Map.entry("{%bLow, %bHigh}", "{%bHigh, %bLow}"),
          Map.entry("(%y0, %topWeight", "(%y0, %bottomWeight"),
          Map.entry("(%top, %aTop, %v)", "(%top, %aBottom, %v)"));

  private static final DeviceCase ATTENTION = TileCases.attention(1, 8, true, 18, 2);
  private static final DeviceCase BIASED = small(".*-60 to 0 bias");
  private static final DeviceCase ARCS = TileCases.arcs(8, 18, 2);
  private static final DeviceCase LABELS = TileCases.labels(2, 3, 132);

  static Stream<Object[]> files() {
    return Stream.of(
        new Object[] {"attention.ptx", Ptx.Variant.FP32, BIASED},
        new Object[] {"attention_backward.ptx", Ptx.Variant.FP32, BIASED},
        new Object[] {"attention_relative.ptx", Ptx.Variant.FP32, ATTENTION},
        new Object[] {"pairwise_dots.ptx", Ptx.Variant.FP32, ARCS},
        new Object[] {"grouped_dots.ptx", Ptx.Variant.FP32, LABELS},
        new Object[] {"tiles_fp32.ptx", Ptx.Variant.FP32, ARCS},
        new Object[] {"tiles_bf16.ptx", Ptx.Variant.BF16, ARCS},
        new Object[] {
          "operands_bf16.ptx", Ptx.Variant.BF16_OPERANDS, small("attentionBackward biased.*")
        },
        new Object[] {
          "sm_70.ptx", Ptx.Variant.FP32, small("addNormBackward biased bf16 11.*|topK 5.*")
        },
        new Object[] {"top_k.ptx", Ptx.Variant.FP32, small("topK 5.*")},
        new Object[] {
          "reductions.ptx",
          Ptx.Variant.FP32,
          small("argmaxRows 5.*|addNormBackward biased bf16 11.*")
        },
        new Object[] {"norm.ptx", Ptx.Variant.BF16, withCopies(small("addNorm\\w* biased 5.*"))},
        new Object[] {"optimizer.ptx", Ptx.Variant.BF16, withCopies(small("addSquares 5x37"))});
  }

  /** The small cases of such names, one after the other. */
  private static DeviceCase small(String names) {
    List<DeviceCase> cases =
        DeviceCases.small().stream().filter(c -> c.name().matches(names)).toList();
    return new DeviceCase(
        cases.getFirst().name(), (d, t) -> cases.forEach(c -> c.body().accept(d, t)));
  }

  private static DeviceCase withCopies(DeviceCase first) {
    return new DeviceCase(first.name(), first.body().andThen(TileCases.copies(2, 8).body()));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("files")
  void everyMutantFails(String file, Ptx.Variant variant, DeviceCase witness) {
    requireFailures(file, variant, Ptx.sources(variant), witness);
  }

  @Test
  void everyMutantOfAKernelForFormulasFails() {
    requireFailures(Kernel.BIAS_ACTIVATION, Unary.GELU, small("linear with dropout GELU 5x\\d+"));
    requireFailures(
        Kernel.BIAS_ACTIVATION_BACKWARD,
        Unary.GELU,
        withCopies(small("activationBackward with dropout GELU 5.*")));
  }

  private static void requireFailures(Kernel kernel, Unary f, DeviceCase witness) {
    requireFailures(
        kernel.template + ".ptx",
        Ptx.Variant.BF16,
        Ptx.sources(Ptx.Variant.BF16, kernel, f.formula()),
        witness);
  }

  private static void requireFailures(
      String file, Ptx.Variant variant, List<Ptx.Source> sources, DeviceCase witness) {
    Precision precision = variant == Ptx.Variant.FP32 ? Precision.FP32 : Precision.BF16;
    String original = Ptx.module(sources);
    int place = sources.stream().map(Ptx.Source::name).toList().indexOf(file);
    Map<String, String> mutants = mutants(sources.get(place).text());
    assertThat(mutants).hasSizeGreaterThan(1);
    try (EmulatedCuda cuda = new EmulatedCuda(precision)) {
      double tolerance = Tolerances.of(witness, precision);
      cuda.check(witness, tolerance);
      mutants.forEach(
          (change, text) -> {
            List<Ptx.Source> mutated = new ArrayList<>(sources);
            mutated.set(place, new Ptx.Source(file, text));
            cuda.driver.replaceModule(original, Ptx.module(mutated));
            // Only wrong numbers count. A Fault would mean that the mutant did not even run.
            assertThatThrownBy(() -> cuda.check(witness, tolerance), "%s survives", change)
                .isInstanceOf(AssertionError.class);
          });
    }
  }

  @Test
  void everyAttentionAndBiaffineFileIsMutated() {
    assertThat(files().map(row -> row[0]))
        .containsAll(
            Ptx.sources(Ptx.Variant.BF16).stream()
                .map(Ptx.Source::name)
                .filter(name -> name.startsWith("attention") || name.endsWith("_dots.ptx"))
                .toList());
  }

  /** Each mutant's text, by a description of it. */
  private static Map<String, String> mutants(String text) {
    Map<String, String> mutants = new TreeMap<>();
    CHANGES.forEach(
        (from, to) -> {
          for (int at = text.indexOf(from); at >= 0; at = text.indexOf(from, at + 1)) {
            String before = text.substring(0, at);
            mutants.put(
                "'%s' in line %d".formatted(to, before.lines().count()),
                before + to + text.substring(at + from.length()));
          }
        });
    return mutants;
  }
}
