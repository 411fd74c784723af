package dev.stemma.bench.counts;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stemma.bench.whole.Models;
import dev.stemma.bench.whole.Sample;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.internal.ParsingPipeline;
import dev.stemma.parser.internal.model.Decoding;
import dev.stemma.parser.internal.model.ParserModel;
import dev.stemma.tensor.Device;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The counts of a small model, so that they cannot creep back. */
class GpuCountsTest {
  private static final BlankEncoder SMALL = new BlankEncoder("bert", 2, 64);
  private static final String TREE =
      """
      1\tDogs\t_\t_\t_\t_\t2\tnsubj\t_\t_
      2\tbark\t_\t_\t_\t_\t0\troot\t_\t_
      3\tceaselessly\t_\t_\t_\t_\t2\tadvmod\t_\t_

      """;

  @TempDir Path folder;
  private Sample sample;

  @BeforeEach
  void read() throws IOException {
    sample = Sample.of(Files.writeString(folder.resolve("one.conllu"), TREE));
  }

  @Test
  void aStepAndAPassStayWithinTheirCounts() {
    GpuCounts counts = GpuCounts.of(SMALL, sample, 60, 120);

    // Each of the two layers has 22 launches in a step, and 8 in a pass.
    assertThat(counts.step().total().launches()).isBetween(44L, 174L);
    assertThat(counts.step().drains()).isZero();
    assertThat(counts.step().uploads()).isBetween(1L, 2L);
    assertThat(counts.step().others().bytes()).isBetween(1_000_000L, 7_700_000L);
    assertThat(counts.parse().total().launches()).isBetween(16L, 52L);
    assertThat(counts.parse().others().bytes()).isBetween(1_000_000L, 3_350_000L);
    assertThat(counts.step().kernels().get("bias_activation").launches())
        .as("a GELU a layer, and 6 in the heads")
        .isEqualTo(8);
    assertThat(counts.step().kernels().get("round_to_bf16").launches())
        .as("none in the layers")
        .isEqualTo(6);
  }

  @ParameterizedTest
  @ValueSource(strings = {"xlnet", "modernbert"})
  void anotherLayerRoundsNoActivations(String family) {
    long[] rounded =
        IntStream.of(1, 2)
            .mapToObj(layers -> GpuCounts.of(new BlankEncoder(family, layers, 64), sample, 60, 120))
            .mapToLong(counts -> counts.parse().kernels().get("round_to_bf16").bytes())
            .toArray();

    // One activation of 100 pieces would be 100 * 64 * (4 + 2) bytes.
    assertThat(rounded[1] - rounded[0]).isLessThan(10_000);
  }

  @Test
  void xlnetsInnerDropoutIsPartOfItsActivation() {
    assertThat(IntStream.of(1, 2))
        .map(layers -> GpuCounts.of(new BlankEncoder("xlnet", layers, 64), sample, 60, 120))
        .map(counts -> counts.step().kernels().get("dropout").launches())
        .satisfies(launches -> assertThat(launches.get(1)).isEqualTo(launches.get(0)));
  }

  @Test
  void theBundledModelDownloadsLittle() {
    Sentence sentence =
        Sentence.of(List.of("She", "was", "reading", "the", "papers", "and", "smiling", "."));

    assertThat(Downloads.bytesPerWord(List.of(sentence))).isBetween(100.0, 300.0);
  }

  @Test
  void manyBatchesUnderWayComeOutInOrder() {
    SMALL.write(folder, sample);
    List<Sentence> input =
        IntStream.range(0, 20_000)
            .mapToObj(i -> Sentence.of(List.of("Dogs", "bark", "x" + i)))
            .toList();
    try (Device cuda = new CountingDriver().device();
        ParserModel model =
            Models.untrained(cuda, folder.toString(), BlankEncoder.OPTIONS, sample.labels())) {
      assertThat(
              ParsingPipeline.parseAll(model, Decoding.DEFAULT, input).stream()
                  .map(Sentence::forms)
                  .toList())
          .isEqualTo(input.stream().map(Sentence::forms).toList());
    }
  }
}
