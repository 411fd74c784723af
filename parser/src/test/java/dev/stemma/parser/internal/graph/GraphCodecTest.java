package dev.stemma.parser.internal.graph;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stemma.parser.Conllu;
import dev.stemma.parser.EmptyNode;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.score.Counts;
import dev.stemma.parser.score.Metric;
import dev.stemma.parser.score.Scorer;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GraphCodecTest {
  private static final Sentence GAPPED =
      Conllu.graph(
          """
          Ann Ann _ 2:nsubj; took take _ 0:root; tea tea _ 2:obj; and and _ 5.1:cc
          Bob Bob _ 5.1:nsubj; 5.1 2:conj:and; milk milk _ 5.1:obj""");

  @ParameterizedTest
  @CsvSource(
      delimiter = '=',
      textBlock =
          """
          go go _ 0:root; In in _ 3:case; Rome Rome _ 1:obl:in = root case obl:[case]
          go go _ 0:root; out out _ 4:case; of of _ 2:fixed; it it _ 1:obl:out_of = root case fixed obl:[case]
          to to _ 2:mark; go go _ 3:advcl:to; run run _ 0:root; its its _ 3:nmod:poss = mark advcl:[mark] root nmod:poss
          in in _ 2:case; A A _ 0:root; B B _ 2:conj:or|5:obl:in; or or _ 5:cc; C C _ 2:conj:or = case root conj:[cc] obl:[case] cc conj:[cc]
          hut hut _ 0:root|4:obl:in; in in _ 3:case; which which _ 1:ref; sat sit _ 1:acl:relcl = root obl:[ref] case ref acl:relcl
          """)
  void lexicalPartsGoAndComeBack(String rows, String labels) {
    Sentence gold = Conllu.graph(rows);
    List<Edge> edges = GraphCodec.encode(gold);
    assertThat(edges).extracting(Edge::label).containsExactly(labels.split(" ", -1));
    assertThat(GraphCodec.decode(gold, gold, edges)).isEqualTo(gold);
  }

  @Test
  void morphologicalCaseComesFromTheFeatures() {
    Sentence gold =
        Conllu.graph(
            "eina eiti _ 0:root; į į _ 3:case; namą namas Case=Acc|Number=Sing 1:obl:arg:į:acc");
    List<Edge> edges = GraphCodec.encode(gold);
    assertThat(edges.getLast().label()).isEqualTo("obl:arg:[case]:[morph]");
    Sentence other = Conllu.graph("eina eiti _ _; su su _ _; juo jis Case=Ins _");
    assertThat(GraphCodec.decode(gold, other, edges).words().getLast().dependencies())
        .isEqualTo("1:obl:arg:su:ins");
  }

  @Test
  void aPlaceholderWithNothingValidIsDropped() {
    Sentence words = Conllu.graph("go go _ _; @ @ _ _; home home Case=Acc,Dat _");
    List<Edge> edges =
        List.of(
            new Edge(0, 1, "root"),
            new Edge(3, 2, "case"),
            new Edge(1, 3, "obl:[case]:[mark]:[morph]"));
    assertThat(GraphCodec.decode(words, words, edges).words().getLast().dependencies())
        .isEqualTo("1:obl");
  }

  @Test
  void anEmptyNodeBecomesPathsAndComesBackOnce() {
    List<Edge> edges = GraphCodec.encode(GAPPED);
    assertThat(edges)
        .contains(new Edge(2, 4, "conj:[cc]>cc"), new Edge(2, 6, "conj:[cc]>obj"))
        .hasSize(6);
    Sentence restored = GraphCodec.decode(GAPPED, GAPPED, edges);
    assertThat(restored.emptyNodes())
        .containsExactly(new EmptyNode(4, 1, "_", "_", "_", "_", "_", "2:conj:and", "_"));
    assertThat(restored.words().getLast().dependencies()).isEqualTo("4.1:obj");
  }

  @Test
  void collapsedScoringCountsPathsWhereverTheirNodesStand() {
    Sentence moved = GraphCodec.decode(GAPPED, GAPPED, GraphCodec.encode(GAPPED));
    Sentence wrong =
        GraphCodec.decode(
            GAPPED,
            GAPPED,
            GraphCodec.encode(GAPPED).stream()
                .map(e -> e.withLabel(e.label().replace(">obj", ">iobj")))
                .toList());
    var collapsing = new Scorer.Options(false, false, true);
    assertThat(Scorer.score(List.of(GAPPED), List.of(moved), collapsing).of(Metric.ELAS))
        .isEqualTo(new Counts(6, 6, 6, OptionalInt.empty()));
    assertThat(Scorer.score(List.of(GAPPED), List.of(wrong), collapsing).of(Metric.ELAS))
        .isEqualTo(new Counts(5, 6, 6, OptionalInt.empty()));
    assertThat(
            Scorer.score(List.of(GAPPED), List.of(wrong), Scorer.Options.OFFICIAL).of(Metric.ELAS))
        .isEqualTo(new Counts(3, 3, 3, OptionalInt.empty()));
  }

  @Test
  void aCycleOfEmptyNodesEnds() {
    Sentence gold = Conllu.graph("a a _ 0:root; 1.1 1:x|1.2:y; 1.2 1.1:z; b b _ 1.2:w");
    assertThat(GraphCodec.encode(gold))
        .containsExactly(new Edge(0, 1, "root"), new Edge(1, 2, "x>z>w"));
  }

  @Test
  void anUnknownLabelBacksOffToAKnownOne() {
    Set<String> known = Set.of("obl", "obl:arg", "conj");
    assertThat(GraphCodec.backOff("obl:arg:x:y", known::contains)).contains("obl:arg");
    assertThat(GraphCodec.backOff("conj:and>obl", known::contains)).isEmpty();
  }

  @Test
  void aRelativePronounLosesItsTreeArcUnlessThatCutsItOff() {
    Edge subject = new Edge(3, 2, "nsubj");
    List<Edge> edges =
        List.of(new Edge(0, 1, "root"), subject, new Edge(1, 2, "ref"), new Edge(1, 3, "acl"));
    assertThat(TreeMerge.withoutReplacedArcs(edges, Set.of(subject)))
        .doesNotContain(subject)
        .hasSize(3);
    assertThat(TreeMerge.withoutReplacedArcs(edges, Set.of())).isEqualTo(edges);
    Edge only = new Edge(1, 2, "obj");
    List<Edge> loop =
        List.of(new Edge(0, 1, "root"), only, new Edge(3, 2, "ref"), new Edge(2, 3, "acl"));
    assertThat(TreeMerge.withoutReplacedArcs(loop, Set.of(only))).isEqualTo(loop);
  }
}
