package dev.stemma.parser.search;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stemma.parser.Input;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.SharedData;
import edu.stanford.nlp.semgraph.SemanticGraph;
import edu.stanford.nlp.semgraph.semgrex.SemgrexPattern;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("external")
class SemgrexOracleTest {
  /** The same matches, each as often, in every sentence. */
  @ParameterizedTest
  @ValueSource(strings = {"tree", "graph"})
  void coreNlpFindsTheSameInEwt(String kind) throws Exception {
    boolean enhanced = kind.equals("graph");
    Path file = SharedData.resolve("en_ewt_2.16/en_ewt-ud-dev.conllu");
    List<SemanticGraph> graphs = CoreNlp.read(file, enhanced);
    List<Sentence> sentences;
    try (Stream<Sentence> read = Input.of(file).sentences()) {
      sentences = read.toList();
    }
    assertThat(graphs).hasSameSizeAs(sentences);
    List<String> faults = new ArrayList<>();
    for (String text : CoreNlp.patterns(kind)) {
      SearchPattern ours =
          enhanced ? SearchPattern.compileEnhanced(text) : SearchPattern.compile(text);
      SemgrexPattern theirs = SemgrexPattern.compile(text);
      int total = 0;
      for (int i = 0; i < sentences.size(); i++) {
        List<String> expected =
            CoreNlp.matches(theirs, ours, graphs.get(i)).stream().sorted().toList();
        List<String> found =
            ours.find(sentences.get(i)).stream().map(match -> ids(ours, match)).sorted().toList();
        total += Math.max(expected.size(), found.size());
        if (!found.equals(expected)) {
          faults.add(
              "%s in '%s': %s, not %s".formatted(text, sentences.get(i).text(), found, expected));
          break;
        }
      }
      if (total == 0) {
        faults.add(text + " matches nothing, so it tests little");
      }
    }
    assertThat(faults).isEmpty();
  }

  private static String ids(SearchPattern pattern, Match match) {
    List<String> parts = new ArrayList<>(List.of(match.get("match.id")));
    pattern.nodeNames().forEach(name -> parts.add(match.get(name + ".id")));
    pattern.relationNames().forEach(name -> parts.add(match.get(name)));
    return String.join(" ", parts);
  }
}
