package dev.stemma.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What {@code parse} must neither lose nor misread, under default settings. */
class UsersFilesTest extends CommandFixture {
  private static final List<String> TREE = List.of("parse", "--device", "cpu", "--model", MODEL);
  private static final List<String> FULL =
      List.of(
          "parse",
          "--device",
          "cpu",
          "--model",
          "../parser/src/test/resources/format-1/all-tasks/model");
  private static final String ONE = rows("1 e _ _ _ _ _ _ _ _\n\n");
  private static final String PARSED = rows("1 e _ _ _ _ 0 root _ _\n\n");

  @Test
  void anEmptyNodeKeepsItsEntityAndAHead() {
    String input =
        rows("1 a _ _ _ _ 0 root 0:root _\n1.1 it it PRON _ _ _ _ 1:obj Entity=(e1--1)\n");
    assertThat(pipe(input, FULL).succeeded())
        .contains(rows("1.1 it it PRON _ _ _ _ 1:obj Entity=(e1--1)\n"));
  }

  @Test
  void probabilitiesGoWithTheirArcs() {
    String scored = rows("1 e _ _ _ _ 0 old _ HeadProb=0.1|K=V|LabelProb=0.2\n");
    assertThat(pipe(scored, TREE).succeeded()).isEqualTo(rows("1 e _ _ _ _ 0 root _ K=V\n\n"));
  }

  @ParameterizedTest
  @CsvSource({"gz, 1f8b", "XZ, fd37", "bz2, 425a"})
  void theOutputIsCompressedByItsName(String ending, String signature) throws IOException {
    Path out = temp.resolve("out.conllu." + ending);
    pipe(ONE, TREE, "-o", out).succeeded();
    assertThat(HexFormat.of().formatHex(Files.readAllBytes(out))).startsWith(signature);
    assertThat(run(TREE, out).succeeded()).isEqualTo(PARSED);
  }

  @ParameterizedTest
  @ValueSource(strings = {"out.zip", "out.conllu.zst", "out.tar.gz"})
  void otherArchivesAreNotFaked(String name) {
    pipe(ONE, TREE, "-o", temp.resolve(name)).refused("writes no such archive");
    assertThat(temp).isEmptyDirectory();
  }

  @Test
  void whatIsNotTextIsRefusedWithItsCause() throws IOException {
    Path tar = temp.resolve("corpus.tar.gz");
    try (var out = new TarArchiveOutputStream(new GZIPOutputStream(Files.newOutputStream(tar)))) {
      out.putArchiveEntry(new TarArchiveEntry("a"));
      out.closeArchiveEntry();
    }
    run(FULL, tar).refused("corpus.tar.gz: this is a tar archive");
    pipe("%PDF-1.7\n1 0 obj\n", FULL).refused("a PDF document");
    pipe("{\\rtf1\\ansi Hello}", FULL).refused("a formatted document");
    byte[] noise = new byte[2_000];
    new SplittableRandom(1).nextBytes(noise);
    run(FULL, Files.write(temp.resolve("noise"), noise)).refused("binary data");
    run(FULL, temp.resolve("noise"), "--encoding", "latin1").refused("binary data");
  }

  @ParameterizedTest
  @ValueSource(strings = {" ", "    ", ",", ";", "\u00A0"})
  void conlluWithoutItsTabsIsRefused(String separator) {
    for (String text : List.of(ONE, rows("# a\n1 New~York _ X _ _ 0 root 0:root _\n"))) {
      pipe(text.replace("\t", separator), FULL).refused("tabs of this CoNLL-U have become");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a\0 stray \u0001 one\u001A",
        "1 2 3 4 5 6 7 8 9 10",
        "1 cup of milk and then 2 eggs 3 pears",
        "%PDF-1.4 is a header",
        "\u001B[1ma\u001B[0m \u001B[1mb\u001B[0m \u001B[1mc\u001B[0m \u001B[1md\u001B[0m"
      })
  void oddTextIsStillText(String text) {
    assertThat(pipe(text, FULL).succeeded()).startsWith("# newpar");
  }

  @Test
  void conlluPlusIsReadByItsHeaderAndKeepsItsOtherColumns() {
    String ten = "# global.columns = ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC";
    String plus =
        rows("# global.columns = NER FORM MISC A:B\nB|x\\p e NER=own 1:v\n\n_ # NER=own _\n");
    String parsed =
        rows(
            ten
                + " NER A:B\n1 e _ _ _ _ 0 root _ NER=own B|x\\p 1:v\n\n1 # _ _ _ _ 0 root _ NER=own _ _\n\n");
    assertThat(pipe(plus, TREE).succeeded()).isEqualTo(parsed);
    assertThat(pipe(parsed, TREE).succeeded()).isEqualTo(parsed);
    assertThat(pipe("#\u00A0global.columns=id\u00A0FORM \n\n1\te\n", TREE).succeeded())
        .isEqualTo(ten + "\n" + PARSED);
    assertThat(pipe(ONE + "# global.columns = FORM NER\ne\tO\n", TREE).succeeded())
        .isEqualTo(PARSED + rows("1 e _ _ _ _ 0 root _ NER=O\n\n"));
    pipe("# global.columns = ID LEMMA\n1\te\n", TREE).refused(":1: global.columns must name FORM");
    pipe("# global.columns = ID FORM\n1\te\tx\n", TREE).refused(":2: expected 2 columns");
  }

  @Test
  void eachOfSeveralTextsIsADocument() throws IOException {
    Path text = file("my text", "a");
    String id = "# newdoc id = " + text.toString().replace(' ', '_');
    String out = run(FULL, file("c.conllu", "# sent_id = 2\n" + ONE), text, text).succeeded();
    assertThat(out.lines().filter(line -> line.matches("# (newdoc|sent_id).*")))
        .containsExactly("# sent_id = 2", id, "# sent_id = 3", id + "-2", "# sent_id = 4");
    assertThat(run(FULL, text).succeeded()).doesNotContain("newdoc");
  }

  @Test
  void evalMarksWhatWasCopied() throws IOException {
    Path gold = file("gold.conllu", rows("1 e E X _ _ 0 root _ _\n"));
    Path parsed = file("parsed.conllu", run(TREE, gold).succeeded());
    assertThat(parsed).content().startsWith("# copied_columns = LEMMA UPOS\n1\te\tE\tX\t");
    assertThat(run("eval", gold, parsed).succeeded().lines().filter(l -> l.endsWith("copied")))
        .map(line -> line.split(" ", 2)[0])
        .containsExactly("UPOS", "AllTags", "Lemmas", "MLAS", "BLEX");
    assertThat(run("eval", "--json", gold, parsed).succeeded()).contains("\"copied\": [\"UPOS\", ");
    assertThat(run(FULL, parsed).succeeded()).doesNotContain("copied");
  }

  /** Makes tabs of the spaces in all lines but comments, and spaces of tildes. */
  private static String rows(String text) {
    return text.lines()
        .map(
            line ->
                (line.startsWith("#") ? line : line.replace(' ', '\t').replace('~', ' ')) + "\n")
        .collect(Collectors.joining());
  }
}
