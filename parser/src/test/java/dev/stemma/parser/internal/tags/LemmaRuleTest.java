package dev.stemma.parser.internal.tags;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LemmaRuleTest {
  @ParameterizedTest
  @CsvSource({
    "cats,cat,Dogs,dog",
    "Paris,Paris,McCoy,McCoy",
    "london,London,ROME,Rome",
    "tries,try,Flies,fly",
    "gesagt,sagen,gefragt,fragen",
    "was,be,WAS,be",
    "usa,USA,un,UN"
  })
  void aRuleCarriesOverToOtherWords(String form, String lemma, String other, String expected) {
    LemmaRule rule = LemmaRule.of(form, lemma);
    assertThat(fitting(other)).accepts(rule);
    assertThat(rule.apply(other)).isEqualTo(expected);
  }

  @Test
  void aRuleNeedsItsEndsAndLeavesSomething() {
    assertThat(fitting("dog")).rejects(LemmaRule.of("cats", "cat"));
    assertThat(fitting("s")).rejects(LemmaRule.of("cats", "cat"));
    assertThat(fitting("aba")).rejects(LemmaRule.of("abxxxba", "xxx"));
    assertThat(LemmaRule.of("cats", "cat").apply("a s")).isEqualTo("a");
  }

  @Test
  void anyPairHasARuleThatGivesItsLemma() {
    RandomGenerator random = new SplittableRandom(1);
    int[] letters = "abAßİΣς😀😁_".codePoints().toArray();
    Supplier<String> word =
        () ->
            random
                .ints(1 + random.nextInt(6), 0, letters.length)
                .mapToObj(i -> Character.toString(letters[i]))
                .collect(Collectors.joining());
    for (int i = 0; i < 2_000; i++) {
      String form = word.get();
      String lemma = word.get();
      LemmaRule rule = LemmaRule.of(form, lemma);
      assertThat(fitting(form)).accepts(rule);
      assertThat(rule.apply(form)).isEqualTo(lemma);
    }
  }

  private static Predicate<LemmaRule> fitting(String form) {
    return rule -> new LemmaRules(List.of(rule)).fitting(form).length > 0;
  }
}
