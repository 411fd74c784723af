package dev.stemma.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class TaskCommandsTest extends CommandFixture {
  private static final String GOLD =
      """
      # text = ab c
      1-2 ab _ _ _ _ _ _ _ _
      1 a a X _ _ 3 nsubj 3.1:nsubj _
      2 b b X _ _ 3 obj 3:obj _
      3 c c X _ _ 0 root 0:root _
      3.1 _ _ _ _ _ _ _ 3:conj _

      """
          .replaceAll("(?m)(?<!^#|text|=|= ab) ", "\t");

  @Test
  void modelsTrainedApartAreMergedAndSurviveQuantizing() throws IOException {
    List<?> train =
        List.of(
            "train",
            "--recipe",
            "diaparser",
            "--encoder",
            ENCODER,
            "--max-steps",
            1,
            "--train",
            file("gold.conllu", GOLD));
    Path trees = temp.resolve("trees");
    Path graphs = temp.resolve("graphs");
    run(train, "--tasks", "tree,segment", "--out", trees).succeeded();
    run(train, "--tasks", "graph", "--out", temp.resolve("large")).succeeded();
    run("quantize", temp.resolve("large"), "--out", graphs).succeeded();

    assertThat(
            run("parse", "--model", trees, "--graph-model", graphs, "--offsets", "--text", " c")
                .succeeded())
        .isEqualTo(
            "# newpar\n# sent_id = 1\n# text = c\n1\tc\tc\tX\t_\t_\t0\troot\t0:root\tTokenRange=1:2\n\n");
    run("parse", "--model", graphs, "--graph-model", trees, "--text", "c")
        .refused("graphs", "predicts no tree");
    run("parse", "--model", trees, "--graph-model", trees, "--text", "c")
        .refused("trees", "predicts no graph");
    run("parse", "--model", graphs, "--input", "lines", "--text", "c")
        .refused("cannot split raw text");
  }

  @Test
  void aSegmenterNeedsNoEncoderAndNumbersSentencesAcrossFiles() throws IOException {
    Path model = temp.resolve("segmenter");
    run(
            "train",
            "--tasks",
            "segment",
            "--max-steps",
            30,
            "--train",
            file("gold.conllu", GOLD),
            "--out",
            model)
        .succeeded();
    Path text = file("text", "ab c");
    assertThat(run("parse", "--model", model, text, text).succeeded())
        .contains("# sent_id = 2\n# text = ab c\n1-2\tab\t");
    assertThat(run("parse", "--model", model, "--input", "text", "--text", " \n\u00a0").succeeded())
        .isEmpty();
  }

  @Test
  void collapseCountsArcsFromEmptyNodes() throws IOException {
    List<?> eval =
        List.of(
            "eval",
            "--json",
            file("gold", GOLD),
            file("system", GOLD.replace("3:conj", "3:parataxis")));
    assertThat(run(eval).succeeded()).contains("\"ELAS\": 100.0");
    assertThat(run(eval, "--collapse").succeeded()).contains("\"ELAS\": 66.6");
  }
}
