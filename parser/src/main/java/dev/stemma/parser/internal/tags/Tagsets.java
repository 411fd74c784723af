package dev.stemma.parser.internal.tags;

import java.util.List;
import java.util.stream.Stream;

/** The tags and lemma rules that a model knows. A column that its data lacked has none. */
public record Tagsets(
    List<String> upos, List<String> xpos, List<String> features, List<LemmaRule> lemmas) {
  public Tagsets {
    upos = List.copyOf(upos);
    xpos = List.copyOf(xpos);
    features = List.copyOf(features);
    lemmas = List.copyOf(lemmas);
    Stream.of(upos, xpos, features).flatMap(List::stream).forEach(Cells::check);
    if (!lemmas.isEmpty() && !lemmas.contains(LemmaRule.SAME)) {
      throw new IllegalArgumentException("no lemma rule fits every form");
    }
  }

  public List<String> of(TagColumn column) {
    return switch (column) {
      case UPOS -> upos;
      case XPOS -> xpos;
      case FEATURES -> features;
    };
  }
}
