package dev.stemma.parser.internal.tags;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stemma.parser.Conllu;
import dev.stemma.parser.internal.ud.Choice;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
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
    Lemmatizer unchanged = new Lemmatizer(new LemmaRules(List.of(LemmaRule.SAME)), lexicon);

    assertThat(unchanged.lemma("found", "found", PAST, List.of(new Choice<>(0, 0))))
        .isEqualTo("find");
    assertThat(unchanged.lemma("found", "found", BARE, List.of(new Choice<>(0, 0))))
        .isEqualTo("found");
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

  @Test
  void aLemmaHasTheCapitalsThatItAlwaysHad() {
    Lexicon names =
        Lexicon.of(
            Conllu.read(
                """
                1 Welsh Welsh ADJ JJ _ 0 root _ _
                2 Grand Grand ADJ JJ _ 1 conj _ _
                3 grand grand ADJ JJ _ 1 conj _ _
                """),
            List.of());
    Tags adjective = new Tags("ADJ", "JJ", "_");

    assertThat(lemma("welsh", adjective, names)).isEqualTo("Welsh");
    assertThat(lemma("welsh", BARE, names)).isEqualTo("welsh");
    assertThat(lemma("grand", adjective, names)).isEqualTo("grand");

    Lexicon adapted =
        Lexicon.of(
                Conllu.read(
                    "1 Grand Grand ADJ JJ _ 0 root _ _\n2 Irish Irish ADJ JJ _ 1 conj _ _\n"),
                List.of())
            .union(names);
    assertThat(Stream.of("grand", "irish", "welsh").map(form -> lemma(form, adjective, adapted)))
        .containsExactly("grand", "Irish", "Welsh");
  }

  @Test
  void aWordThatIsDrawnOutHasThePlainLemma() {
    assertThat(lemma("gaaaaze", BARE, lexicon)).isEqualTo("gaze");
    assertThat(lemma("zzzork", BARE, lexicon)).isEqualTo("zzzork");
  }

  @Test
  void theFittingRulesAreAllThatFit() {
    List<String> forms = List.of("Dogs", "was", "ran", "I", "undone", "’s", "RUNS", "a");
    List<String> lemmas = List.of("dog", "be", "run", "I", "do", "'s", "Run", "a");
    List<LemmaRule> rules =
        IntStream.range(0, forms.size())
            .mapToObj(i -> LemmaRule.of(forms.get(i), lemmas.get(i)))
            .toList();

    for (String form : forms) {
      assertThat(new LemmaRules(rules).fitting(form))
          .containsExactly(
              IntStream.range(0, rules.size())
                  .filter(i -> rules.get(i).edit().fits(rules.get(i).casing().apply(form)))
                  .toArray());
    }
  }

  private static String lemma(String form, Tags tags, Lexicon known) {
    LemmaRules rules = new LemmaRules(RULES);
    return new Lemmatizer(rules, known)
        .lemma(
            form,
            form,
            tags,
            IntStream.of(rules.fitting(form)).mapToObj(rule -> new Choice<>(rule, -rule)).toList());
  }
}
