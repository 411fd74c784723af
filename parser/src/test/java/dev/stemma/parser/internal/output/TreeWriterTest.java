package dev.stemma.parser.internal.output;

import static dev.stemma.parser.OutputFormat.TREE;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TreeWriterTest {
  @Test
  void theTreeIsDrawnWithWhatTheGraphAdds() {
    assertThat(Written.as(TREE, Written.GAPPING.replaceAll("\\|?HeadProb\\S+", "|x")))
        .isEqualTo(
            """
            [g1] Ann's got tea, Bo milk
              ╭─── 1    Ann   PROPN  nsubj
              ├─── 2    's    AUX    aux
            ──┼─── 3    got   VERB   root
              ├─── 4    tea   NOUN   obj
              │ ╭─ 5    ,     PUNCT  punct   + punct of ∅ (6.1)
              ╰─┼─ 6    Bo    PROPN  conj    + nsubj of ∅ (6.1)
                │  6.1  ∅     VERB           + conj of got (3)
                ╰─ 7    milk  NOUN   orphan  + obj of ∅ (6.1)

            """);
  }

  @Test
  void scoresAreShownAndDoubtIsMarked() {
    assertThat(Written.as(TREE, Written.GAPPING))
        .contains("head 0.99, label 0.98\n", "head 0.51, label 0.90 ?");
  }

  @Test
  void aLinePassesUnderAStemThatItCrosses() {
    int[] heads = {0, 3, 0, 2, 2, 1};
    assertThat(
            Written.as(TREE, Written.tree(5, id -> heads[id]))
                .lines()
                .map(l -> l.split("\\d", -1)[0]))
        .containsSequence("    ╭─┬─ ", "──┬─│─│─ ", "  ├─┴─│─ ", "  ╰───│─ ", "      ╰─ ");
  }

  @Test
  void wordsWithNoHeadsAreAPlainList() {
    assertThat(Written.as(TREE, "1 Dogs _ NOUN _ _ _ _ 2:nsubj _\n2 bark _ _ _ _ _ _ 0:root _\n"))
        .isEqualTo("Dogs bark\n 1  Dogs  NOUN  + nsubj of bark (2)\n 2  bark        + root\n\n");
  }

  @Test
  void aCycleIsToldInWords() {
    assertThat(Written.as(TREE, Written.tree(2, id -> 3 - id)))
        .contains("dep of w (2)", "dep of w (1)");
  }

  @Test
  void theLongestChainStaysNarrowAndLosesNoHead() {
    List<String> lines =
        Written.as(TREE, Written.tree(2000, id -> id - 1)).lines().skip(1).toList();
    assertThat(lines).hasSize(2001).allMatch(line -> line.length() < 100);
    assertThat(lines.get(1999)).endsWith("dep of w (1999)");
  }

  @ParameterizedTest
  @CsvSource({
    "漢字, 4",
    "e\u0301e\u0301, 2",
    "👩‍👩‍👧, 2",
    "🇫🇷, 2",
    "❤️, 2",
    "ｶ, 1",
    "한글, 4",
    "की, 2"
  })
  void columnsStayAligned(String form, int cells) {
    String rows = "1 " + form + " _ X _ _ _ _ _ _\n2 abcde _ X _ _ _ _ _ _\n";
    assertThat(Written.as(TREE, rows)).contains(" 1  " + form + " ".repeat(7 - cells) + "X\n");
  }

  @Test
  void nothingSteersTheTerminal() {
    assertThat(Written.as(TREE, Written.hostile()))
        .contains("<U+001B>[2J<U+009B><U+0000>", "# error = in:6:")
        .containsOnlyOnce("# error")
        .doesNotContainPattern("[\\p{Cc}\\p{Cf}\\p{Zl}&&[^\n]]");
  }
}
