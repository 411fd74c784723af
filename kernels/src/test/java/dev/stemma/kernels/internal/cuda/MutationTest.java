package dev.stemma.kernels.internal.cuda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stemma.kernels.DeviceCase;
import dev.stemma.kernels.DeviceCases;
import dev.stemma.tensor.DeviceOptions.Precision;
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
          Map.entry("add.f32", "sub.f32"),
          Map.entry("sub.f32", "add.f32"),
          Map.entry("mul.f32", "add.f32"),
          Map.entry("rcp.rn.f32", "sqrt.rn.f32"),
          Map.entry("set.ne.f32.b32", "and.b32"),
          Map.entry(" add4,", " sub4,"),
          Map.entry(" sub4,", " add4,"),
          Map.entry(" mul4,", " add4,"),
          Map.entry(" sum4,", " max4,"),
          Map.entry(" natural_exp,", " natural_log,"),
          Map.entry(" natural_log,", " natural_exp,"),
          Map.entry(" warp_sum,", " warp_max,"),
          Map.entry(" scale4, (%scale", " scale4, (1.0"),
          Map.entry(" scale4, (%termScale", " scale4, (1.0"),
          Map.entry("%products, %termScale,", "%products, 1.0,"),
          Map.entry(" scale4, (%dScore", " scale4, (1.0"),
          Map.entry(" dot4, (%sum", " dot4, (0.0"),
          Map.entry(" add_scaled4, (%dHead", " add_scaled4, (%head"),
          Map.entry("mask4, (%top, %count", "mask4, (%top, 4"),
          Map.entry("%right, %pitch, %heads, %size", "%right, %pitch, %heads, 4"),
          Map.entry("%top, %bottom, %others", "%bottom, %top, %others"),
          Map.entry("%low, %v.y, %v.x", "%low, %v.x, %v.x"),
          Map.entry("{%bLow, %bHigh}", "{%bHigh, %bLow}"),
          Map.entry("(%y0, %topWeight", "(%y0, %bottomWeight"),
          Map.entry("(%top, %aTop, %v)", "(%top, %aBottom, %v)"));

  private static final DeviceCase ATTENTION = TileCases.attention(1, 8, true, 18, 2);
  private static final DeviceCase BIASED =
      DeviceCases.small().stream()
          .filter(c -> c.name().endsWith("-60 to 0 bias"))
          .findFirst()
          .orElseThrow();
  private static final DeviceCase ARCS = TileCases.arcs(8, 18, 2);
  private static final DeviceCase LABELS = TileCases.labels(2, 3, 132);

  static Stream<Object[]> files() {
    return Stream.of(
        new Object[] {"attention.ptx", Precision.FP32, BIASED},
        new Object[] {"attention_backward.ptx", Precision.FP32, BIASED},
        new Object[] {"attention_relative.ptx", Precision.FP32, ATTENTION},
        new Object[] {"pairwise_dots.ptx", Precision.FP32, ARCS},
        new Object[] {"grouped_dots.ptx", Precision.FP32, LABELS},
        new Object[] {"tiles_fp32.ptx", Precision.FP32, ARCS},
        new Object[] {"tiles_bf16.ptx", Precision.BF16, ARCS});
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("files")
  void everyMutantFails(String file, Precision precision, DeviceCase witness) {
    List<Ptx.Source> sources = Ptx.sources(precision);
    int place = sources.stream().map(Ptx.Source::name).toList().indexOf(file);
    Map<String, String> mutants = mutants(sources.get(place).text());
    assertThat(mutants).hasSizeGreaterThan(1);
    try (EmulatedCuda cuda = new EmulatedCuda(precision)) {
      cuda.check(witness, DeviceCases.FP32_TOLERANCE);

      mutants.forEach(
          (change, text) -> {
            List<Ptx.Source> mutated = new ArrayList<>(sources);
            mutated.set(place, new Ptx.Source(file, text));
            cuda.driver.replaceModule(Ptx.module(mutated));
            // Only wrong numbers count. A Fault would mean that the mutant did not even run.
            assertThatThrownBy(
                    () -> cuda.check(witness, DeviceCases.FP32_TOLERANCE), "%s survives", change)
                .isInstanceOf(AssertionError.class);
          });
    }
  }

  @Test
  void everyAttentionAndBiaffineFileIsMutated() {
    assertThat(files().map(row -> row[0]))
        .containsAll(
            Ptx.sources(Precision.BF16).stream()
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
