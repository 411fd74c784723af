package dev.stemma.parser.internal.tags;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import java.util.List;
import java.util.stream.Stream;

/**
 * The tags and lemma rules that a model knows. A column that its data lacked has none.
 *
 * @param combinations the tags that stood together on a word. With none, any may
 */
public record Tagsets(
    List<String> upos,
    List<String> xpos,
    List<String> features,
    List<LemmaRule> lemmas,
    @JsonSetter(nulls = Nulls.AS_EMPTY) List<Tags> combinations) {
  public Tagsets {
    upos = List.copyOf(upos);
    xpos = List.copyOf(xpos);
    features = List.copyOf(features);
    lemmas = List.copyOf(lemmas);
    combinations = List.copyOf(combinations);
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

  /**
   * These and an older model's.
   *
   * @param allColumns whether a column that is empty here is taken over too
   */
  public Tagsets union(Tagsets old, boolean allColumns) {
    return new Tagsets(
        union(upos, old.upos, allColumns),
        union(xpos, old.xpos, allColumns),
        union(features, old.features, allColumns),
        union(lemmas, old.lemmas, allColumns),
        old.combinations.isEmpty() ? List.of() : union(combinations, old.combinations, true));
  }

  private static <T> List<T> union(List<T> own, List<T> old, boolean evenIfEmpty) {
    return own.isEmpty() && !evenIfEmpty
        ? own
        : Stream.concat(old.stream(), own.stream()).distinct().toList();
  }
}
