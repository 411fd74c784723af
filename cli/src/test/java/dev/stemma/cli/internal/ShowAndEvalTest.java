package dev.stemma.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The commands that need no model. */
class ShowAndEvalTest extends CommandFixture {
  private static final String FIRST =
      "# sent_id = a,1\n"
          + rows("1 Dogs _ NOUN _ _ 2 nsubj:pass _ _", "2 bark _ VERB _ _ 0 root _ _");
  private static final String SECOND =
      rows("1 Go _ VERB _ _ 0 root _ _", "2 ! _ PUNCT _ _ 1 punct _ _");

  private Path gold;
  private Path system;

  @BeforeEach
  void write() throws IOException {
    gold = file("gold.conllu", FIRST + SECOND);
    system = file("system.conllu", (FIRST + SECOND).replace("nsubj:pass", "obj"));
  }

  @Test
  void showDrawsAndConvertsTreesAsTheyAre() {
    assertThat(run("show", gold).succeeded())
        .contains("[a,1] Dogs bark", "╭─ 1  Dogs  NOUN  nsubj:pass");
    assertThat(run("show", gold, "--output", "conllu").succeeded()).isEqualTo(FIRST + SECOND);
    assertThat(pipe(FIRST, "show", "--output", "json").succeeded())
        .contains("\"deprel\":\"nsubj:pass\"");
    assertThat(run("show", gold, "--output", "svg").succeeded()).contains(">nsubj:pass</text>");
    pipe("Dogs bark.", "show").refused("standard input:1: expected 10 columns");
  }

  @Test
  void showPicksSentencesByIdOrByNumber() {
    assertThat(run("show", gold, "--output", "conllu", "--id", "a,1").succeeded()).isEqualTo(FIRST);
    assertThat(run("show", gold, "--output", "conllu", "--id", 2).succeeded()).isEqualTo(SECOND);
    run("show", gold, "--id", 2, "--id", "b", "--output", "conllu", "-o", system)
        .refused("No sentence has the id 'b'");
    assertThat(system).content().contains("obj");
  }

  @Test
  void neitherCommandWritesOverATreebank() {
    run("show", gold, "--output", "svg", "-o", gold).refused("this is the output too");
    run("eval", "--report", gold, system, system).refused("is no web page");
    assertThat(gold).hasContent(FIRST + SECOND);
  }

  @Test
  void evalBreaksTheScoreDown() {
    assertThat(run("eval", gold, system, "--by", "label", "--no-punct").succeeded())
        .isEqualTo(
            """
            Label  Gold  System  Correct  Precision  Recall      F1
            nsubj     1       0        0       0.00    0.00    0.00
            obj       0       1        0       0.00    0.00    0.00
            root      2       2        2     100.00  100.00  100.00
            """);
    assertThat(run("eval", gold, system, "--by", "label", "--json", "--subtypes").succeeded())
        .startsWith("{\"nsubj:pass\":{\"precision\":0.0,\"recall\":0.0,\"f1\":0.0},");
    assertThat(run("eval", gold, system, "--by", "arc-length").succeeded())
        .containsPattern("\n1 +2 +2 +1 ");
    assertThat(run("eval", gold, system, "--confusions", "--json").succeeded())
        .isEqualTo("[{\"gold\":\"nsubj\",\"system\":\"obj\",\"count\":1,\"withRightHead\":1}]\n");
    run("eval", gold, system, "--by", "colour").refused("label, tag, arc-length");
  }

  @Test
  void evalComparesTwoSystems() {
    Path report = temp.resolve("report.html");
    assertThat(run("eval", gold, system, gold, "--samples", 200, "--report", report).succeeded())
        .containsPattern("LAS +75.00 +\\[50.00, 100.00] +100.00 .* \\+25.00 .* 1.0000")
        .contains("so few sentences");
    assertThat(report).content().contains("A misses 1 of 2", "B misses 0 of 2");
    assertThat(run("eval", gold, system, gold, "--by", "label").succeeded())
        .containsPattern("nsubj +1 +0.00 +100.00 +\\+100.00");
    assertThat(run("eval", gold, system, gold, "--by", "tag", "--json").succeeded())
        .startsWith("{\"NOUN\":{\"a\":{\"precision\":0.0,");
    run("eval", gold, system, gold, "--samples", 0).refused("--samples is 0");
    run("eval", gold, system, gold, "--confusions").refused("for one system");
  }

  private static String rows(String... spaced) {
    return String.join("\n", spaced).replace(' ', '\t') + "\n\n";
  }
}
