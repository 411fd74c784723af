package dev.stemma.parser.internal.graph;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stemma.parser.Conllu;
import dev.stemma.parser.Sentence;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeptNodesTest {
  private static final List<Edge> GAPPING =
      List.of(new Edge(0, 1, "root"), new Edge(1, 2, "conj>nsubj"), new Edge(1, 3, "conj>obj"));
  private static final List<Edge> TREE =
      List.of(new Edge(0, 1, "root"), new Edge(1, 2, "conj"), new Edge(2, 3, "obj"));

  /** A line is "ID DEPS MISC", and the lines are apart by semicolons. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '/',
      textBlock =
          """
          true  / 1 _ _;1.1 1:x K=V;2 1.1:y _;3 _ _ / 1 0:root _;1.1 1:conj K=V;2 1.1:nsubj _;3 1.1:obj _
          true  / 1 _ _;2 _ _;3 _ _;3.1 1:conj:and K=V / 1 0:root _;2 3.1:nsubj _;3 3.1:obj _;3.1 1:conj K=V
          true  / 1 _ _;2 _ _;2.1 1:obj K=V;3 _ _ / 1 0:root _;2 2.2:nsubj _;2.1 1:obj K=V;2.2 1:conj _;3 2.2:obj _
          true  / 1 _ _;2 _ Entity=(e1--2;3 _ Entity=e1) / 1 0:root _;2 3.1:nsubj Entity=(e1--2;3 3.1:obj Entity=e1);3.1 1:conj _
          false / 1 _ _;1.1 1:x K=V;2 1.1:y _;3 _ _ / 1 0:root _;1.1 1:x K=V;2 1:conj _;3 2:obj _
          false / 0.1 1:x _;0.2 0.1:y K=V;1 _ _;2 _ _;3 _ _ / 0.1 1:dep K=V;1 0:root _;2 1:conj _;3 2:obj _
          false / 1 _ Entity=(e1--3;1.1 1:x _;2 _ Entity=e1);3 _ _ / 1 0:root Entity=(e1--3;1.1 1:x _;2 1:conj Entity=e1);3 2:obj _
          """)
  void annotatedNodesJoinTheNewGraph(boolean predictsNode, String input, String expected) {
    Sentence old = sentence(input);
    assertThat(GraphCodec.decode(old, Sentence.of(old.forms()), predictsNode ? GAPPING : TREE))
        .isEqualTo(sentence(expected));
  }

  private static Sentence sentence(String lines) {
    return Conllu.read(lines.replaceAll("([\\d.]+) (\\S+) ([^;]+);?", "$1 _ _ _ _ _ _ _ $2 $3\n"))
        .getFirst();
  }
}
