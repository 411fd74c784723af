package dev.stemma.parser.search;

import edu.stanford.nlp.ling.CoreAnnotations;
import edu.stanford.nlp.ling.IndexedWord;
import edu.stanford.nlp.pipeline.CoNLLUReader;
import edu.stanford.nlp.semgraph.SemanticGraph;
import edu.stanford.nlp.semgraph.SemanticGraphCoreAnnotations.BasicDependenciesAnnotation;
import edu.stanford.nlp.semgraph.SemanticGraphCoreAnnotations.EnhancedDependenciesAnnotation;
import edu.stanford.nlp.semgraph.semgrex.SemgrexMatcher;
import edu.stanford.nlp.semgraph.semgrex.SemgrexPattern;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** CoreNLP's Semgrex, through its public API. */
final class CoreNlp {
  private CoreNlp() {}

  /** Patterns that cover the language, for the {@code tree} or the {@code graph}. */
  static List<String> patterns(String kind) throws IOException {
    try (InputStream in = CoreNlp.class.getResourceAsStream("/search/" + kind + "-patterns.txt")) {
      return new String(in.readAllBytes(), StandardCharsets.UTF_8).lines().toList();
    }
  }

  static List<SemanticGraph> read(Path file, boolean enhanced) throws Exception {
    return new CoNLLUReader()
        .readCoNLLUFile(file.toString()).stream()
            .flatMap(document -> document.get(CoreAnnotations.SentencesAnnotation.class).stream())
            .map(
                sentence ->
                    enhanced
                        ? sentence.get(EnhancedDependenciesAnnotation.class)
                        : sentence.get(BasicDependenciesAnnotation.class))
            .toList();
  }

  /** Each match as the ids of its first node and its named ones, and its named labels. */
  static List<String> matches(SemgrexPattern pattern, SearchPattern names, SemanticGraph graph) {
    List<String> matches = new ArrayList<>();
    for (SemgrexMatcher matcher = pattern.matcher(graph); matcher.find(); ) {
      List<String> parts = new ArrayList<>(List.of(id(matcher.getMatch())));
      for (String name : names.nodeNames()) {
        parts.add(id(matcher.getNode(name)));
      }
      for (String name : names.relationNames()) {
        parts.add(Objects.requireNonNullElse(matcher.getRelnString(name), ""));
      }
      matches.add(String.join(" ", parts));
    }
    return matches;
  }

  private static String id(IndexedWord word) {
    return word == null
        ? ""
        : word.index() + (word.getEmptyIndex() > 0 ? "." + word.getEmptyIndex() : "");
  }
}
