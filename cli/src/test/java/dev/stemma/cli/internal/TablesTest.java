package dev.stemma.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Tables into {@code parse} and out of it, and what its output may replace. */
class TablesTest extends CommandFixture {
  private static final Path FULL = Path.of("../parser/src/test/resources/format-1/all-tasks/model");
  private static final List<Object> PARSE = List.of("parse", "--device", "cpu", "--model", FULL);
  private static final String ONE = "# sent_id = 1\n1\te\t_\t_\t_\t_\t_\t_\t_\t_\n\n";

  @Test
  void eachRowIsADocumentAndAnEmptyOneKeepsItsNumber() throws IOException {
    Path table = file("t.csv", "Stars,Text\n5,a\n4,\n\n,\"c\n\ne\"\n");
    assertThat(comments(run(PARSE, table).succeeded(), "newdoc|meta|text"))
        .containsExactly(
            "# newdoc id = 1",
            "# meta::Stars = 5",
            "# text = a",
            "# newdoc id = 3",
            "# meta::Stars =",
            "# text = c",
            "# text = e");
    assertThat(run(PARSE, table).succeeded()).doesNotContain("TokenRange");
    assertThat(run(PARSE, table, "--input", "text").succeeded()).doesNotContain("newdoc");
    assertThat(run(PARSE, table, "--output", "json").succeeded().lines().toList().getLast())
        .contains("\"docId\":\"3\"", "\"meta\":{\"Stars\":\"\"}", "\"start\":3,\"end\":4");
  }

  @Test
  void columnsAreAskedForWhereTheyCannotBeTold() {
    String table = "id,body,key\nx,a,k 1\n";
    pipe(table, PARSE).refused("\"id\", \"body\", \"key\"", "--text-column");
    pipe("id,text\nx,\n", PARSE).refused("no row has any text");
    assertThat(pipe(table, PARSE, "--text-column", "BODY", "--id-column", "key").succeeded())
        .startsWith("# newdoc id = k 1\n# meta::id = x\n");
  }

  @Test
  void aBadRowCanBeKept() {
    String table = "id,text\nx,a,b\ny,\"c\nz,e\n";
    pipe(table, PARSE).refused("standard input:2");
    assertThat(pipe(table, PARSE, "--on-error", "keep").succeeded())
        .contains("# row = x,a,b\n", "# row = y,\"c\n", "# newdoc id = z\n");
  }

  @Test
  void csvCountsCodePointsInEachCell() throws IOException {
    Path out = temp.resolve("words.csv");
    String table = "id,text,form\nx,😀 😀,=1\ny,😀  e,\n";
    pipe(table, PARSE, "-o", out).succeeded();
    List<String> lines = Files.readAllLines(out);
    assertThat(lines.getFirst())
        .isEqualTo(
            "\uFEFFdoc_id,sent_id,lang,sentence,id,form,lemma,upos,xpos,feats,head,deprel,deps,misc,start,end,meta::form,other");
    assertThat(lines.get(2)).startsWith("x,").endsWith(",2,3,'=1,");
    assertThat(lines.getLast()).startsWith("y,").endsWith(",3,4,,");
    assertThat(pipe(table, PARSE, "--offsets").succeeded()).contains("TokenRange=4:5");
    assertThat(pipe("😀  e", PARSE, "--offset-unit", "code-points").succeeded())
        .contains("TokenRange=3:4");
  }

  @Test
  void conlluAfterTextRepeatsNoIdAndJoinsNoDocument() throws IOException {
    Path text = file("a.txt", "a");
    Path trees = file("b.conllu", ONE);
    assertThat(comments(run(PARSE, text, trees, text).succeeded(), "newdoc|sent_id"))
        .containsExactly(
            "# newdoc id = " + text,
            "# sent_id = " + text + "-1",
            "# newdoc id = " + trees,
            "# sent_id = 1",
            "# newdoc id = " + text + "-2",
            "# sent_id = 3");
  }

  @Test
  void onlyConlluReplacesTheConlluThatItCameFrom() throws IOException {
    Path trees = file("trees", ONE);
    Path named = file("b.conllu", ONE);
    Path text = file("a.txt", "a");
    run(PARSE, trees, "--output", "svg", "-o", trees).refused("this is the output too");
    run(PARSE, trees, "--input", "text", "-o", trees).refused("this is the output too");
    run(PARSE, text, "-o", text).refused("this is the output too");
    pipe(ONE, "show", "--output", "svg", "-o", named).refused("only CoNLL-U may replace");
    assertThat(List.of(trees, named)).allSatisfy(file -> assertThat(file).hasContent(ONE));
    assertThat(text).hasContent("a");
  }

  @Test
  void theModelInUseIsNotReplaced() throws IOException {
    Path model = Files.createDirectory(temp.resolve("model"));
    try (Stream<Path> files = Files.list(FULL)) {
      for (Path file : files.toList()) {
        Files.copy(file, model.resolve(file.getFileName()));
      }
    }
    for (String name : List.of("model.safetensors", "stemma.json")) {
      pipe(ONE, "parse", "--model", model, "-o", model.resolve(name)).refused("the output too");
      assertThat(model.resolve(name)).hasSameBinaryContentAs(FULL.resolve(name));
    }
  }

  private static List<String> comments(String conllu, String keys) {
    return conllu.lines().filter(line -> line.matches("# (" + keys + ").*")).toList();
  }
}
