package dev.stemma.train.internal.data;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stemma.parser.Input;
import dev.stemma.parser.Task;
import dev.stemma.parser.internal.ud.UdRule;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class RuleStatsTest {
  private static final String TREE =
      """
      1\tsalt\t_\tNOUN\t_\t_\t%d\t%s\t_\t_
      2\tpepper\t_\tNOUN\t_\t_\t%d\t%s\t_\t_

      """;

  @Test
  void aTreebankIsHeldOnlyToTheRulesThatItKeeps() {
    assertThat(rules(TREE.formatted(0, "root", 1, "conj"))).containsExactly(UdRule.values());
    assertThat(rules(TREE.formatted(2, "conj", 0, "root")))
        .contains(UdRule.ONE_SUBJECT)
        .doesNotContain(UdRule.HEAD_COMES_FIRST);
  }

  @Test
  void anotherStandardIsHeldToNone() {
    assertThat(rules(TREE.formatted(2, "nn", 0, "root"))).isEmpty();
  }

  private static List<UdRule> rules(String tree) {
    return CorpusStats.of(
            Input.ofText(tree.repeat(30), "test").sentences().toList(), Set.of(Task.TREE))
        .rules();
  }
}
