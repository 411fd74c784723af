package dev.stemma.parser.internal.tags;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stemma.parser.Conllu;
import java.util.List;
import org.junit.jupiter.api.Test;

class LemmatizerTest {
  private static final Tags PAST = new Tags("VERB", "VBD", "_");
  private static final Tags BARE = new Tags("VERB", "VB", "_");

  /** From the best-scoring to the worst. */
  private static final List<LemmaRule> RULES =
      List.of(
          LemmaRule.of("brought", "bring"),
          LemmaRule.of("walked", "walk"),
          LemmaRule.of("moved", "move"),
          LemmaRule.SAME);

  private final Lexicon lexicon =
      Lexicon.of(
          Conllu.read(
              """
              1 found find  VERB VBD _ 0 root  _ _
              2 found found VERB VB  _ 1 xcomp _ _
              """),
          List.of(
              new Lexicon.Entry("sought", "seek", "VERB"), new Lexicon.Entry("gaze", "gaze", "_")));

  @Test
  void aListedFormGetsItsLemmaThoughNoRuleGivesIt() {
    assertThat(lemma("sought", PAST, Lexicon.EMPTY)).isEqualTo("sing");
    assertThat(lemma("sought", PAST, lexicon)).isEqualTo("seek");
    assertThat(lemma("Sought", PAST, lexicon)).isEqualTo("seek");
  }

  @Test
  void aRuleThatGivesAKnownWordWins() {
    assertThat(lemma("gazed", PAST, Lexicon.EMPTY)).isEqualTo("gaz");
    assertThat(lemma("gazed", PAST, lexicon)).isEqualTo("gaze");
    assertThat(lemma("re-gazed", PAST, lexicon)).isEqualTo("re-gaze");
    assertThat(lemma("zorked", PAST, lexicon)).isEqualTo("zork");
  }

  @Test
  void theTagsTellTwoWordsOfOneSpellingApart() {
    Lemmatizer unchanged = new Lemmatizer(List.of(LemmaRule.SAME), lexicon);

    assertThat(unchanged.lemma("found", "found", PAST, _ -> 0)).isEqualTo("find");
    assertThat(unchanged.lemma("found", "found", BARE, _ -> 0)).isEqualTo("found");
  }

  @Test
  void anAddressIsItsOwnLemma() {
    assertThat(List.of("https://example.org/Moved", "Ann@Moved"))
        .allMatch(form -> lemma(form, PAST, lexicon).equals(form));
  }

  @Test
  void aPartOfASplitWordIsNotListed() {
    Lexicon split =
        Lexicon.of(
            Conllu.read(
                """
                1 over overtake VERB VBD _ 0 root     _ _
                2 took _        X    _   _ 1 goeswith _ _
                """),
            List.of());

    assertThat(split.lemmas("over", "VERB")).isEmpty();
  }

  private static String lemma(String form, Tags tags, Lexicon known) {
    return new Lemmatizer(RULES, known).lemma(form, form, tags, rule -> -rule);
  }
}
