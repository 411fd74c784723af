package dev.stemma.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** {@code search} and {@code extract}. */
class SearchCommandTest extends CommandFixture {
  private static final List<String> FULL =
      List.of(
          "--device", "cpu", "--model", "../parser/src/test/resources/format-1/all-tasks/model");
  private static final String PATTERN = "{}=v >obj {}=o";
  private static final String CORPUS =
      """
      # newdoc id = r1
      # meta::stars = 5
      1~Yes~yes~INTJ~_~_~0~root~_~_

      # lang = de
      1~Iss~essen~VERB~_~_~0~root~_~_
      2~das~der~DET~_~_~3~det~_~_
      3~Brot~Brot~NOUN~_~_~1~obj~_~_

      # newdoc id = r2
      # sent_id = s
      1~Iss~essen~VERB~_~_~0~root~_~_
      2~=A1\033~es~PRON~_~_~1~obj~_~_

      """
          .replace('~', '\t');

  @Test
  void matchesAreShownInContextAndSteerNoTerminal() {
    assertThat(pipe(CORPUS, "search", PATTERN).succeeded())
        .isEqualTo("r1/2\t[v: Iss] das [o: Brot]\nr2/s\t[v: Iss] [o: =A1<U+001B>]\n");
    assertThat(pipe(CORPUS, "search", "{word:no}").err()).contains("No match.");
    assertThat(pipe("1\ta" + "\t_".repeat(8), "extract", "triples").err()).contains("no trees");
  }

  @Test
  void aRowOfCsvHasItsDocument() {
    assertThat(pipe(CORPUS, "search", PATTERN, "--columns", "v.lemma,o.phrase").succeeded().lines())
        .containsExactly(
            "\uFEFFdoc_id,sent_id,lang,sentence,v.lemma,o.phrase,stars,other",
            "r1,2,de,Iss das Brot,essen,das Brot,5,",
            "r2,s,,\"Iss =A1\033\",essen,\"'=A1\033\",,");
  }

  @Test
  void matchesAreCounted() {
    assertThat(pipe(CORPUS, "search", "{}", "--count", "match.lemma").succeeded())
        .startsWith("      2  essen\n      1  yes\n");
    assertThat(
            pipe(CORPUS, "search", PATTERN, "--count", "lang,meta::stars", "--output", "csv")
                .succeeded())
        .startsWith("\uFEFFlang,meta::stars,count\nde,5,1\n");
    Result misspelt = pipe(CORPUS, "search", PATTERN, "--count", "meta::STARS,meta::star");
    assertThat(misspelt.succeeded()).startsWith("      1  5\t\n");
    assertThat(misspelt.err()).contains("has the column star.");
  }

  @Test
  void sentencesAreMarkedAndStayInTheirDocuments() {
    assertThat(pipe(CORPUS, "search", PATTERN, "--output", "conllu").succeeded())
        .startsWith("# newdoc id = r1\n# meta::stars = 5\n# lang = de\n1\tIss")
        .contains("\tMatch=o\n");
  }

  @Test
  void textIsParsedAsItGoes() throws IOException {
    assertThat(pipe("id,text\nx,a\n", "search", "{$}", FULL).succeeded()).isEqualTo("x/1\t[a]\n");
    Path trees = file("a.conllu", CORPUS);
    assertThat(run("search", "{word:Brot}", trees, trees).succeeded()).hasLineCount(2);
  }

  @Test
  void mistakesAreRefusedBeforeAnyWork() throws IOException {
    Path trees = file("a.conllu", CORPUS);
    run("search", "{} >obj", trees).refused("\n  {} >obj\n         ^");
    run("search", PATTERN, trees, "--count", "x.lemma").refused("no node 'x'");
    run("search", PATTERN, trees, "--output", "conllu", "-o", trees).refused("the output too");
    run("extract", "verbs", trees).refused("Choose from triples, phrases");
    assertThat(trees).hasContent(CORPUS);
  }

  @Test
  void triplesAndPhrasesAreExtracted() {
    assertThat(pipe(CORPUS, "extract", "triples").succeeded())
        .startsWith("r1/2\t? | essen | das Brot\n");
    assertThat(pipe(CORPUS, "extract", "triples", "--output", "csv").succeeded())
        .contains("\nr1,2,de,Iss das Brot,,essen,das Brot,active,FALSE,,,Brot,,1,3,5,\n");
    assertThat(pipe(CORPUS, "extract", "phrases", "--output", "csv").succeeded())
        .contains(",das Brot,Brot,3,Brot,obj,");
  }
}
