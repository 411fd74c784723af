package dev.stemma.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stemma.tensor.Device;
import dev.stemma.transformer.task.TextEmbedder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TaskModelCommandsTest extends CommandFixture {
  private static final List<?> QUICKLY =
      List.of("--encoder", ENCODER, "--lr", 0.01, "--max-steps", 40, "--batch-size", 4);

  @Test
  void vectorsAreTheLibrarysForEachLineOrRow() throws IOException {
    String lines =
        pipe("a b\n\nv w\n", "vectors", "--model", ENCODER, "--prompt", "c ").succeeded();
    Path table = file("t.csv", "id;text;year\nx;c v w;1999\n");
    List<String> row = cells(run("vectors", table, "--model", ENCODER).succeeded(), 1);

    assertThat(cells(lines, 0)).startsWith("\uFEFFid", "v1", "v2");
    assertThat(cells(lines, 2)).startsWith("3").containsSequence(row.subList(1, 19));
    assertThat(row).startsWith("x").element(19).isEqualTo("1999");
    try (Device device = Device.open();
        var embedder = TextEmbedder.load(device, ENCODER)) {
      assertThat(Float.parseFloat(row.get(18))).isEqualTo(embedder.embed("c v w")[17]);
    }
    pipe("a", "vectors", "--model", ENCODER, "--prompt-name", "query").refused("no prompt 'query'");
    run("vectors", TREES, "--model", ENCODER).refused("CoNLL-U", "--input lines");
    run("vectors", table, "--model", ENCODER, "-o", table).refused("reads this file");
  }

  @Test
  void aClassifierLearnsFromATableAndLabelsAnother() throws IOException {
    Path table = file("t.csv", "note,kind\n" + "a b,entailment\nv w,=other\n".repeat(4));
    Path model = temp.resolve("model");
    List<?> finetune = List.of("finetune", "classifier", "--train", table, "--dev", table);
    List<?> columns = List.of("--text-column", "note", "--label-column", "kind", "--out", model);
    run(finetune, QUICKLY, "--out", model).refused("t.csv:1", "--text-column", "--label-column");
    run(finetune, QUICKLY, columns).succeeded();

    String labelled = run("classify", table, "--text-column", "note", "--model", model).succeeded();
    assertThat(cells(labelled, 0)).containsSequence("text", "predicted", "probability", "kind");
    assertThat(cells(labelled, 1)).startsWith("1", "a b", "entailment");
    assertThat(cells(labelled, 8)).startsWith("8", "v w", "'=other");
    assertThat(pipe("a b", "classify", "--model", model, "--all").succeeded()).hasLineCount(3);
    assertThat(
            pipe(
                    "a",
                    "classify",
                    "--model",
                    model,
                    "--labels",
                    "c, d",
                    "--multi-label",
                    "--template",
                    "{}")
                .succeeded())
        .contains("\n1,a,c,0.", "\n1,a,d,0.");

    assertThat(pipe("id,text\n7,\n", "classify", "--model", model).succeeded()).contains("\n7,,,");

    byte[] weights = Files.readAllBytes(model.resolve("model.safetensors"));
    run(finetune, QUICKLY, columns).refused("--overwrite");
    run(finetune, QUICKLY, columns, "--resume").succeeded();
    run("finetune", "tagger", "--train", table, QUICKLY, "--out", model, "--overwrite")
        .refused("holds something else");
    pipe("a", "classify", "--model", model, "-o", model.resolve("model.safetensors"))
        .refused("reads this file");
    assertThat(model.resolve("model.safetensors")).hasBinaryContent(weights);
  }

  @Test
  void aTaggerLearnsFromATableAndMarksTextsAndParses() throws IOException {
    Path table =
        file(
            "t.csv",
            "sentence,word,tag\n" + "1,😀,O\n1,v,B-PER\n1,w,I-PER\n2,v,B-PER\n2,a,O\n".repeat(4));
    Path model = temp.resolve("model");
    run("finetune", "tagger", "--train", table, QUICKLY, "--out", model).succeeded();

    String found = pipe("😀 v w\nv a\n", "entities", "--model", model).succeeded();
    assertThat(cells(found, 1)).startsWith("1", "v w", "PER", "2", "5");
    assertThat(cells(found, 2)).startsWith("2", "v", "PER", "0", "1");

    String stale = "1\tv\t_\t_\t_\t_\t_\t_\t_\tA=b\n2\ta\t_\t_\t_\t_\t_\t_\t_\tNER=B-LOC\n\n";
    assertThat(pipe(stale, "parse", "--model", MODEL, "--entities", model).succeeded())
        .contains("\tA=b|NER=B-PER\n")
        .doesNotContain("LOC");
  }

  private static List<String> cells(String csv, int row) {
    return Stream.of(csv.lines().toList().get(row).split(",", -1)).toList();
  }
}
